//go:build conformance && linux

// Package rig runs other people's programs, and ours beside them, where they can reach only each
// other: in a network namespace that has nothing but loopback.
package rig

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// inNamespaceVariable tells the second run of a test program that it is the one in the namespace.
const inNamespaceVariable = "HOTPOTATO_IN_NAMESPACE"

// Main is a package's TestMain: it runs the tests in a new namespace. Whatever they need from the
// network must have been fetched before.
func Main(m *testing.M) {
	if os.Getenv(inNamespaceVariable) == "" {
		os.Exit(rerunInNamespace())
	}
	if err := enableLoopback(); err != nil {
		fmt.Fprintln(os.Stderr, "setting up the network namespace:", err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func rerunInNamespace() (status int) {
	runtime.LockOSThread() // Pdeathsig follows the thread that made the child
	inner := exec.Command("/proc/self/exe", os.Args[1:]...)
	inner.Env = append(os.Environ(), inNamespaceVariable+"=1")
	inner.Stdout, inner.Stderr = os.Stdout, os.Stderr
	inner.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		inner.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		inner.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		inner.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	err := inner.Run()
	if err == nil {
		return 0
	}
	if _, ran := errors.AsType[*exec.ExitError](err); !ran {
		fmt.Fprintln(os.Stderr, "these tests need a network namespace, and none could be made:", err)
	}
	return 1
}

// enableLoopback fails if any interface is up already, since this is then no new namespace.
func enableLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, other := range interfaces {
		if other.Flags&net.FlagUp != 0 {
			return fmt.Errorf("%s is up already", other.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
