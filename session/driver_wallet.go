package session

import (
	"errors"
	"fmt"
	"time"

	"hotpotato/chain"
	"hotpotato/engine"
	"hotpotato/session/accounts"
	"hotpotato/session/api"
	"hotpotato/session/notices"
)

// buyInPayment is the progress of a session's request to the wallet, in this run of the program.
type buyInPayment struct {
	reserved, requested bool
	openingEnded        bool   // stays true if a reorg undoes the funding
	cancel              func() // nil until the wallet has the request
}

// updateReservation keeps the cost of an opening session, and any coins that it has signed for, from
// other sessions. A session that has paid reserves nothing while the wallet is on another network.
func (d *driver) updateReservation() {
	s, buyIn, wallet := d.session, &d.buyIn, d.wallet.Status()
	buyIn.openingEnded = buyIn.openingEnded || !s.Status.Phase.IsOpening()
	if buyIn.openingEnded || !s.IsCancellable() && wallet.Identified && wallet.Network != s.Network {
		if buyIn.reserved {
			buyIn.reserved = false
			d.wallet.Release(s.ID)
		}
		return
	}
	d.wallet.Reserve(s.ID, s.Terms.MyBuyIn+d.quoteFees().ComputeOverhead(s.Terms.MyBuyIn))
	if payment := s.SignedPayment(); payment != nil && !buyIn.reserved {
		d.wallet.HoldInputs(s.ID, *payment)
	}
	buyIn.reserved = true
}

func (d *driver) canUseWallet() bool {
	status := d.wallet.Status()
	return status.Link == api.Connected && status.Network == d.session.Network
}

// updateBuyIn asks the wallet for the buy-in when that is due, never in a way that could pay twice.
func (d *driver) updateBuyIn(now time.Time) {
	s, buyIn := d.session, &d.buyIn
	request := s.PendingPayment()
	if request == nil && buyIn.cancel != nil {
		buyIn.cancel() // if it is still queued, the player is spared the prompt
		buyIn.cancel = nil
	}
	d.updateReservation()
	if request == nil || buyIn.requested || s.MayHavePaid || !d.canUseWallet() {
		return
	}
	walletSends := d.wallet.Status().SendsPayments
	buyIn.requested = true
	s.MarkPaymentRequested(walletSends, now)
	d.loop.afterCommit.add(func() {
		// If the commit was delayed, the session or the wallet may have changed.
		switch {
		case s.PendingPayment() == nil:
			d.loop.postLater(func() { d.handleBuyIn(chain.Payment{}, fmt.Errorf("%w: the session ended first", chain.ErrNotPaid)) })
		case !d.canUseWallet() || d.wallet.Status().SendsPayments != walletSends:
			d.loop.postLater(func() { d.handleBuyIn(chain.Payment{}, d.newNoWalletError()) })
		default:
			buyIn.cancel = d.wallet.Pay(s.ID, chain.PaymentRequest(*request), d.handleBuyIn)
		}
	})
}

func (d *driver) newNoWalletError() error {
	return fmt.Errorf("%w: no wallet is connected on %s", chain.ErrNotPaid, d.session.Network.Name)
}

func (d *driver) handleBuyIn(payment chain.Payment, err error) {
	if d.session.IsArchived() {
		return
	}
	s, now := d.edit(), time.Now()
	if err == nil {
		s.HandlePayment(engine.Payment(payment), now)
		return
	}
	d.logf("the wallet did not pay: %v", err)
	if accounts.IsOutage(err) && !s.MayHavePaid && s.PendingPayment() != nil {
		// It only signs, so it is asked again once it is connected, until the opening times out.
		d.buyIn.requested, d.buyIn.cancel = false, nil
		return
	}
	cause, certain := err.Error(), errors.Is(err, chain.ErrNotPaid)
	if !certain && s.MayHavePaid {
		cause += "; if the wallet sends the money anyway, it will be sent back"
	}
	s.HandlePaymentFailure(cause, certain, now)
}

// requestTopUp asks the wallet for more fee reserve, once the request is stored. Each request is made
// at most once: the channel makes another if the money does not come.
func (d *driver) requestTopUp(request engine.PaymentRequest) {
	handleResult := func(payment chain.Payment, err error) { d.handleTopUp(request, payment, err) }
	notice := notices.Notice{Kind: notices.TopUpRequested, Amount: request.Amount}
	if d.wallet.Status().SendsPayments {
		notice.Kind = notices.TopUpPrompted
	} else if d.wallet.IsLocked() {
		notice.Kind = notices.TopUpLocked
	}
	d.notify(notice)
	d.loop.afterCommit.add(func() {
		if d.canUseWallet() {
			d.wallet.Pay(d.session.ID, chain.PaymentRequest(request), handleResult)
		} else {
			d.loop.postLater(func() { handleResult(chain.Payment{}, d.newNoWalletError()) })
		}
	})
}

func (d *driver) handleTopUp(request engine.PaymentRequest, payment chain.Payment, err error) {
	switch {
	case d.session.IsArchived():
		return
	case err == nil:
		d.edit().HandleTopUp(request, new(engine.Payment(payment)), time.Now())
		return
	case errors.Is(err, chain.ErrNotPaid):
		d.edit().HandleTopUp(request, nil, time.Now())
	}
	d.notify(notices.Notice{Kind: notices.TopUpFailed, Amount: request.Amount, Err: err})
}
