package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tyba/internal/grant"
	"tyba/internal/risk/address"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/envvar"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
)

// assign sets a variable, and records what that does to the programs that will see it.
func (e *evaluator) assign(s state, name, value string, export bool) state {
	if !syntax.ValidName(name) {
		// A subscript in a name is evaluated, commands included.
		e.note(effect.Arbitrary, name)
		return s
	}
	if !e.spend(len(s.vars)) || len(s.vars) >= maxVariables {
		e.stop()
		return s
	}
	old, _ := s.lookup(name)
	_, inherited := e.view.Getenv(name)
	export = export || old.exported || inherited
	if export || envvar.Ambient(name) {
		e.publish(s, name, value)
	}
	return s.with(variable{name: name, value: value, exported: export})
}

// publish records what a variable does to the programs that see it.
func (e *evaluator) publish(s state, name, value string) {
	switch envvar.Setting(name, value) {
	case envvar.Steering:
		if !envvar.FindsPrograms(name) || !e.programsFrom(name, value) {
			e.emit(effect.Effect{Kind: effect.Redirection, Subject: name, Wider: e.ownPrograms(name, value)})
		}
	case envvar.Unknown:
		sets := effect.Effect{Kind: effect.SetVariable, Subject: name, Grant: grant.New(grant.SetVariable, name)}
		if envvar.Routine(name, value) {
			sets.Wider = grant.New(grant.Project)
		}
		e.emit(sets)
		switch {
		case address.IsRemote(value) && address.Host(value) != "host.docker.internal": // a container's name for this machine
			e.note(effect.Remote, address.Host(value))
		case name == "PYTHONPATH":
			for dir := range strings.SplitSeq(value, ":") {
				e.touch(s, effect.WorkIn, dir)
			}
		case strings.Contains(value, "/") || hole.Wild(value):
			e.touch(s, effect.Mention, value)
		}
	case envvar.Harmless:
	}
}

// programsFrom records the directories that a variable such as PATH adds, and reports whether a grant
// can name them all: they are beyond the agent's reach, or hold the project's installed tools.
func (e *evaluator) programsFrom(name, value string) bool {
	dirs := e.addedDirs(name, value)
	if slices.ContainsFunc(dirs, func(dir string) bool {
		zone := e.view.Zone(e.view.Resolve(dir))
		tools := strings.HasSuffix(dir, "/node_modules/.bin") || strings.HasSuffix(path.Dir(dir), "venv")
		return hole.In(dir) || !place.IsAbs(dir) || zone != place.Elsewhere && zone != place.Toolchain && (zone != place.Project || !tools)
	}) {
		return false
	}
	for _, dir := range dirs {
		e.emit(effect.Effect{Kind: effect.Execute, Path: dir})
	}
	return true
}

func (e *evaluator) addedDirs(name, value string) []string {
	if inherited, _ := e.view.Getenv(name); inherited != "" && name == "PATH" {
		added := strings.Replace(":"+value+":", ":"+inherited+":", ":", 1)
		value = strings.TrimSuffix(added[1:], ":")
	}
	return strings.Split(value, ":")
}

// ownPrograms returns the grant `project` if PATH gains only directories of the project, whose programs that grant lets run anyway.
func (e *evaluator) ownPrograms(name, value string) grant.Grant {
	isForeign := func(dir string) bool {
		return hole.In(dir) || !place.IsAbs(dir) || e.view.Zone(e.view.Resolve(dir)) != place.Project
	}
	if name != "PATH" || slices.ContainsFunc(e.addedDirs(name, value), isForeign) {
		return grant.Grant{}
	}
	return grant.New(grant.Project)
}
