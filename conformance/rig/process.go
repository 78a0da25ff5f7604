//go:build conformance && linux

package rig

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// StepTimeout is far more than any step takes, even on a loaded machine.
	StepTimeout = 4 * time.Minute
	// maxLoggedBytes is how much of a program's output a failed test shows.
	maxLoggedBytes = 6000
)

// Build compiles the Go program in the directory source, and returns its path.
func Build(t *testing.T, source string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), filepath.Base(source))
	output, err := exec.CommandContext(t.Context(), "go", "build", "-C", source, "-buildvcs=false", "-o", program, ".").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return program
}

// A Process is a program that lasts no longer than its test.
type Process struct {
	Stdout, Stderr Output

	command *exec.Cmd
	exited  chan struct{}
	exitErr error
}

// Start runs a program with some variables added to the environment.
func Start(t *testing.T, env []string, program string, arguments ...string) *Process {
	t.Helper()
	p := &Process{command: exec.Command(program, arguments...), exited: make(chan struct{})}
	p.command.Env = append(os.Environ(), env...)
	p.command.Stdout, p.command.Stderr = &p.Stdout, &p.Stderr
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	require.NoError(t, p.command.Start())
	go func() {
		p.exitErr = p.command.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if stderr := p.Stderr.String(); t.Failed() {
			t.Logf("%s\n%s", p.command, stderr[max(0, len(stderr)-maxLoggedBytes):])
		}
	})
	return p
}

// Exited reports whether the program has exited.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Kill ends the program and its children at once.
func (p *Process) Kill() {
	if !p.Exited() {
		_ = syscall.Kill(-p.command.Process.Pid, syscall.SIGKILL) // it may have just gone
	}
	<-p.exited
}

// Suspend stops the process until resume is called.
func (p *Process) Suspend(t *testing.T) (resume func()) {
	t.Helper()
	require.NoError(t, p.command.Process.Signal(syscall.SIGSTOP))
	return func() { require.NoError(t, p.command.Process.Signal(syscall.SIGCONT)) }
}

// Wait returns how the program exited.
func (p *Process) Wait(t *testing.T) error {
	t.Helper()
	WaitUntil(t, p.command.String()+" to exit", p.Exited)
	return p.exitErr
}

// WaitForLog waits for a pattern to show on standard error, and returns the match and its groups.
func (p *Process) WaitForLog(t *testing.T, pattern string) (groups []string) {
	t.Helper()
	expected := regexp.MustCompile(pattern)
	WaitUntil(t, pattern, func() bool {
		ended := p.Exited()
		groups = expected.FindStringSubmatch(p.Stderr.String())
		require.False(t, ended && groups == nil, "%s exited without logging %s", p.command, pattern)
		return groups != nil
	})
	return groups
}

// WaitUntil polls condition on the test's own goroutine, so condition may fail
// the test. description names it in the timeout message.
func WaitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(StepTimeout); !condition(); time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "timed out waiting for %s", description)
	}
}

// Output is what a running program has written so far.
type Output struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (o *Output) Write(text []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.Write(text)
}

func (o *Output) String() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.String()
}
