// Package cputime measures work in CPU time, which other programs on the machine barely disturb.
package cputime

import "time"

// Used is the user and system time that this process has taken so far.
func Used() time.Duration { return readProcessTime() }
