package proof

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"tyba/internal/agent"
	"tyba/internal/safefile"
)

// fingerprint changes with the agent's binary, with tyba, with an administrator's policy and with the further arguments.
// For binaries it goes by sizes and times, since hashing an agent takes longer than a launch may.
func (s Subject) fingerprint(ctx context.Context) (string, error) {
	command, err := filepath.EvalSymlinks(s.Program.Path)
	if err != nil {
		return "", err
	}
	hash, binaries := sha256.New(), binariesBehind(s.Agent, command)
	if binaries == nil {
		// Only a shim knows what it will run today, in this directory.
		version, err := agent.CheckVersion(ctx, s.Agent, s.Program)
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintln(hash, version)
	}
	for _, file := range append(binaries, command, s.Hook) {
		info, err := os.Stat(file)
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintf(hash, "%q %d %d\n", file, info.Size(), info.ModTime().UnixNano())
	}
	for _, file := range s.Agent.Policies(s.Program) {
		policy, _ := safefile.ReadText(file) // what tyba cannot read, neither can the agent
		_, _ = fmt.Fprintf(hash, "%q %q\n", file, policy)
	}
	_, _ = fmt.Fprintf(hash, "%q\n", s.Args)
	return fmt.Sprintf("%s:%x", s.Agent.Name(), hash.Sum(nil)), nil
}

// binariesBehind returns the files that are the agent when its command runs, or nil if they cannot be told.
func binariesBehind(a agent.Agent, command string) []string {
	if isAgentItself(a, command) {
		return []string{command}
	}
	modules, _, found := strings.Cut(filepath.ToSlash(command), "/"+a.Release().Package+"/")
	if !found {
		return nil
	}
	return a.Release().Binaries(filepath.FromSlash(modules))
}

// isAgentItself tells an agent from a script or a version manager. It is large, and named after itself or its version.
func isAgentItself(a agent.Agent, file string) bool {
	const smallestAgent = 32 << 20
	info, err := os.Stat(file)
	name, dir := filepath.Base(file), filepath.Base(filepath.Dir(file))
	return err == nil && info.Size() >= smallestAgent && dir != "shims" && (strings.HasPrefix(name, a.Name()) || dir == "versions")
}
