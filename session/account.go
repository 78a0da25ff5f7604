package session

import (
	"context"
	"fmt"
	"time"

	"hotpotato/session/accounts"
	"hotpotato/session/api"
	"hotpotato/session/present"
	"hotpotato/session/store"
	"hotpotato/session/wallets"
)

// ledgersGroup has the built-in wallet's []accounts.Ledger.
const ledgersGroup = "ledgers"

func loadLedgers(groups map[string]store.Records) (ledgers []accounts.Ledger, err error) {
	if records, exists := groups[ledgersGroup]; exists {
		if err := decodeGroup(records, &ledgers); err != nil {
			return nil, fmt.Errorf("reading the built-in wallet's ledgers: %w: %w", store.ErrDamaged, err)
		}
	}
	return ledgers, nil
}

// accountActions applies the actions on the wallet's money. Its methods run on the caller's goroutine,
// since reading the chain and checking a passphrase would stall the loop.
type accountActions struct{ *services }

// apply reports whether action is one of the account's, and if so applies it.
func (a accountActions) apply(ctx context.Context, action api.Action) (isHandled bool, err error) {
	switch action := action.(type) {
	case api.RefreshBalance:
		return true, a.refreshBalance(ctx)
	case api.QuoteWithdrawal:
		return true, a.runOnLoop(ctx, func() error { return a.wallet.QuoteWithdrawal(action, a.profile.Settings.Fee) })
	case api.ConfirmWithdrawal:
		return true, a.confirmWithdrawal(ctx, action)
	case api.DiscardWithdrawalQuote:
		return true, a.runOnLoop(ctx, func() error {
			a.wallet.DiscardQuote()
			return nil
		})
	}
	return false, nil
}

// runOnLoop returns once change has run and its patches are queued. It words the error of change.
func (a accountActions) runOnLoop(ctx context.Context, change func() error) error {
	return a.applyOnLoop(ctx, func() error {
		if err := change(); err != nil {
			return a.newPresenter().DescribeError(err)
		}
		return nil
	}, func() error { return nil })
}

func (a accountActions) refreshBalance(ctx context.Context) error {
	refresh, err := callOnLoop(ctx, a.loop, func(reply func(func(context.Context) error)) { reply(a.wallet.RefreshBalance()) })
	switch {
	case err != nil:
		return err
	case refresh == nil:
		return api.Refuse("no wallet is connected")
	}
	err = refresh(ctx)
	return a.runOnLoop(ctx, func() error { return err })
}

func (a accountActions) confirmWithdrawal(ctx context.Context, action api.ConfirmWithdrawal) error {
	var confirmation *accounts.Confirmation
	err := a.runOnLoop(ctx, func() (err error) {
		confirmation, err = a.wallet.BeginWithdrawal(action.QuoteID)
		return err
	})
	if err != nil || confirmation == nil {
		return err
	}
	signErr := confirmation.Sign(ctx, string(action.Passphrase))
	return a.runOnLoop(ctx, func() error {
		if err := a.committer.err; err != nil {
			return api.Refuse("nothing can be sent until the profile can be written: %v", err)
		}
		return a.wallet.FinishWithdrawal(confirmation, signErr, time.Now())
	})
}

func (p *publisher) buildWalletAccounts(presenter present.Presenter) (objects []api.Object) {
	for _, status := range p.wallet.ListAccounts() {
		if funds := p.sessions.sumFunds(status.Ledger); status.InUse || status.HoldsMoney() || funds != (present.SessionFunds{}) {
			account := presenter.BuildWalletAccount(status, funds)
			account.Fields = wallets.RedactFields(status.Choice.Fields)
			objects = append(objects, account)
		}
	}
	return objects
}

// sumFunds adds up the money of the sessions that pay out to the address of ledger.
func (r *registry) sumFunds(ledger accounts.Ledger) (funds present.SessionFunds) {
	for _, d := range r.drivers {
		if d.session.Network == ledger.Network && d.session.Payout == ledger.Address {
			own := d.computeFunds()
			funds.AtTables, funds.Returning = funds.AtTables+own.AtTables, funds.Returning+own.Returning
		}
	}
	return funds
}

// computeFunds returns the player's money that the session holds.
func (d *driver) computeFunds() (funds present.SessionFunds) {
	switch s := d.session; {
	case s.Status.FundsReturned:
	case s.Status.Resolved:
		funds.Returning = s.Status.ReserveBalance
	case !s.Status.Phase.IsOpening():
		funds.AtTables = s.ComputeExposure().Locked + s.Status.ReserveBalance
	case d.wallet.HasPaid(s.ID):
		funds.AtTables = s.Terms.MyBuyIn + s.Status.FeeReserve
	}
	return funds
}
