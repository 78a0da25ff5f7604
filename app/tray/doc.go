// Package tray finds out whether the desktop has a system tray, which Fyne does not report.
package tray
