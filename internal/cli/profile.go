package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// The names of the default profiles.
const (
	WindowProfile = "hotpotato"
	PlaydProfile  = "hotpotato-playd"
)

// ResolveProfileDir returns dataDir, the value of --data. If that is empty, it returns the directory called name
// in the user's configuration directory.
func ResolveProfileDir(dataDir, name string) (string, error) {
	if dataDir != "" {
		return dataDir, nil
	}
	findBaseDir := os.UserConfigDir
	if runtime.GOOS == "windows" {
		// %LocalAppData%. The configuration directory roams, and could restore stale channel state.
		findBaseDir = os.UserCacheDir
	}
	dir, err := findBaseDir()
	if err != nil {
		return "", fmt.Errorf("name a profile with --data: %w", err)
	}
	return filepath.Join(dir, name), nil
}
