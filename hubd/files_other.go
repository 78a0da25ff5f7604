//go:build !unix

package main

import "math"

func openFileLimit() (uint64, error) { return math.MaxUint64, nil }
