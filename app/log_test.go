package app_test

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
)

func TestTheLogIsFilteredAndCopied(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, _ := playOneHand(room)
		alice.Tap("Log")
		alice.Fill("Filter", "HUB")
		alice.Tap("Copy")
		copied := fyne.CurrentApp().Clipboard().Content()
		require.NotEmpty(t, copied)
		for line := range strings.Lines(copied) {
			require.Contains(t, strings.ToLower(line), "hub")
		}
	})
}
