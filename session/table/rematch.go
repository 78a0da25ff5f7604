package table

import "hotpotato/engine/chia"

// SetTableNumber sets Setup.TableNumber.
func (s *Session) SetTableNumber(tableNumber int) { s.editSetup().TableNumber = tableNumber }

// getLastStake returns the stake of the current or last hand, or 0 before the first.
func (s *Session) getLastStake() chia.Mojos {
	if s.Hands.Current == nil {
		return 0
	}
	return s.Hands.Current.Terms().Stake
}

// CoversLastHand reports whether both balances cover the last hand's stake.
func (s *Session) CoversLastHand() bool {
	return min(s.Status.LocalBalance, s.Status.RemoteBalance) >= s.getLastStake()
}

// NeedsRebuy reports whether our buy-in and profit no longer cover the last hand's stake.
func (s *Session) NeedsRebuy() bool {
	return int64(s.Terms.MyBuyIn)+s.Hands.ComputeProfit() < int64(s.getLastStake())
}

// HasReachedLossLimit reports whether the loss limit rules out the last hand's stake. A new session
// would start that limit afresh.
func (s *Session) HasReachedLossLimit() bool {
	lossLeft := s.ComputeLossLeft()
	return lossLeft != nil && *lossLeft < s.getLastStake()
}

// ComputeUnreturnedFunds returns an upper bound on the money that has yet to return to the wallet.
func (s *Session) ComputeUnreturnedFunds() chia.Mojos {
	if s.Status.FundsReturned {
		return 0
	}
	return max(s.Status.LocalBalance, s.Status.Payout) + s.Status.ReserveBalance
}
