package engine

import (
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/dispute"
	"hotpotato/engine/puzzles"
)

// A TowerRegistration is what a watchtower is told once about a channel.
type TowerRegistration struct {
	// Puzzle has the channel's public parameters. Its payout puzzle hashes are zero: a tower does not
	// need them, and could work out the balances from them.
	Puzzle puzzles.Channel
	Coin   chia.Coin
	// Side is ours. The tower breaks the latch of the other side's unroll.
	Side Side
	// Key signs that break, and controls no money.
	Key chia.SecretKey
}

// TowerRegistration reports false until our funding contribution is signed, and in protocol.V1.
func (c *Channel) TowerRegistration() (TowerRegistration, bool) {
	coin, ok := c.funder.channelCoin()
	if !ok || c.endpoint.isV1() {
		return TowerRegistration{}, false
	}
	puzzle := c.endpoint.params.puzzle
	puzzle.Players[Initiator].Payout, puzzle.Players[Receiver].Payout = chia.Hash{}, chia.Hash{}
	return TowerRegistration{Puzzle: puzzle, Coin: coin, Side: c.setup.Config.Side, Key: c.endpoint.keys.Tower}, true
}

// PeerSignedState returns the latest state that the peer has signed, whose Proof updates a tower. Send
// it only once the Records that hold it are stored, or the tower could break a latch that we cannot
// answer.
func (c *Channel) PeerSignedState() (puzzles.SignedState, bool) {
	if c.offChain.PeerSignedState == nil {
		return puzzles.SignedState{}, false
	}
	return *c.offChain.PeerSignedState, true
}

// Coverage is what a player stands to lose by staying offline for up to 90 days, if their tower works.
type Coverage struct {
	// Covered says that no game is live, and that every state which the tower cannot stop pays us at
	// least our present balance.
	Covered bool
	// AtRisk is the most that can be lost of our balance and our stakes in play.
	AtRisk chia.Mojos
	// NeedsPass says that not even the latest PeerSignedState would cover us, and that SeekCoverage can
	// get one that does.
	NeedsPass bool
}

// ComputeCoverage takes the sequence number of the latest PeerSignedState that a tower has
// acknowledged, or 0 if there is none. It describes an unspent channel coin: once that is spent, or if
// our records may be old, everything counts as at risk, and [Status.SafeToLeave] applies instead.
func (c *Channel) ComputeCoverage(acknowledgedSequence uint64) Coverage {
	side, stage := c.setup.Config.Side, c.closing.LastStatus.Stage
	total := c.offChain.Balances[side]
	for g := range c.offChain.unsettledGames {
		total += g.localStake()
	}
	isOpen := stage == dispute.StageOpen || stage == dispute.StageConfirming
	if c.endpoint.isV1() || !isOpen || c.closing.PossibleDataLoss || acknowledgedSequence > c.offChain.PeerSignedState.Sequence {
		return Coverage{AtRisk: total}
	}
	atRisk := total - min(total, c.offChain.SignedBalances.findMinimum(acknowledgedSequence))
	return Coverage{
		Covered: atRisk == 0 && c.offChain.countUnsettledGames() == 0, AtRisk: atRisk,
		NeedsPass: c.closing.canSignState() && c.offChain.needsPassForCoverage(side),
	}
}

// SeekCoverage has the potato passed until the latest PeerSignedState would cover us. That takes up to
// two updates, the last of them the peer's. Call it when the table is idle: it lapses once a hand
// starts, and is not stored.
func (c *Channel) SeekCoverage() {
	defer c.finishInput()
	c.updater.seeksCoverage = !c.endpoint.isV1()
}

// needsPassForCoverage reports whether the channel is between hands, and a state that pays side less
// than its balance could land although a tower had the latest PeerSignedState.
func (s *offChainState) needsPassForCoverage(side Side) bool {
	isIdle := s.countUnsettledGames()+len(s.Queue) == 0
	return isIdle && s.SignedBalances.findMinimum(s.PeerSignedState.Sequence) < s.Balances[side]
}

// maxBalanceFloors keeps a balanceHistory the same size however far a tower lags.
const maxBalanceFloors = 4

// A balanceHistory bounds from below what the states that we have signed pay us outside any game. Both
// fields rise from one entry to the next, and the last entry is our latest state.
type balanceHistory []balanceFloor

// A balanceFloor says that no state which we signed after the previous entry's pays us less than Balance.
type balanceFloor struct {
	_            struct{} `cbor:",toarray"`
	LastSequence uint64
	Balance      chia.Mojos
}

// add returns h with a later state. It leaves h's entries unchanged.
func (h balanceHistory) add(sequence uint64, balance chia.Mojos) balanceHistory {
	h = slices.DeleteFunc(slices.Clone(h), func(floor balanceFloor) bool { return floor.Balance >= balance })
	if len(h) == maxBalanceFloors {
		h[1].Balance = h[0].Balance // this can only overstate the risk
		h = h[1:]
	}
	return append(h, balanceFloor{LastSequence: sequence, Balance: balance})
}

// findMinimum bounds what we are paid by the states that a tower cannot stop with the peer's signature
// on peerSequence, which are those from peerSequence - 1 on.
func (h balanceHistory) findMinimum(peerSequence uint64) chia.Mojos {
	for _, floor := range h {
		if floor.LastSequence+1 >= peerSequence {
			return floor.Balance
		}
	}
	return 0
}
