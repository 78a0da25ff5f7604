package engine

import (
	"errors"
	"fmt"
	"io"

	"hotpotato/engine/chia"
	"hotpotato/engine/dispute"
	"hotpotato/engine/protocol"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
)

// maxPreemptMargin is a week of blocks: the most time before its deadline at which a restored channel
// stops waiting for a tower's copy.
const maxPreemptMargin = 7 * 4608

// ErrNotNewer is for a backup or a state that a channel has no use for: the channel is not restored, or
// already holds that state or a later one, or has signed its close.
var ErrNotNewer = errors.New("the channel needs no such copy")

// recoveryState is the stored record of a channel that was restored from a backup.
type recoveryState struct {
	// AwaitsTower says that a tower may still have a later state.
	AwaitsTower bool `cbor:"1,keyasint,omitempty"`
	// Offer is the best close that the peer has signed.
	Offer *CloseOffer `cbor:"2,keyasint,omitempty"`
}

// Recovery describes a channel that was restored from a backup.
type Recovery struct {
	// BackupBalance is ours in the latest copy. Any game that a tower's copy has counts wholly as ours.
	BackupBalance chia.Mojos
	AwaitsTower   bool
	// OfferedBalance is what the peer's close would pay us. It is nil unless AcceptCloseOffer would take it.
	OfferedBalance *chia.Mojos
}

// DeriveBackupKey returns the key that seals the backups of the channel that was given seed.
func DeriveBackupKey(seed [32]byte) [32]byte { return deriveSecret(seed, "backup key") }

// BackupKey is DeriveBackupKey of the channel's seed.
func (c *Channel) BackupKey() [32]byte { return DeriveBackupKey(c.setup.Seed) }

// Config returns what the channel was started with.
func (c *Channel) Config() Config { return c.setup.Config }

// Backup returns the records for RestoreBackup, which hold no wallet payment and no proposal. It reports
// false in protocol.V1, and unless the channel is open, between hands and not waiting for Flush to sign.
// They may leave once the channel's own Records are stored.
func (c *Channel) Backup() (records map[string][]byte, ok bool) {
	if !c.isIdle() {
		return nil, false
	}
	backup := storedState{
		setup: c.setup, opening: c.opening,
		offChain: offChainState{Sequence: c.offChain.Sequence, PeerSignedState: c.offChain.PeerSignedState, Balances: c.offChain.Balances, games: c.offChain.games},
	}
	backup.opening.Payment = &Payment{Coin: c.funder.localContribution().Coin}
	for side, contribution := range c.opening.Contributions {
		if contribution != nil {
			backup.opening.Contributions[side] = new(*contribution)
			backup.opening.Contributions[side].Payment = nil
		}
	}
	return backup.encodeRecords(nil), true
}

// isIdle reports whether a channel after protocol.V1 is open, with no game in its latest signed state.
func (c *Channel) isIdle() bool {
	return c.offChain.countUnsettledGames() == 0 && len(c.updater.batch) == 0 && c.canUpdateOffChain() && c.Protocol() != protocol.V1.Name
}

// RestoreBackup reconstructs a channel from the records of Backup. It counts as possibly old, so it signs
// no state and never unrolls unasked. It delays a preempt, while time allows, until EndTowerWait.
func RestoreBackup(records map[string][]byte, catalog referee.Catalog, entropy io.Reader) (*Channel, error) {
	c, err := Restore(records, catalog, entropy)
	switch {
	case err != nil:
		return nil, err
	case c.endpoint.params == nil || c.offChain.PeerSignedState == nil || !c.opening.Funded || c.opening.Contributions[Initiator] == nil ||
		c.funder.localContribution() == nil:
		return nil, fmt.Errorf("the backup of state %d is not of a funded channel", c.offChain.Sequence)
	}
	c.closing = closeState{PossibleDataLoss: true, Recovery: &recoveryState{AwaitsTower: true}, LastStatus: chainStatus{Stage: dispute.StageOpen}}
	c.phase = c.derivePhase()
	return c, nil
}

// Recovery reports false unless the channel came from RestoreBackup.
func (c *Channel) Recovery() (Recovery, bool) {
	state := c.closing.Recovery
	if state == nil {
		return Recovery{}, false
	}
	recovery := Recovery{BackupBalance: c.offChain.Balances[c.setup.Config.Side], AwaitsTower: state.AwaitsTower}
	if state.Offer != nil && c.NeedsCloseOffer() {
		recovery.OfferedBalance = new(state.Offer.Balance)
	}
	return recovery, true
}

func (c *Channel) acceptsCopy(sequence uint64) bool {
	return c.closing.Recovery != nil && sequence > c.offChain.Sequence && !c.closing.isCloseAgreed() && !c.closing.LastStatus.Resolved &&
		c.closing.LastStatus.Stage != dispute.StageUnrolled && c.closing.LastStatus.Stage != dispute.StageStale
}

// AdoptBackup takes a later Backup of a restored channel.
func (c *Channel) AdoptBackup(records map[string][]byte) error {
	later, err := RestoreBackup(records, c.games.catalog, c.proposals.entropy)
	switch {
	case err != nil:
		return err
	case later.ID() != c.ID():
		return fmt.Errorf("the backup is of channel %v, expected %v", later.ID(), c.ID())
	case !c.acceptsCopy(later.offChain.Sequence):
		return ErrNotNewer
	}
	c.replaceOffChainState(later.offChain)
	return nil
}

// AdoptState takes a later state that the peer has signed, as a tower keeps it, in a restored channel.
func (c *Channel) AdoptState(state puzzles.SignedState) error {
	if !c.acceptsCopy(state.Sequence) {
		return ErrNotNewer
	}
	params, side := c.endpoint.params, c.setup.Config.Side
	if !params.peerState.Verify(state.Digest(params.puzzle.ID), state.Signature) {
		return fmt.Errorf("invalid peer signature on state %d", state.Sequence)
	}
	later := offChainState{Sequence: state.Sequence, PeerSignedState: &state}
	for _, output := range state.Outputs {
		if output.PuzzleHash == c.endpoint.peer().Payout {
			later.Balances[side.Other()] = min(output.Amount, params.puzzle.Amount)
		}
	}
	later.Balances[side] = params.puzzle.Amount - later.Balances[side.Other()]
	c.replaceOffChainState(later)
	return nil
}

func (c *Channel) replaceOffChainState(later offChainState) {
	defer c.finishInput()
	c.offChain = later
	c.planner.replan()
}

// EndTowerWait tells a restored channel that it has been given all that its towers hold.
func (c *Channel) EndTowerWait() {
	if state := c.closing.Recovery; state != nil && state.AwaitsTower {
		defer c.finishInput()
		state.AwaitsTower = false
		c.planner.replan()
	}
}

// isSpendDelayed reports whether spend is a preempt that can still wait for a tower's later state. A
// preempt is final, so a peer that returns an old backup could otherwise provoke one with an older unroll.
func (s *closeState) isSpendDelayed(spend dispute.Spend, txHeight uint32) bool {
	if spend.Purpose != PurposePreempt || s.Recovery == nil || !s.Recovery.AwaitsTower || s.ForceCloseRequested {
		return false
	}
	terms := spend.Terms
	return txHeight+min((terms.Deadline-terms.StartHeight)/2, maxPreemptMargin) < terms.Deadline
}
