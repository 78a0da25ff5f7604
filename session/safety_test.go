package session_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/session/api"
)

func TestOnlyALiveGameIsAtRiskAfterTheUnrollHasPaid(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		startHand(a, b)
		a.awaitAsked()
		require.Equal(t, buyIn, getOldest[api.Safety](a).AtRisk)
		a.do(api.Press{Session: a.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
		a.awaitPhase(engine.ResolvedUnrolled)
		require.Equal(t, poker.Stake, getOldest[api.Safety](a).AtRisk)
	})
}
