package engine

import "hotpotato/engine/chia"

// Status describes a channel to its player.
type Status struct {
	Phase Phase `cbor:"Phase"`
	Wait  Wait  `cbor:"Wait"`
	// Cause is why the channel failed or went on chain, if the player did not ask for that.
	Cause string `cbor:"Cause"`
	// LocalBalance and [Status.RemoteBalance] are the free balances. InPlay is in live games, and LocalInPlay is our part of it.
	LocalBalance  chia.Mojos `cbor:"Mine"`
	RemoteBalance chia.Mojos `cbor:"Theirs"`
	InPlay        chia.Mojos `cbor:"InPlay"`
	LocalInPlay   chia.Mojos `cbor:"MineInPlay"`
	HasPotato     bool       `cbor:"Potato"`
	// UpdateCount is the number of states signed after the first.
	UpdateCount uint64 `cbor:"Updates"`
	// Closing says that we have asked to cash out. [Status.PossibleDataLoss] says that our records may be an old copy.
	Closing          bool `cbor:"Closing"`
	PossibleDataLoss bool `cbor:"Doubted"`
	// PeerUnrolled says that the opponent took the channel on chain.
	PeerUnrolled bool `cbor:"PeerUnrolled"`
	// LatchBroken says that a watchtower has stopped the published state from finishing for 90 days.
	LatchBroken bool `cbor:"LatchBroken,omitempty"`
	// NeedsConsent says that [Channel.ConsentToUnroll] would pay the opponent's published state out
	// sooner. With LatchBroken, nothing else does before the 90 days are over.
	NeedsConsent bool `cbor:"NeedsConsent,omitempty"`
	// PublishedBalance is what that state pays us outside any game, while NeedsConsent is set.
	PublishedBalance chia.Mojos `cbor:"PublishedBalance,omitempty"`
	// ChannelCoin and UnrollCoin are ids, zero until known.
	ChannelCoin chia.Hash `cbor:"ChannelCoin"`
	UnrollCoin  chia.Hash `cbor:"UnrollCoin"`

	// Payout is what has returned of the channel, before fees and without the reserve.
	Payout chia.Mojos `cbor:"Payout"`
	Fees   chia.Mojos `cbor:"Fees"`
	// FeeReserve is what was paid in for fees with the buy-in.
	FeeReserve chia.Mojos `cbor:"Reserve"`
	// ReserveBalance is what is left of it, with any top-up. ReserveLow says that this does not pay for
	// the rest of a dispute.
	ReserveBalance chia.Mojos `cbor:"ReserveBalance,omitempty"`
	ReserveLow     bool       `cbor:"ReserveLow,omitempty"`
	// Loss is what an earlier state than the latest has cost us.
	Loss chia.Mojos `cbor:"Loss"`
	// Unclaimed is what we have left in game coins, because claiming it would cost more.
	Unclaimed chia.Mojos `cbor:"Unclaimed,omitempty"`
	// CoinMissing says that the chain source omits a coin that must exist. The rest of the status is
	// then from the last complete snapshot.
	CoinMissing bool `cbor:"CoinMissing,omitempty"`
	// SafeToLeave says that nothing the opponent does can cost us money any more, although some has yet
	// to return.
	SafeToLeave bool `cbor:"SafeToLeave,omitempty"`
	// PaymentMayArrive says that the wallet may still send a payment that has not been seen.
	PaymentMayArrive bool `cbor:"PaymentMayArrive,omitempty"`
	// FeeUnderpaid says that a spend pays less than it should, because it is worth less or the reserve is low.
	FeeUnderpaid bool `cbor:"FeeShort"`
	// Resolved says that every result is known, [Status.FundsReturned] that all money is back at the payout address,
	// and [Status.Finalized] that this is final, so that the chain need not be read any more.
	Resolved      bool `cbor:"Over"`
	FundsReturned bool `cbor:"Home"`
	Finalized     bool `cbor:"Done"`
}

// Status describes the channel as of the last input.
func (c *Channel) Status() Status {
	lastStatus := c.closing.LastStatus
	s := Status{
		Phase: c.phase, Wait: lastStatus.Wait, Cause: c.closing.Cause,
		LocalBalance: c.offChain.Balances[c.setup.Config.Side], RemoteBalance: c.offChain.Balances[c.setup.Config.Side.Other()],
		HasPotato: c.offChain.HasPotato, UpdateCount: c.offChain.Sequence,
		Closing: c.closing.CloseRequested, PossibleDataLoss: c.closing.PossibleDataLoss, PeerUnrolled: lastStatus.PeerUnrolled,
		LatchBroken: lastStatus.LatchBroken, NeedsConsent: lastStatus.NeedsConsent, PublishedBalance: lastStatus.PublishedBalance,
		Payout: lastStatus.Payout, Fees: lastStatus.Fees, FeeReserve: c.setup.Config.FeeReserve, FeeUnderpaid: lastStatus.FeeUnderpaid,
		ReserveBalance: lastStatus.ReserveBalance, ReserveLow: lastStatus.ReserveLow, Unclaimed: lastStatus.Unclaimed,
		CoinMissing: lastStatus.CoinMissing, SafeToLeave: lastStatus.SafeToLeave, PaymentMayArrive: lastStatus.PaymentMayArrive,
		Resolved: lastStatus.Resolved, FundsReturned: lastStatus.FundsReturned, Finalized: lastStatus.Finalized,
	}
	for g := range c.offChain.unsettledGames {
		if g.isLive() {
			s.InPlay, s.LocalInPlay = s.InPlay+g.pot(), s.LocalInPlay+g.localStake()
		} else {
			s.LocalBalance, s.RemoteBalance = s.LocalBalance+g.Result.Share, s.RemoteBalance+g.pot()-g.Result.Share
		}
	}
	if coin, ok := c.funder.channelCoin(); ok {
		s.ChannelCoin = coin.ID()
	}
	if lastStatus.UnrollID != nil {
		s.UnrollCoin = *lastStatus.UnrollID
	}
	switch {
	case s.Phase == Failed:
		s.Payout = c.setup.Config.stake()
	case s.Phase == ShuttingDown || s.Phase == Active && c.offChain.PotatoRequested:
		s.Wait = Wait{What: AwaitPeer}
	}
	if s.Resolved {
		if c.closing.Recovery == nil || s.Phase == ResolvedStale { // otherwise the balance that was restored is the old one
			s.Loss = s.LocalBalance - min(s.LocalBalance, s.Payout+s.Unclaimed)
		}
		s.LocalBalance, s.RemoteBalance = s.Payout, s.LocalBalance+s.RemoteBalance-s.Payout
	}
	return s
}
