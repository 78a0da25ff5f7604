package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"hotpotato/session/bot"
)

type tablesFlag struct {
	Tables *int `placeholder:"N" help:"Play up to N sessions at once, under one alias and from one wallet."`
}

// resolveMaxTables returns --tables, or 1 without it. For more than 1 it undoes main's tuning of the
// runtime, which suits a heap of a few megabytes and goroutines that take turns.
func (f tablesFlag) resolveMaxTables() (int, error) {
	switch {
	case f.Tables == nil || *f.Tables == 1:
		return 1, nil
	case *f.Tables < 1 || *f.Tables > bot.MaxTables:
		return 0, fmt.Errorf("--tables must be from 1 to %d, got %d", bot.MaxTables, *f.Tables)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(100)
	}
	useAllCores()
	return *f.Tables, nil
}

func useAllCores() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.SetDefaultGOMAXPROCS()
	}
}
