package main

import "golang.org/x/sys/unix"

// Where transparent huge pages are always on, as on Debian, the kernel fills
// released memory in again around each page that is still in use.
func init() {
	_ = unix.Prctl(unix.PR_SET_THP_DISABLE, 1, 0, 0, 0) // a failure costs only memory
}
