package table

import (
	"time"

	"hotpotato/engine"
	"hotpotato/engine/chia"
)

// paymentWatchPeriod is longer than a wallet's prompt stays open, and than a payment usually takes to
// confirm.
const paymentWatchPeriod = 15 * time.Minute

// PendingPayment returns the request for the buy-in, if the wallet's answer was still of use at the
// last Advance.
func (s *Session) PendingPayment() *engine.PaymentRequest {
	if s.IsArchived() {
		return nil
	}
	return s.pendingPayment
}

// SignedPayment returns the wallet's payment of the buy-in, if the wallet left it to us to push.
func (s *Session) SignedPayment() *chia.SpendBundle {
	if s.IsArchived() {
		return nil
	}
	return s.channel.SignedPayment()
}

// MarkPaymentRequested records that the wallet will be asked for the buy-in, once that is stored.
// walletSends says that it pushes the payment itself, and so must never be asked again.
func (s *Session) MarkPaymentRequested(walletSends bool, now time.Time) {
	s.editSetup().MayHavePaid, s.paymentAskedAt = walletSends, now
}

// HandlePayment takes the wallet's payment of the buy-in.
func (s *Session) HandlePayment(payment engine.Payment, now time.Time) {
	if !s.IsArchived() {
		s.channel.HandlePayment(payment)
		s.paymentAskedAt = now
	}
}

// HandlePaymentFailure ends the opening. certain says that nothing was paid, or will be.
func (s *Session) HandlePaymentFailure(cause string, certain bool, now time.Time) {
	if !s.IsArchived() {
		s.channel.HandlePaymentFailure(cause, certain)
		s.paymentAskedAt = now
	}
}

// HandleTopUp takes the wallet's answer to request. A nil payment means that it certainly did not pay.
func (s *Session) HandleTopUp(request engine.PaymentRequest, payment *engine.Payment, now time.Time) {
	switch {
	case s.IsArchived():
		return
	case payment == nil:
		s.channel.HandleTopUpFailure(request)
	default:
		s.channel.HandleTopUpPayment(request, *payment)
	}
	s.paymentAskedAt = now
}

// isPaymentImminent reports whether a payment is likely enough to arrive that a finished session should
// still be read at each block, and not only by the archive's hourly lookup.
func (s *Session) isPaymentImminent(now time.Time) bool {
	return s.Status.PaymentMayArrive && now.Sub(s.paymentAskedAt) < paymentWatchPeriod
}
