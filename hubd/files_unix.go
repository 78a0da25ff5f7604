//go:build unix

package main

import "syscall"

// openFileLimit returns RLIMIT_NOFILE, which the Go runtime has raised to the
// hard limit.
func openFileLimit() (uint64, error) {
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	return limit.Cur, err
}
