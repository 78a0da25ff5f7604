package walletconnect

import (
	"context"
	"fmt"
	"time"

	"hotpotato/chain"
	"hotpotato/chain/retry"
	"hotpotato/engine/chia"
)

const (
	// promptThreshold is the response time above which the wallet may have prompted its user.
	promptThreshold = 4 * time.Second
	minPollInterval = 30 * time.Second
)

var _ chain.BalancePoller = (*Wallet)(nil)

// Balance implements chain.Wallet by sending a new request. An answer that comes after ctx has
// ended still reaches LastBalance.
func (w *Wallet) Balance(ctx context.Context) (chia.Mojos, error) {
	if err := w.checkUsable(); err != nil {
		return 0, err
	}
	outcome := make(chan error, 1)
	w.peer.workers.Go(func() {
		_, err := w.requestBalance()
		outcome <- err
	})
	select {
	case err := <-outcome:
		if err != nil {
			return 0, err
		}
		return w.balance.Load().Amount, nil
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
}

// LastBalance implements chain.BalancePoller.
func (w *Wallet) LastBalance() (chain.BalanceReading, error) {
	reading := *w.balance.Load()
	if err := w.peer.outage(); err != nil {
		reading.Problem = err.Error()
	}
	return reading, context.Cause(w.ctx)
}

// pollBalance runs until the wallet ends. It backs off only from a wallet that may be prompting.
func (w *Wallet) pollBalance() {
	for policy := retry.NewPromptPolicy(); w.checkUsable() == nil; {
		interval := minPollInterval
		if mayHavePrompted, _ := w.requestBalance(); mayHavePrompted { // the error is in the reading
			interval = policy.NextBackOff()
		} else {
			policy.Reset()
		}
		_ = retry.Sleep(w.ctx, interval) // checkUsable reports the end of w.ctx
	}
}

// requestBalance asks the wallet, and records the outcome for LastBalance. A failure leaves the
// last amount and its time as they are.
func (w *Wallet) requestBalance() (mayHavePrompted bool, err error) {
	release, err := w.queue.acquire(w.ctx)
	if err != nil {
		return false, err
	}
	defer release()
	// An unanswered request must not delay a payment.
	defer time.AfterFunc(promptThreshold, release).Stop()

	d, sentAt := w.dialect(), time.Now()
	reply, err := w.sendSessionRequest(w.ctx, d.balanceMethod, d.balanceParams)
	mayHavePrompted = d.promptsForBalance && (time.Since(sentAt) > promptThreshold || isWalletError(err))
	var funds balance
	if err == nil {
		funds, err = d.readBalance(reply)
	}
	if err != nil {
		previous := w.balance.Load()
		failed := *previous
		failed.Problem = "the last balance request failed: " + err.Error()
		if previous.ReadAt.Before(sentAt) { // otherwise a later request has succeeded
			w.balance.CompareAndSwap(previous, &failed)
		}
		return mayHavePrompted, err
	}
	reading := chain.BalanceReading{Amount: funds.spendable, ReadAt: time.Now()}
	if funds.spendable == 0 && funds.confirmed > 0 {
		reading.Problem = fmt.Sprintf("the wallet can spend none of its %s XCH: its key is watch-only, or its coins are in a pending transaction",
			funds.confirmed.FormatIn(chia.XCH))
	}
	w.balance.Store(&reading)
	return mayHavePrompted, nil
}
