package enginetest

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/cheat"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
)

// A Player does for one engine what a session would.
type Player struct {
	*engine.Channel
	Name   string
	Config engine.Config
	// Seed is that of the channel's keys.
	Seed   [32]byte
	Wallet WalletMode
	// Source is the player's view of the chain.
	Source *FaultySource
	// Stopped players are stopped: they receive no message and observe no block.
	Stopped bool
	// DropsPushes players see blocks, but what they push is lost.
	DropsPushes bool
	// Tamper may rewrite each output.
	Tamper func(*engine.Channel, *engine.Output)
	// Inbox holds the messages on their way to this player.
	Inbox [][]byte
	// Pushed is every push so far, and Violation the first fault found in a message of the peer.
	Pushed    []engine.Push
	Violation error
	// States are all that the peer has signed, oldest first.
	States []puzzles.SignedState
	Tower  Tower
	// Backups are all that the player has given out, oldest first.
	Backups []Backup
	Journal

	table    *Table
	peer     *Player
	catalog  referee.Catalog
	entropy  io.Reader
	observer *chain.Observer
	// watch is that of the last output, and observedWatch that of the last snapshot.
	watch, observedWatch chia.Watch
	deferFlush           bool // more inputs follow before the next flush
	isHistoryLost        bool
	wallet
}

func (p *Player) start() {
	var err error
	p.Channel, err = engine.NewOfVersion(p.table.Version, p.Config, p.Seed, p.catalog, p.entropy)
	require.NoError(p.table.t, err)
	p.Journal = NewJournal(p.Channel)
	p.Step()
}

// Step follows any input: it records the events, and carries out the output.
func (p *Player) Step() {
	if p.deferFlush {
		p.takeReady()
	} else {
		p.applyOutput(p.FlushOutput())
	}
}

// FlushOutput returns the output of the inputs so far, and does not carry it out.
func (p *Player) FlushOutput() *engine.Output {
	p.Flush()
	return p.takeReady().Output
}

func (p *Player) takeReady() engine.Ready {
	ready := p.TakeReady()
	for _, event := range ready.Events {
		p.recordEvent(p.table.t, event)
	}
	return ready
}

func (p *Player) applyOutput(output *engine.Output) {
	p.MarkStored()
	p.recordBackup()
	p.watch = output.Watch
	require.Empty(p.table.t, output.Errors, p.Name)
	for _, push := range output.Pushes {
		p.checkFee(push)
	}
	if p.Tamper != nil {
		p.Tamper(p.Channel, output)
	}
	p.peer.Inbox = append(p.peer.Inbox, output.Messages...)
	for _, push := range output.Pushes {
		p.push(push)
	}
	if output.Payment != nil && p.Request == nil {
		p.requestPayment(*output.Payment)
	}
	if output.TopUp != nil {
		p.topUp(*output.TopUp)
	}
	if output.Search != nil {
		p.searchHistory(output.Search)
	}
	switch {
	case p.NeedsFlush():
		p.Step()
	case !p.observedWatch.Equal(p.watch):
		p.ObserveChain()
	}
}

func (p *Player) searchHistory(search *engine.GameSearch) {
	for _, id := range slices.Sorted(maps.Keys(p.EndedGames)) {
		if p.isHistoryLost || search.Add(id, p.EndedGames[id].Hand) {
			break
		}
	}
	p.FinishGameSearch(search)
}

func (p *Player) push(push engine.Push) {
	p.Pushed = append(p.Pushed, push)
	if p.DropsPushes {
		return
	}
	verdict := p.table.Chain.Submit(push.Bundle)
	p.table.t.Logf("height %d: %s pushes %s with fee %d: %v", p.table.Chain.Tip().Height, p.Name, push.Purpose, push.Fee, verdict)
	require.NotContains(p.table.t, []chain.RefusalCause{"BAD_AGGREGATE_SIGNATURE", "GENERATOR_RUNTIME_ERROR", "INVALID_CONDITION", "MINTING_COIN"},
		verdict.Cause, "%s made an invalid %s", p.Name, push.Purpose)
}

// ReceiveNext receives the next message, if there is one and the player is running.
func (p *Player) ReceiveNext() bool {
	if p.Stopped || len(p.Inbox) == 0 {
		return false
	}
	message := p.Inbox[0]
	p.Inbox = p.Inbox[1:]
	if err := p.Receive(message); err != nil && p.Violation == nil {
		p.Violation = err
	}
	if state, ok := p.PeerSignedState(); ok && (len(p.States) == 0 || state.Sequence > p.States[len(p.States)-1].Sequence) {
		p.States = append(p.States, state)
	}
	p.Step()
	return true
}

// ObserveChain shows the player the chain, if they are running.
func (p *Player) ObserveChain() {
	if p.Stopped {
		return
	}
	p.broadcast()
	p.observedWatch = p.Watch()
	snapshot, _, err := p.observer.Observe(context.Background(), p.observedWatch)
	require.NoError(p.table.t, err)
	p.Observe(snapshot)
	if p.Status().CoinMissing {
		p.observer.Reset()
	}
	p.Step()
}

// Restart replaces the engine with one restored from its records, and checks that nothing changed.
func (p *Player) Restart() {
	records, status, games := p.Records(), p.Status(), len(p.Games())
	p.RestoreFrom(records)
	require.Equal(p.table.t, records, p.Records())
	require.Equal(p.table.t, status, p.Status())
	require.Len(p.table.t, p.Games(), games)
}

// RestoreFrom replaces the engine with one restored from these records, which may be old.
func (p *Player) RestoreFrom(records map[string][]byte) {
	var err error
	p.Channel, err = engine.Restore(records, p.catalog, p.entropy)
	require.NoError(p.table.t, err)
}

// Audit checks, once the player's funds have returned, that the chain, the status and the events agree.
func (p *Player) Audit() {
	t, status := p.table.t, p.Status()
	stake := p.Config.Terms.Stakes[p.Config.Side]
	require.Empty(t, p.openProposals, "%s has proposals that never ended", p.Name)
	require.Empty(t, p.liveGames, "%s has games that never ended", p.Name)
	require.Equal(t, int64(status.Payout)-int64(stake)-int64(status.Fees), p.Profit(), "%s's wallet against its status %+v", p.Name, status)
	if status.Phase != engine.ResolvedStale && !status.PossibleDataLoss {
		require.Equal(t, int64(stake)+p.Net(), int64(status.Payout+status.Unclaimed), "%s's payout against its results", p.Name)
	}
}

// SetCheatRole assigns the player a dishonest role.
func (p *Player) SetCheatRole(role *cheat.Role) {
	p.Tamper = func(channel *engine.Channel, output *engine.Output) {
		role.Tamper(channel, output)
		if len(role.Frames()) > 0 { // a false ack, which the peer's link would report
			p.peer.MarkPossibleDataLoss()
			p.peer.Step()
		}
	}
}

// PublishState unrolls to a state of the player's choosing, behind the back of their engine.
func (p *Player) PublishState(state puzzles.SignedState) {
	d, _ := p.Introspect()
	bundle := d.Puzzle.Unroll(d.Coin, int(d.Config.Side), state).Sign(d.Config.Network, d.Keys.Spend)
	if p.table.Chain.Net().HasMainnetRules() {
		bundle = p.table.JoinOutsideCoin(bundle, fees.MinRate*fees.CostMargin)
	}
	p.push(engine.Push{Bundle: bundle, Purpose: engine.PurposeUnroll})
}
