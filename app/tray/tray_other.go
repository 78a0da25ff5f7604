//go:build windows || darwin

package tray

// Exists reports whether an icon put in the tray would be seen.
func Exists() bool { return true }
