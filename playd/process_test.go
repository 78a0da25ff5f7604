package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A syncBuffer is output that can be read while it is written.
type syncBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *syncBuffer) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *syncBuffer) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// A service is a command that is run again, unchanged, each time it is killed.
type service struct {
	t              testing.TB
	command        []string
	stdout, stderr syncBuffer // accumulated over restarts

	process *exec.Cmd
	exited  chan struct{}
}

func startService(t testing.TB, command ...string) *service {
	s := &service{t: t, command: command}
	s.start()
	t.Cleanup(func() {
		if s.kill(); t.Failed() {
			log := s.stderr.String()
			t.Log(strings.Join(command, " "), "\n", log[max(0, len(log)-2000):], s.stdout.String())
		}
	})
	return s
}

func (s *service) start() {
	process, exited := exec.Command(s.command[0], s.command[1:]...), make(chan struct{})
	process.Stdout, process.Stderr = &s.stdout, &s.stderr
	require.NoError(s.t, process.Start())
	s.process, s.exited = process, exited
	go func() {
		_ = process.Wait() // its state says how it ended
		close(exited)
	}()
}

func (s *service) isRunning() bool {
	select {
	case <-s.exited:
		return false
	default:
		return true
	}
}

func (s *service) hasFailed() bool { return !s.isRunning() && s.process.ProcessState.ExitCode() > 0 }

// kill sends SIGKILL, and reports whether that is what ended the process.
func (s *service) kill() bool {
	_ = s.process.Process.Kill() // it may have ended already
	<-s.exited
	return s.process.ProcessState.ExitCode() == -1
}

func (s *service) waitForLog(text string) {
	s.t.Helper()
	waitUntil(s.t, func() bool { return strings.Contains(s.stderr.String(), text) }, text)
}

func waitUntil(t testing.TB, condition func() bool, description string) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !condition(); time.Sleep(2 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "still waiting for: %s", description)
	}
}

// buildHub puts hubd beside the test's playd, with which it is removed.
var buildHub = sync.OnceValues(func() (string, error) {
	playd, err := exec.LookPath("playd")
	if err != nil {
		return "", err
	}
	program := filepath.Join(filepath.Dir(playd), "hubd"+filepath.Ext(playd))
	if output, err := exec.Command("go", "build", "-o", program, "hotpotato/hubd").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return program, nil
})

// startHubService runs the real hubd with a practice chain. It keeps its address when it is restarted.
func startHubService(t *testing.T, flags ...string) (hub *service, url string) {
	program, err := buildHub()
	require.NoError(t, err)
	hub = startService(t, append([]string{program, "--listen", "127.0.0.1:0", "--sim"}, flags...)...)
	hub.waitForLog("listening on")
	hub.command[2] = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(hub.stderr.String())
	return hub, "http://" + hub.command[2]
}
