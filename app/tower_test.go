package app_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/session/api"
	"hotpotato/tower/towertest"
)

func TestTheWindowSaysWhetherATowerCoversTheTable(t *testing.T) {
	apptest.InMainnetRoom(t, func(t *testing.T, room *apptest.Room) {
		room.Players.TowerTransport = towertest.Start(t, room.Chain).Transport
		alice, bob := room.Seat(poker)
		room.Pass(3 * time.Second)
		alice.See("Not covered for 0.1 XCH")
		require.Regexp(t, `^0.1 XCH of yours is guarded only .* A watchtower guards the rest`, alice.DescribeQuitRisk())
		alice.Shot("dashboard-uncovered")

		giveFirstFour(alice)
		giveFirstFour(bob)
		room.Pass(10 * time.Second)
		alice.See("Covered by a watchtower")
		alice.Process.ClickClose()
		alice.See("It is safe to close")
		require.Regexp(t, `within \d+ days, by \d+ \w+ 2000\.$`, alice.DescribeQuitRisk())
		alice.Shot("dialog-quit-covered")
		alice.Tap("Stay")

		alice.Tap("Settings")
		alice.Tap("Use the hub's watchtower")
		alice.Fill("Other watchtowers", "ftp://tower.test")
		alice.Tap("Save")
		alice.See("is not a watchtower's address")
		alice.Fill("Other watchtowers", "tower.test, http://localhost:5801")
		alice.Shot("dialog-settings-towers")
		alice.Tap("Save")
		settings := apptest.Await(alice, func(s api.Settings) bool { return s.SkipHubTower })
		require.Equal(t, []string{"https://tower.test", "http://localhost:5801"}, settings.Towers)
	})
}
