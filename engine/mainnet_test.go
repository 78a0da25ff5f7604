package engine_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/protocol"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
	"hotpotato/games/catalog"
)

// These are the helpers of the tests that run under mainnet rules.

const xch chia.Mojos = 1e12

type option = func(*enginetest.Options)

// newMainnetTable has the default reserves and timeouts, and buy-ins of 1 XCH.
func newMainnetTable(t *testing.T, options ...option) *enginetest.Table {
	settings := enginetest.Options{Rules: sim.MainnetRules, Catalogs: [2]referee.Catalog{catalog.Standard().Rules(), catalog.Standard().Rules()}}
	for _, apply := range options {
		apply(&settings)
	}
	return enginetest.New(t, settings)
}

// openMainnetTable opens a channel. Both wallets then refuse every top-up.
func openMainnetTable(t *testing.T, options ...option) *enginetest.Table {
	table := newMainnetTable(t, options...)
	table.Open()
	table.A.Wallet, table.B.Wallet = enginetest.Prompts, enginetest.Prompts
	return table
}

func withReserve(side engine.Side, reserve chia.Mojos) option {
	return func(options *enginetest.Options) {
		options.Configure = func(config *engine.Config) {
			if config.Side == side {
				config.FeeReserve = reserve
			}
		}
	}
}

func withV1(options *enginetest.Options) { options.Version = protocol.V1 }

func withWallets(mode enginetest.WalletMode) option {
	return func(options *enginetest.Options) { options.Wallets = [2]enginetest.WalletMode{mode, mode} }
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// startHand has A propose terms and B accept them, and returns the id of the first game.
func startHand(t *testing.T, table *enginetest.Table, terms referee.Terms) uint64 {
	terms.Timeout = table.A.Config.Terms.UnrollTimeout
	id, err := table.A.Propose(terms)
	require.NoError(t, err)
	table.A.Step()
	table.Deliver()
	require.NoError(t, table.B.Accept(id))
	table.B.Step()
	table.Deliver()
	return id
}

func takeAction(t *testing.T, table *enginetest.Table, p *enginetest.Player, id uint64, name string) {
	require.NoError(t, p.ApplyGameAction(id, referee.Action{Name: name}))
	p.Step()
	table.Deliver()
}

// winStake has B fold a hand off chain, and returns B's state from before it.
func winStake(t *testing.T, table *enginetest.Table, stake chia.Mojos) puzzles.SignedState {
	before := getDisclosure(t, table.B).PeerSignedState
	takeAction(t, table, table.B, startHand(t, table, referee.Terms{Game: "steps-second", Stake: stake}), "fold")
	return before
}

// makeWinningMove plays Steps up to A's winning last move, while B is stopped.
func makeWinningMove(t *testing.T, table *enginetest.Table, stake chia.Mojos) uint64 {
	id := startHand(t, table, referee.Terms{Game: "steps-second", Stake: stake})
	for _, p := range []*enginetest.Player{table.B, table.A, table.B} {
		takeAction(t, table, p, id, "step")
	}
	table.B.Stopped = true
	takeAction(t, table, table.A, id, "win")
	table.B.Inbox = nil
	return id
}

func forceCloseChannel(p *enginetest.Player) {
	p.ForceClose()
	p.Step()
}

func getDisclosure(t *testing.T, p *enginetest.Player) engine.Introspection {
	disclosure, ok := p.Introspect()
	require.True(t, ok)
	return disclosure
}

func listPushes(p *enginetest.Player, purpose engine.Purpose) []engine.Push {
	return slices.DeleteFunc(slices.Clone(p.Pushed), func(push engine.Push) bool { return push.Purpose != purpose })
}

func getLastPush(t *testing.T, p *enginetest.Player, purpose engine.Purpose) engine.Push {
	pushes := listPushes(p, purpose)
	require.NotEmpty(t, pushes, "%s has pushed no %s", p.Name, purpose)
	return pushes[len(pushes)-1]
}

func waitForPhase(table *enginetest.Table, p *enginetest.Player, phase engine.Phase) {
	table.RunUntil(func() bool { return p.Status().Phase == phase })
}

func waitUntilAwaiting(table *enginetest.Table, p *enginetest.Player, what engine.Awaited) {
	table.RunUntil(func() bool { return p.Status().Wait.What == what })
}

// skipBlocks adds blocks that the players see only the last of.
func skipBlocks(table *enginetest.Table, blockCount uint32) {
	table.Chain.Farm(blockCount)
	table.ObserveChain()
}

func submitBundle(t *testing.T, table *enginetest.Table, bundle chia.SpendBundle) {
	require.Equal(t, chain.PushResult{Status: chain.Accepted}, table.Chain.Submit(bundle))
}

func signSpend(t *testing.T, p *enginetest.Player, spend puzzles.Spend) chia.SpendBundle {
	return spend.Sign(p.Config.Network, getDisclosure(t, p).Keys.Spend)
}

func signUnroll(t *testing.T, p *enginetest.Player, state puzzles.SignedState) chia.SpendBundle {
	d := getDisclosure(t, p)
	return signSpend(t, p, d.Puzzle.Unroll(d.Coin, int(d.Config.Side), state))
}

// landState has B unroll to state and finish it, with neither player looking.
func landState(t *testing.T, table *enginetest.Table, state puzzles.SignedState) {
	d := getDisclosure(t, table.B)
	table.B.Stopped = true
	table.B.PublishState(state)
	table.Chain.Farm(d.Puzzle.Timeout + 3)
	unroll := puzzles.Unroll{Channel: d.Puzzle, Publisher: int(engine.Receiver), State: state.State}
	coin := unroll.Output().ChildOf(d.Coin)
	finish := signSpend(t, table.B, unroll.Finish(coin))
	if table.Version != protocol.V1 {
		finish.Spends = append(finish.Spends, unroll.Latch().Release(coin).CoinSpend())
	}
	submitBundle(t, table, table.JoinOutsideCoin(finish, 5))
	table.Chain.Farm(3)
}

// getGameCoin returns the unspent coin of one of p's live games.
func getGameCoin(t *testing.T, table *enginetest.Table, p *enginetest.Player, index int) chia.Coin {
	records, err := table.Chain.CoinsByID(t.Context(), []chia.Hash{p.Games()[index].Coin})
	require.NoError(t, err)
	return records[0].Coin
}

// mintPadding returns a spend of a new coin that pays no fee and costs a little more than cost.
func mintPadding(table *enginetest.Table, cost uint64) chia.SpendBundle {
	key := chia.NewSecretKey([32]byte{'p'})
	puzzle := puzzles.Keyed{Key: key.Public()}
	coin := table.Chain.Faucet(puzzle.Hash(), 1)
	table.Farm(1)
	remark := chia.Condition(chia.OpRemark, clvm.Atom(make([]byte, cost/chia.CostPerByte)))
	return puzzle.Spend(coin, chia.CreateCoin(coin.PuzzleHash, coin.Amount), remark).Sign(table.Chain.Net(), key)
}

func joinBundles(t *testing.T, bundles ...chia.SpendBundle) chia.SpendBundle {
	joined, err := chia.Join(bundles...)
	require.NoError(t, err)
	return joined
}

// requirePayout waits for p's money, checks it against the wallet, and requires the reserve to be back.
func requirePayout(t *testing.T, table *enginetest.Table, p *enginetest.Player, expected chia.Mojos) {
	table.Finish()
	require.Equal(t, expected, p.Status().Payout)
	require.True(t, p.FeeSchedule().IsDust(table.Chain.Balance(p.Request.PuzzleHash)))
}
