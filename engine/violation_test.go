package engine_test

import (
	"crypto/rand"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/referee"
	"hotpotato/engine/wire"
)

var stepsTerms = referee.Terms{Game: "steps", Stake: 100, Timeout: 15}

func TestAnInvalidHelloIsRejectedWithItsCause(t *testing.T) {
	t.Parallel()
	for cause, corrupt := range map[string]func(theirs *wire.Hello, ours wire.Hello){
		"protocol":                              func(h *wire.Hello, _ wire.Hello) { h.Protocol = "hotpotato/0" },
		"network genesis":                       func(h *wire.Hello, _ wire.Hello) { h.Network[0]++ },
		"terms are":                             func(h *wire.Hello, _ wire.Hello) { h.Terms.Stakes[1]-- },
		"side is":                               func(h *wire.Hello, ours wire.Hello) { h.Side = ours.Side },
		"equals ours":                           func(h *wire.Hello, ours wire.Hello) { h.StateKey = ours.StateKey },
		"is one of ours":                        func(h *wire.Hello, ours wire.Hello) { h.Payout = ours.Payout },
		"invalid spend key":                     func(h *wire.Hello, _ wire.Hello) { h.SpendKey = chia.PublicKey{0xc0} },
		"invalid tower key":                     func(h *wire.Hello, _ wire.Hello) { h.TowerKey = chia.PublicKey{} },
		"tower key or spend key is one of ours": func(h *wire.Hello, ours wire.Hello) { h.TowerKey = ours.SpendKey },
		"over the limit of 4096":                func(h *wire.Hello, _ wire.Hello) { h.Games = make([]wire.Game, 200) },
		"invalid state key":                     func(h *wire.Hello, _ wire.Hello) { h.StateKey[0] = 0 },
		"invalid frame key":                     func(h *wire.Hello, _ wire.Hello) { h.FrameKey = [32]byte{} },
	} {
		t.Run(cause, func(t *testing.T) {
			table := enginetest.New(t, enginetest.Options{})
			ours, err := wire.DecodeHello(table.B.Inbox[0], engine.Protocol)
			require.NoError(t, err)
			theirs, err := wire.DecodeHello(table.A.Inbox[0], engine.Protocol)
			require.NoError(t, err)
			corrupt(&theirs, ours)
			table.A.Inbox[0] = theirs.Encode()

			table.Deliver()
			require.ErrorContains(t, table.A.Violation, cause)
			require.Equal(t, engine.Failed, table.A.Status().Phase)
			require.Nil(t, table.A.Request, "the wallet is never asked")
		})
	}
}

func TestAShortPayoutHashIsRefused(t *testing.T) {
	t.Parallel()
	table := enginetest.New(t, enginetest.Options{})
	var fields map[int]cbor.RawMessage
	require.NoError(t, cbor.Unmarshal(table.A.Inbox[0], &fields))
	fields[8], _ = cbor.Marshal(make([]byte, 31))
	canonical, _ := cbor.CanonicalEncOptions().EncMode()
	hello, err := canonical.Marshal(fields)
	require.NoError(t, err)
	require.ErrorContains(t, table.A.Receive(hello), "wrong length")
}

// newTableInHand returns a table at which b holds the potato and the turn in game 0, and a's proposal
// 2 is pending.
func newTableInHand(t enginetest.T) *enginetest.Table {
	table := enginetest.New(t, enginetest.Options{})
	table.Open()
	must := func(p *enginetest.Player, err error) {
		require.NoError(t, err)
		p.Step()
		table.Deliver()
	}
	_, err := table.A.Propose(stepsTerms)
	must(table.A, err)
	must(table.B, table.B.Accept(0))
	_, err = table.A.Propose(stepsTerms)
	require.NoError(t, err)
	must(table.A, table.A.ApplyGameAction(0, referee.Action{Name: "step"}))
	return table
}

func newBatch(actions ...wire.Action) wire.Message {
	return wire.Message{Batch: &wire.Batch{Actions: actions}}
}

func newMoveAction(data string, share chia.Mojos) wire.Action {
	return wire.Action{Type: wire.Move, Move: &referee.Move{Data: []byte(data), Share: share}}
}

func newProposeAction(id uint64) wire.Action {
	return wire.Action{Type: wire.Propose, ID: id, Terms: new(stepsTerms)}
}

func listExcessProposals() (actions []wire.Action) {
	for i := range uint64(engine.MaxProposals) {
		actions = append(actions, newProposeAction(2*i+1))
	}
	return actions
}

var violations = map[string]wire.Message{
	"invalid peer signature on state": newBatch(wire.Action{Type: wire.Accept, ID: 2}, newMoveAction("step", 0)),
	"breaks the rules":                newBatch(newMoveAction("jump", 0)),
	"over the limit":                  newBatch(newMoveAction("steps", 0)),
	"more than the pot":               newBatch(newMoveAction("step", 201)),
	"out of turn":                     newBatch(newMoveAction("step", 0), wire.Action{Type: wire.Settle}),
	"game 4 is not live":              newBatch(wire.Action{Type: wire.Settle, ID: 4}),
	"proposal 4 is out of sequence":   newBatch(newProposeAction(4)),
	"proposal 3 is out of sequence":   newBatch(newProposeAction(5), newProposeAction(3)),
	"accepted by its proposer":        newBatch(newProposeAction(1), wire.Action{Type: wire.Accept, ID: 1}),
	"proposals are pending":           newBatch(listExcessProposals()...),
	"unknown or incomplete":           newBatch(wire.Action{Type: wire.Move}),
	"close during a game":             {Close: &chia.Signature{1}},
	"second signature on state 0":     {Start: new(newBatch().Batch.Signature)},
	"contribution out of turn":        {Contribution: &wire.FundingContribution{}},
	"payment out of turn":             {Ready: true},
	"0 parts":                         {},
}

func TestAnInvalidMessageChangesNothingAndSendsUsOnChain(t *testing.T) {
	t.Parallel()
	for cause, message := range violations {
		t.Run(cause, func(t *testing.T) {
			table := newTableInHand(t)
			before, games := table.A.Status(), table.A.Games()
			table.B.Stopped = true
			table.A.Inbox = [][]byte{message.Encode()}
			table.Deliver()

			require.ErrorContains(t, table.A.Violation, cause)
			after := table.A.Status()
			require.Equal(t, engine.GoingOnChain, after.Phase)
			require.Contains(t, after.Cause, cause)
			require.Equal(t, []any{before.LocalBalance, before.UpdateCount, games}, []any{after.LocalBalance, after.UpdateCount, table.A.Games()})
			table.Finish()
			require.EqualValues(t, 100, table.A.Profit())
		})
	}
}

func TestABatchOrCloseRequiresThePotato(t *testing.T) {
	t.Parallel()
	for _, message := range []wire.Message{newBatch(), {Close: &chia.Signature{1}}} {
		require.ErrorContains(t, newTableInHand(t).B.Receive(message.Encode()), "without the potato")
	}
}

func TestAnInvalidContributionFailsTheOpening(t *testing.T) {
	t.Parallel()
	for cause, corrupt := range map[string]func(*wire.FundingContribution){
		"does not match its spend key": func(contribution *wire.FundingContribution) { contribution.Coin.PuzzleHash[0]++ },
		"is less than stake":           func(contribution *wire.FundingContribution) { contribution.Fee = contribution.Coin.Amount },
		"on the spend of stake coin":   func(contribution *wire.FundingContribution) { contribution.Expiry++ },
		"on the peer's wallet payment": func(contribution *wire.FundingContribution) { contribution.Payment.Signature[5]++ },
	} {
		t.Run(cause, func(t *testing.T) {
			table := enginetest.New(t, enginetest.Options{})
			table.B.Wallet = enginetest.Sends
			table.A.Tamper = func(_ *engine.Channel, output *engine.Output) {
				for i, data := range output.Messages {
					if message, err := wire.Decode(data); err == nil && message.Contribution != nil {
						corrupt(message.Contribution)
						output.Messages[i] = message.Encode()
					}
				}
			}
			table.Finish()
			require.ErrorContains(t, table.B.Violation, cause)
			require.Zero(t, table.B.Profit())
		})
	}
}

func TestAProposalBelowOurMinimumTimeoutIsDeclinedWithThatMinimum(t *testing.T) {
	t.Parallel()
	table := enginetest.New(t, enginetest.Options{Configure: func(c *engine.Config) { c.MinTimeoutBlocks = 15 * uint32(c.Side) }})
	table.Open()
	shortTerms := stepsTerms
	shortTerms.Timeout = 14
	_, err := table.B.Propose(shortTerms)
	require.ErrorContains(t, err, "protection window of 15")
	_, err = table.A.Propose(shortTerms)
	require.NoError(t, err)
	table.A.Step()
	table.Deliver()
	for _, p := range table.Players() {
		require.Equal(t, engine.TimeoutTooShort, p.EndedProposals[0].Reason)
		require.EqualValues(t, 15, p.EndedProposals[0].MinTimeoutBlocks)
	}
}

func FuzzReceive(f *testing.F) {
	for _, message := range violations {
		f.Add(message.Encode())
	}
	table := newTableInHand(f)
	records, before := table.A.Records(), table.A.Status()
	f.Fuzz(func(t *testing.T, data []byte) {
		channel, err := engine.Restore(records, referee.Catalog{"steps": enginetest.Steps{}}, rand.Reader)
		require.NoError(t, err)
		_ = channel.Receive(data) // nothing that lacks the peer's signature may move money
		after := channel.Status()
		require.Equal(t, []any{before.LocalBalance, before.InPlay, before.UpdateCount}, []any{after.LocalBalance, after.InPlay, after.UpdateCount})
	})
}
