package cputime

import (
	"syscall"
	"time"
)

func readProcessTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess() // neither call fails for one's own process
	_ = syscall.GetProcessTimes(process, &created, &exited, &kernel, &user)
	return filetimeToDuration(kernel) + filetimeToDuration(user)
}

func filetimeToDuration(t syscall.Filetime) time.Duration {
	return 100 * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
}
