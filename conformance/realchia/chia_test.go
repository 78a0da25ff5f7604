//go:build conformance && linux

package realchia

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chaintest"
	"hotpotato/chain/chiaroot"
	"hotpotato/chain/wallet"
	"hotpotato/conformance/rig"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games/catalog"
)

// The cases share one chain, and run in sequence so that each can be checked
// against the wallets' balances.
func TestWithChia(t *testing.T) {
	c := &fixture{playd: rig.Build(t, "../../playd"), hubd: rig.Build(t, "../../hubd"), network: startNetwork(t)}
	run := func(name string, test func(*testing.T)) {
		if !t.Run(name, test) {
			t.FailNow() // what it left on the chain would fail the rest
		}
	}
	// Reorgs come first, since the node takes longer over one the longer its chain is.
	run("source", c.testSource)
	run("reorged close", c.testReorgedClose)
	run("stale unroll preempted across a reorg", c.testStaleUnroll)
	// Two of the clean sessions are played from the built-in wallet, which saves two more sessions.
	cleanTests := []func(*testing.T, string){c.testBuiltinWallet, c.testRestoredWallet, c.testCleanClose}
	for index, game := range catalog.Standard() {
		name := game.Info().Name
		run("clean/"+name, func(t *testing.T) { cleanTests[min(index, len(cleanTests)-1)](t, name) })
		run("on chain/"+name, func(t *testing.T) { c.testFinishOnChain(t, name) })
	}
	run("slash", c.testSlash)
	run("timeout", c.testTimeout)
	run("pinned channel", c.testPinnedChannel)
	run("opening swept back", c.testSweptBack)
	run("wallet", c.testWallet)
	run("coin selection", c.checkCoinSelection)
	run("tower", c.testTower) // last, since it does not wait for the fee reserves
}

func (c *fixture) testCleanClose(t *testing.T, game string) {
	c.startSession(t, game, 5, "--strategy", "house").requireCleanClose()
}

func (s *table) requireCleanClose() {
	s.confirmFunding()
	endings := s.requireSettled(engine.ResolvedClean)
	require.GreaterOrEqual(s.t, len(endings), 5)
	require.Equal(s.t, []referee.Ending{referee.Accepted}, slices.Compact(endings))
}

// A bad signature early in the first hand leaves the rest of it to be played on chain.
func (c *fixture) testFinishOnChain(t *testing.T, game string) {
	s := c.startSession(t, game, 2, "--cheat", "bad-signature")
	s.confirmFunding()
	endings := s.requireSettled(engine.ResolvedUnrolled)
	require.NotEmpty(t, endings)
	// The loser leaves out a last move that would bring nothing, and may let the game time out.
	require.Subset(t, []referee.Ending{referee.SettledCleanly, referee.Forfeited, referee.OpponentTimedOut}, endings)
}

func (c *fixture) testReorgedClose(t *testing.T) {
	s := c.startSession(t, "calpoker", 3)
	s.confirmFunding()
	s.confirmNextBundle() // the close
	// The bot that paid for it has its reserve back, and prints its receipt. Only that bot pushes again,
	// so that the receipt's fees stay those of the chain.
	rig.WaitUntil(t, "a receipt", func() bool { return s.ann.isFinished() || s.bob.isFinished() })
	other := s.ann
	if s.ann.isFinished() {
		other = s.bob
	}
	other.WaitForLog(t, "resolved_clean")
	resume := other.Suspend(t)
	c.reorg(t, 1, 1)
	require.Less(t, c.balance(t, c.ann), s.ann.initialBalance-1.8e12, "the payout is undone")
	s.confirmNextBundle()
	resume()
	s.requireSettled(engine.ResolvedClean)
	c.farm(t, engine.FinalityDepth)
	require.NoError(t, s.ann.Wait(t))
	require.NoError(t, s.bob.Wait(t))
}

func (c *fixture) testStaleUnroll(t *testing.T) {
	s := c.startSession(t, "calpoker", 6, "--cheat", "stale-unroll")
	s.confirmFunding()
	s.confirmNextBundle() // the old state
	s.ann.WaitForLog(t, "awaiting preempt")
	s.confirmNextBundle()
	s.ann.WaitForLog(t, "resolved_unrolled")
	c.reorg(t, 1, 1)
	s.ann.WaitForLog(t, "(?s)resolved_unrolled.*awaiting preempt")
	require.Contains(t, s.requireSettled(engine.ResolvedUnrolled), referee.Accepted)
}

func (c *fixture) testSlash(t *testing.T) {
	s := c.startSession(t, "calpoker", 2, "--cheat", "illegal-move")
	s.confirmFunding()
	require.Contains(t, s.requireSettled(engine.ResolvedUnrolled), referee.SlashedOpponent)
}

// Bob dies in mid-hand, and comes back only to collect what is left.
func (c *fixture) testTimeout(t *testing.T) {
	// With three hands ordered he cheats at the sixth state, when Ann holds one with the game in it.
	s := c.startSession(t, "calpoker", 3, "--cheat", "bad-signature")
	s.confirmFunding()
	s.ann.WaitForLog(t, "going_on_chain")
	s.bob.Kill()
	s.farmUntilFundsReturn()
	s.bob.Process = rig.Start(t, nil, c.playd, "guard", "--data", s.bob.dir)
	require.Equal(t, []referee.Ending{referee.OpponentTimedOut}, s.requireSettled(engine.ResolvedUnrolled))
}

// Bob holds the channel coin in the mempool with a free unroll that is joined to a coin of his own.
func (c *fixture) testPinnedChannel(t *testing.T) {
	s := c.startSession(t, "calpoker", 3, "--cheat", "pin")
	s.confirmFunding()
	rig.WaitUntil(t, "the pin", func() bool { return c.hasSpends(t) })
	s.bob.Kill()
	pin := c.listMempoolItems(t)[0]
	require.Zero(t, pin.Fee)
	require.Len(t, pin.Bundle.Spends, 2)
	items, err := c.node.MempoolItems(t.Context(), pin.Bundle.Spends[0].Coin.ID())
	require.NoError(t, err)
	require.Equal(t, []chia.MempoolItem{chia.MempoolItem(pin)}, items)

	// Only now is Ann given a peer timeout, so that a slow machine cannot make it expire too early.
	s.ann.Kill()
	s.ann.startBot("--patience", "1s")
	rig.WaitUntil(t, "Ann to pay for the pin", func() bool { return c.listMempoolItems(t)[0].Fee > 0 })
	require.Subset(t, c.listMempoolItems(t)[0].Bundle.Spends, pin.Bundle.Spends)

	s.farmUntilFundsReturn()
	s.bob.Process = rig.Start(t, nil, c.playd, "guard", "--data", s.bob.dir)
	require.Contains(t, s.requireSettled(engine.ResolvedUnrolled), referee.OpponentTimedOut)
}

func (c *fixture) testSweptBack(t *testing.T) {
	s := c.startSession(t, "calpoker", 1, "--cheat", "lone-payment")
	c.confirmNext(t) // Ann's payment alone, whose fee was not meant to suffice without the rest of the funding
	require.Less(t, c.balance(t, c.ann), s.ann.initialBalance-1.8e12, "the stake has left the wallet")
	c.farm(t, engine.DefaultChannelTimeout)
	require.Empty(t, s.requireSettled(engine.Failed))
	require.Equal(t, s.ann.initialBalance-int64(c.sumBlockFees(t, s.startHeight)), c.balance(t, c.ann))
}

// The sessions never ask for more than the wallet has, and use their payments in time.
func (c *fixture) testWallet(t *testing.T) {
	ctx, before := t.Context(), c.balance(t, c.ann)
	local := wallet.NewLocal(chiaroot.URL, c.ann.root.Client(chiaroot.Wallet), c.node)
	pay := func(amount chia.Mojos) (chain.Payment, error) {
		return local.Pay(ctx, chain.PaymentRequest{PuzzleHash: chia.Hash{1}, Amount: amount, Fee: 7, Expiry: c.height(t) + 2})
	}
	_, err := pay(chia.Mojos(before))
	require.ErrorIs(t, err, chain.ErrNotPaid)
	require.ErrorContains(t, err, "more than wallet balance")

	late, err := pay(100)
	require.NoError(t, err)
	c.farm(t, 2)
	require.Equal(t, before, c.balance(t, c.ann), "the wallet pushed nothing")
	result, err := c.node.Push(ctx, *late.Bundle)
	require.NoError(t, err)
	require.Equal(t, chain.NewRefusal("ASSERT_BEFORE_HEIGHT_ABSOLUTE_FAILED"), result)

	payment, err := pay(100)
	require.NoError(t, err)
	_, err = c.node.Push(ctx, *payment.Bundle)
	require.NoError(t, err)
	c.confirmNext(t)
	require.Equal(t, before-107, c.balance(t, c.ann))
	made, err := c.node.CoinsByID(ctx, chaintest.IDs(payment.Coin))
	require.NoError(t, err)
	require.Len(t, made, 1)
}

func (c *fixture) testSource(t *testing.T) {
	chaintest.TestSource(t, func(t *testing.T) chaintest.Backend {
		return chaintest.Backend{
			Source: c.node,
			Farm:   func(blocks uint32) { c.farm(t, blocks) },
			Reorg:  func(depth, extra uint32) { c.reorg(t, depth, extra) },
			Fund: func() chia.Coin {
				c.farmTo(t, chia.Simulator.Address(chaintest.OpenPuzzleHash), 1)
				c.farm(t, 1)
				height := c.height(t)
				records, err := c.node.CoinsByPuzzleHash(t.Context(), []chia.Hash{chaintest.OpenPuzzleHash})
				require.NoError(t, err)
				i := slices.IndexFunc(records, func(r chia.CoinRecord) bool { return r.Confirmed == height && r.Amount == 1.75e12 })
				require.GreaterOrEqual(t, i, 0)
				return records[i].Coin
			},
		}
	})
	c.farm(t, 7) // the suite leaves a spend waiting on a lock of five blocks
	require.False(t, c.hasSpends(t))
}
