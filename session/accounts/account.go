package accounts

import (
	"context"
	"fmt"
	"slices"

	"hotpotato/chain"
	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
)

// An account is a wallet as it stood at one block. The methods that take a context run outside the
// loop, on a copy.
type account struct {
	wallet    *wallet.Serial
	poller    chain.BalancePoller // nil if the balance is read at each block
	network   chia.Network
	address   chia.Hash
	peak      chain.Peak
	schedule  fees.Schedule
	balance   chain.BalanceReading
	coinCount int // zero if the wallet does not tell
	builtinReading
	// reread stops the follower's present run with a cause, after which it starts another.
	reread context.CancelCauseFunc
}

func (a *account) sendsPayments() bool { return a.wallet != nil && !a.wallet.SignsOnly() }

// readBalance does not wait for a wallet that polls by itself.
func (a *account) readBalance(ctx context.Context) (err error) {
	if a.poller != nil {
		a.balance, err = a.poller.LastBalance()
	} else {
		a.balance.Amount, err = a.wallet.Balance(ctx)
	}
	if !a.sendsPayments() {
		a.coinCount = a.wallet.CoinCount()
	}
	if err == nil && a.builtin != nil {
		a.updateCoins(ctx, a.peak.Height)
	}
	return err
}

// readFeeRate keeps the last schedule if the source has no estimate.
func (a *account) readFeeRate(ctx context.Context, source chain.Source) {
	if !a.network.HasMainnetRules() {
		return
	}
	if rate, err := source.FeeRate(ctx); err == nil {
		a.schedule = fees.NewSchedule(a.network, rate)
	}
}

// signPayment has a wallet that only signs pay request. It enforces selection.ExcludedIDs, which a
// wallet may ignore.
func (a *account) signPayment(ctx context.Context, request chain.PaymentRequest, selection wallet.CoinSelection) (chain.Payment, error) {
	if err := a.checkBeforePaying(ctx, request.Amount+request.Fee, false); err != nil {
		return chain.Payment{}, wrapNotPaid(err)
	}
	payment, err := a.wallet.PayWith(ctx, request, selection)
	if err == nil && spendsAny(payment, selection.ExcludedIDs) {
		return chain.Payment{}, wrapNotPaid(wallet.ErrCoinsHeld)
	}
	return payment, err
}

func spendsAny(payment chain.Payment, coinIDs []chia.Hash) bool {
	return payment.Bundle != nil && slices.ContainsFunc(payment.Bundle.Spends, func(spend chia.CoinSpend) bool { return slices.Contains(coinIDs, spend.Coin.ID()) })
}

// sendPayment has a wallet that pushes by itself pay request. mayHaveLockedCoins says that an earlier
// payment is unconfirmed, so that its change is missing from the wallet's balance.
func (a *account) sendPayment(ctx context.Context, request chain.PaymentRequest, mayHaveLockedCoins bool) (chain.Payment, error) {
	if err := a.checkBeforePaying(ctx, request.Amount+request.Fee, mayHaveLockedCoins); err != nil {
		return chain.Payment{}, wrapNotPaid(err)
	}
	return a.wallet.Pay(ctx, request)
}

// checkBeforePaying checks again the balance and the network that the player consented on.
func (a *account) checkBeforePaying(ctx context.Context, cost chia.Mojos, mayHaveLockedCoins bool) error {
	if a.balance.Amount < cost || mayHaveLockedCoins {
		// The last balance may predate a deposit or a payment.
		amount, err := a.wallet.Balance(ctx)
		switch {
		case err != nil:
			return fmt.Errorf("the wallet's balance could not be read: %w", err)
		case amount < cost && mayHaveLockedCoins:
			return wallet.ErrCoinsHeld
		case amount < cost:
			return fmt.Errorf("the buy-in, reserve and fee come to %s XCH, and the wallet can spend %s", cost.FormatIn(chia.XCH), amount.FormatIn(chia.XCH))
		}
	}
	claimed, err := a.wallet.Network(ctx)
	if err != nil {
		return err
	}
	if claimed.Genesis != a.network.Genesis {
		return fmt.Errorf("the wallet has moved from %s to %s", a.network.Name, claimed.Name)
	}
	return nil
}

func wrapNotPaid(cause error) error { return fmt.Errorf("%w: %w", chain.ErrNotPaid, cause) }
