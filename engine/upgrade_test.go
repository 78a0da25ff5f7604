package engine_test

import (
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/referee"
)

// These channels were opened by clients that took spends to be free, and any stake to be playable.

// openOldChannel runs such clients on a chain with mainnet rules.
func openOldChannel(t *testing.T, buyIn chia.Mojos) *enginetest.Table {
	return openMainnetTable(t, withV1, func(options *enginetest.Options) {
		options.Terms = engine.Terms{Stakes: [2]chia.Mojos{buyIn, buyIn}, ChannelTimeout: 15, UnrollTimeout: 30}
		options.Configure = func(config *engine.Config) {
			config.Network.Name, config.FeeReserve, config.MinFee = "simulator", engine.DefaultReserve, 2e8
		}
	})
}

// upgradeClient restarts p with the fee rules of its chain.
func upgradeClient(t *testing.T, table *enginetest.Table, p *enginetest.Player) {
	p.Config.Network = table.Chain.Net()
	records := p.Records()
	var setup map[int]any
	require.NoError(t, cbor.Unmarshal(records["setup"], &setup))
	setup[1] = p.Config
	var err error
	records["setup"], err = cbor.Marshal(setup)
	require.NoError(t, err)
	p.RestoreFrom(records)
	p.ObserveChain()
}

func TestATinyWinAgainstASilentLoserDelaysNeitherResolutionNorSweep(t *testing.T) {
	t.Parallel()
	table := openOldChannel(t, xch)
	id := makeWinningMove(t, table, 1000)
	upgradeClient(t, table, table.A)
	forceCloseChannel(table.A)
	waitForPhase(table, table.A, engine.ResolvedUnrolled)
	require.True(t, table.A.Status().Resolved)
	requirePayout(t, table, table.A, xch-1000)
	require.NotNil(t, table.A.EndedGames[id].Result)
	require.Empty(t, listPushes(table.A, engine.PurposeMove))
}

func TestAnOldClientsFreeAcceptDoesNotBlockTheWinner(t *testing.T) {
	t.Parallel()
	table := openOldChannel(t, xch)
	makeWinningMove(t, table, xch)
	upgradeClient(t, table, table.A)
	forceCloseChannel(table.A)
	waitUntilAwaiting(table, table.A, engine.AwaitTheirMove)
	table.B.Stopped = false
	table.Farm(2)
	require.Zero(t, getLastPush(t, table.B, engine.PurposeAccept).Fee)
	table.B.Stopped = true
	requirePayout(t, table, table.A, 2*xch)
}

func TestTheSmallestStakeIsEnforcedAgainstASilentLoser(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	var belowMinimum *engine.BelowMinimumError
	require.ErrorAs(t, table.A.CheckHand(referee.Terms{Game: "steps-second", Stake: 1}), &belowMinimum)
	makeWinningMove(t, table, belowMinimum.Minimum)
	forceCloseChannel(table.A)
	requirePayout(t, table, table.A, xch+belowMinimum.Minimum)
}

func TestALostHandDelaysNeitherResolutionNorSweep(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	id := startHand(t, table, referee.Terms{Game: "steps", Stake: xch / 10})
	table.B.Stopped = true
	takeAction(t, table, table.A, id, "fold")
	forceCloseChannel(table.A)
	waitForPhase(table, table.A, engine.ResolvedUnrolled)
	require.True(t, table.A.Status().Resolved)
	requirePayout(t, table, table.A, xch-xch/10)
	require.Empty(t, listPushes(table.A, engine.PurposeAccept))
}

func TestAnOldFreeUnrollIsReplaced(t *testing.T) {
	t.Parallel()
	for name, buyIn := range map[string]chia.Mojos{"large buy-in": xch, "tiny buy-in": 1e8} {
		t.Run(name, func(t *testing.T) {
			table := openOldChannel(t, buyIn)
			table.B.Stopped = true
			forceCloseChannel(table.A)
			table.Farm(3)
			require.Equal(t, engine.GoingOnChain, table.A.Status().Phase)
			upgradeClient(t, table, table.A)
			table.Farm(1)
			require.Equal(t, engine.Unrolling, table.A.Status().Phase)
			requirePayout(t, table, table.A, buyIn)
		})
	}
}

// The old client's claim of a tiny pot is in the mempool with a reserve coin, and pays too little for
// any block.
func TestAnOldFreeClaimDoesNotBlockTheSweep(t *testing.T) {
	t.Parallel()
	table := openOldChannel(t, xch)
	a := table.A
	id := startHand(t, table, referee.Terms{Game: "steps", Stake: 1000})
	takeAction(t, table, a, id, "step")
	landState(t, table, getDisclosure(t, table.B).PeerSignedState)
	a.DropsPushes = true
	table.RunUntil(func() bool { return len(listPushes(a, engine.PurposeTimeout)) > 0 })
	table.Farm(1)
	claim := getLastPush(t, a, engine.PurposeTimeout).Bundle
	require.Len(t, claim.Spends, 2)
	submitBundle(t, table, claim)

	a.DropsPushes = false
	upgradeClient(t, table, a)
	require.NotNil(t, a.EndedGames[id].Result)
	requirePayout(t, table, a, xch+1000)
}
