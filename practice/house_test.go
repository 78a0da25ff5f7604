package practice

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/session/api"
)

func TestAHouseBotAcceptsAnyTerms(t *testing.T) {
	v := openPractice(t, t.TempDir())
	waitForObject(v, func(wallet api.Wallet) bool { return wallet.Balance > 0 })
	waitForObject(v, func(hub api.Hub) bool { return hub.UnavailableReason == "" })
	house := waitForObject(v, func(p api.LobbyPlayer) bool { return p.UnavailableReason == "" })
	require.NoError(t, v.ensureFunds(v.ctx, v.bots[house.Alias]))
	session := api.SessionTerms{MyBuyIn: 1000, TheirBuyIn: BuyIn, ChannelTimeout: 30, UnrollTimeout: 30}
	hand := api.HandTerms{Game: "spacepoker", Stake: 1000, Unit: 1, Timeout: 4608}
	require.NoError(t, v.Do(v.ctx, api.SendChallenge{Player: house.ID, Terms: session, First: &hand}))
	require.Equal(t, hand, waitForObject(v, func(table api.Table) bool { return table.Number == 1 }).Terms)
	require.Equal(t, session, waitForObject[api.Dashboard](v, nil).Terms)
}
