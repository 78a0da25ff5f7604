package session_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/session/api"
)

func TestWaitsAreToldAtTheSimulatorsOwnPace(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		var err error
		w.chain, err = sim.Start(sim.Options{BlockTime: 2 * time.Second})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, w.chain.Close()) })
		a, _ := w.openActiveSession()
		a.press(api.GoOnChain)
		require.Contains(t, a.awaitChoice(api.TopicGoOnChain).Text, "15 blocks (about 30 seconds)")
	})
}

func TestACleanCloseLogsNoFailure(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		keepDealing(a, b, 1)
		log := fmt.Sprint(listObjects[api.LogLine](a), listObjects[api.LogLine](b))
		require.Contains(t, log, "close")
		require.NotContains(t, log, "FAILED")
	})
}
