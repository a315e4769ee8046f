//go:build unix

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"tyba/internal/needs"
)

// An sshServer is a real OpenSSH server on loopback, through which one world
// reaches another as "devbox". Its keys and both configurations are the test's own.
type sshServer struct {
	near, far *world
	dir       string

	mu      sync.Mutex
	offline bool
	conns   []*net.TCPConn
}

func startSSH(near, far *world) *sshServer {
	t := near.t
	t.Helper()
	ssh, sshd := needs.Program(t, "ssh"), needs.Program(t, "/usr/sbin/sshd")
	if os.Geteuid() == 0 {
		must(t, os.MkdirAll("/run/sshd", 0o755)) // as root it insists on this empty directory
	}
	s := &sshServer{near: near, far: far, dir: far.root + "/ssh"}
	must(t, os.Mkdir(s.dir, 0o700))
	far.shell("cd " + s.dir + ` && ssh-keygen -qt ed25519 -N '' -f host && ssh-keygen -qt ed25519 -N '' -f user && echo "devbox $(cat host.pub)" >known`)
	s.configure(far.env...)

	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	var serving sync.WaitGroup
	serving.Go(func() { s.accept(listener, sshd, &serving) })
	t.Cleanup(func() {
		_ = listener.Close()
		s.setOffline(true)
		serving.Wait()
	})

	// The last three lines are common in users' files, and must not get in the way.
	far.write(s.dir+"/ssh_config", fmt.Sprintf("HostName 127.0.0.1\nPort %d\nHostKeyAlias devbox\nIdentityFile %s/user\nIdentitiesOnly yes\nIdentityAgent none\n"+
		"UserKnownHostsFile %[2]s/known\nGlobalKnownHostsFile /dev/null\nKexAlgorithms curve25519-sha256\n"+
		"Host behind\nProxyJump devbox\n"+
		"Host *\nRequestTTY force\nRemoteCommand tmux attach\nEscapeChar {\n", listener.Addr().(*net.TCPAddr).Port, s.dir))
	// ssh finds its configuration by the password file and not by HOME, so a wrapper names it.
	wrapper := near.root + "/bin/ssh"
	near.write(wrapper, fmt.Sprintf("#!/bin/sh\nexec %s -F %s/ssh_config \"$@\"\n", ssh, s.dir))
	must(t, os.Chmod(wrapper, 0o700))
	for i, variable := range near.env {
		if path, ok := strings.CutPrefix(variable, "PATH="); ok {
			near.env[i] = "PATH=" + filepath.Dir(wrapper) + ":" + path
		}
	}
	return s
}

// configure gives later logins an environment, in which the first of a name wins.
func (s *sshServer) configure(env ...string) {
	s.far.write(s.dir+"/sshd_config", fmt.Sprintf("HostKey %s/host\nAuthorizedKeysFile %[1]s/user.pub\nStrictModes no\nUsePAM no\nPermitUserRC no\n"+
		"PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitOpen 127.0.0.1:*\nSetEnv \"%s\"\n", s.dir, strings.Join(env, `" "`)))
}

// accept runs sshd for each connection, as inetd does, so that no port has to be guessed.
func (s *sshServer) accept(listener *net.TCPListener, sshd string, serving *sync.WaitGroup) {
	for {
		conn, err := listener.AcceptTCP()
		if err != nil {
			return
		}
		s.mu.Lock()
		if s.offline {
			_ = conn.Close()
		} else {
			s.conns = append(s.conns, conn)
			serving.Go(func() { s.serve(conn, sshd) })
		}
		s.mu.Unlock()
	}
}

func (s *sshServer) serve(conn *net.TCPConn, sshd string) {
	defer conn.Close()
	socket, err := conn.File()
	if err != nil {
		return // it has been cut already
	}
	defer socket.Close()
	cmd := exec.Command(sshd, "-i", "-e", "-f", s.dir+"/sshd_config")
	var log output
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = socket, socket, &log, []string{}
	if err := cmd.Run(); err != nil && s.near.t.Failed() {
		s.near.t.Logf("sshd: %v: %s", err, &log)
	}
}

// setOffline cuts every connection and turns new ones away, or ends that.
func (s *sshServer) setOffline(offline bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offline = offline
	for _, conn := range s.conns {
		_, _ = conn.CloseWrite(), conn.CloseRead()
	}
	s.conns = nil
}
