package present

import (
	"fmt"
	"slices"
	"time"

	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session/accounts"
	"hotpotato/session/api"
)

// SessionFunds is the money of an account that its sessions hold.
type SessionFunds struct {
	// AtTables is in open sessions, and Returning in finished ones.
	AtTables, Returning chia.Mojos
}

// BuildWalletAccount describes the built-in wallet on one network. The caller adds its Fields.
func (p Presenter) BuildWalletAccount(status accounts.AccountStatus, funds SessionFunds) api.WalletAccount {
	network := status.Network
	account := api.WalletAccount{
		ID: network.Genesis.String(), Network: network.Name, PlayMoney: !network.IsRealMoney(), RealMoney: network.Prefix == chia.Mainnet.Prefix,
		InUse: status.InUse, Height: status.Height, Address: network.Address(status.Address),
		Balance: status.Balance, Available: status.Available, PendingIn: funds.Returning, PendingOut: status.PendingOut, AtTables: funds.AtTables,
		Activity: listActivity(status),
	}
	if quote := status.Quote; quote != nil {
		remaining := status.Balance - min(status.Balance, quote.Amount+quote.Fee)
		account.Quote = &api.WithdrawalQuote{
			ID: quote.ID().String(), Address: network.Address(quote.PuzzleHash), Amount: quote.Amount, Fee: quote.Fee,
			Remaining: remaining, Note: p.describeRemainder(status, remaining, funds),
		}
	}
	return account
}

// describeRemainder says why a quote for all leaves money behind, or what the wallet then cannot do.
func (p Presenter) describeRemainder(status accounts.AccountStatus, remaining chia.Mojos, funds SessionFunds) string {
	reserved, amount := status.Balance-status.Available, p.FormatAmount(remaining)
	switch {
	case remaining == 0 && funds.AtTables > 0:
		return "This leaves nothing to top up a fee reserve, should an open session need that. What is at tables returns here when they close."
	case !status.Quote.All && remaining == status.Quote.Change && funds.AtTables > 0:
		return "Until this confirms or expires, nothing is free to top up a fee reserve, should an open session need that."
	case remaining == 0 || !status.Quote.All:
		return ""
	case len(status.Quote.Inputs) == wallet.MaxWithdrawalInputs:
		return fmt.Sprintf("One withdrawal takes at most %d coins, so %s is left. Withdraw again for the rest.", wallet.MaxWithdrawalInputs, amount)
	case remaining <= reserved:
		return fmt.Sprintf("%s is left, which is reserved for a table.", amount)
	}
	return fmt.Sprintf("%s is left, in coins that an unconfirmed payment uses or that cost more to send at present fees.", amount)
}

// listActivity puts what is pending first, and the rest newest first.
func listActivity(status accounts.AccountStatus) (entries []api.Activity) {
	isListed := map[chia.Hash]bool{}
	add := func(transfer wallet.Transfer, hasFailed bool, problem string) {
		if isListed[transfer.ID] {
			return
		}
		isListed[transfer.ID] = true
		entry := buildActivity(transfer, status.Ledger)
		if entry.Problem = problem; hasFailed {
			entry.State = api.ActivityFailed
		}
		entries = append(entries, entry)
	}
	for _, transfer := range slices.Concat(status.PendingPayments, status.Log.Transfers) {
		add(transfer, false, "")
	}
	for _, w := range slices.Backward(status.Withdrawals) {
		add(wallet.Transfer{
			ID: w.ID(), Kind: wallet.WithdrawalTransfer, Amount: w.Output.Amount, Fee: w.Fee, PuzzleHash: w.Output.PuzzleHash,
			Height: w.Height, Timestamp: w.Timestamp,
		}, w.HasFailed(), w.Problem)
	}
	slices.SortStableFunc(entries, func(a, b api.Activity) int {
		switch isPending := a.State == api.ActivityPending; {
		case isPending == (b.State == api.ActivityPending):
			return b.Time.Compare(a.Time)
		case isPending:
			return -1
		}
		return 1
	})
	return entries[:min(len(entries), api.MaxActivityCount)]
}

var activityKinds = map[wallet.TransferKind]api.ActivityKind{
	wallet.DepositTransfer: api.ActivityDeposit, wallet.PayoutTransfer: api.ActivityPayout, wallet.BuyInTransfer: api.ActivityBuyIn,
	wallet.TopUpTransfer: api.ActivityTopUp, wallet.WithdrawalTransfer: api.ActivityWithdrawal,
}

func buildActivity(transfer wallet.Transfer, ledger accounts.Ledger) api.Activity {
	entry := api.Activity{
		ID: transfer.ID.String(), Kind: activityKinds[transfer.Kind], State: api.ActivityConfirmed,
		Amount: transfer.Amount, Fee: transfer.Fee, Height: transfer.Height,
	}
	if transfer.Height == 0 {
		entry.State = api.ActivityPending
	} else if ledger.Height >= transfer.Height+engine.FinalityDepth {
		entry.State = api.ActivityFinal
	}
	if transfer.Timestamp != 0 {
		entry.Time = time.Unix(int64(min(transfer.Timestamp, maxTimestamp)), 0)
	}
	if transfer.Kind == wallet.WithdrawalTransfer {
		entry.Address = ledger.Network.Address(transfer.PuzzleHash)
	}
	return entry
}

// maxTimestamp keeps a node's timestamp within the years that JSON can encode.
const maxTimestamp = 1 << 37

func (p Presenter) describeShortfall(e *accounts.ShortfallError) string {
	format := p.FormatAmount
	holding := "the wallet holds " + format(e.Balance)
	if e.Limit < e.Balance {
		holding += ", of which " + format(e.Balance-e.Limit) + " is reserved for a table"
	}
	switch {
	case e.Amount == 0 && e.Limit == 0:
		return "there is nothing to withdraw: " + holding
	case e.Amount == 0:
		return fmt.Sprintf("withdrawing would cost more in fees than it brings: %s", holding)
	case e.Amount > e.Balance:
		return fmt.Sprintf("%s is more than the balance: %s", format(e.Amount), holding)
	case e.Amount > e.Limit:
		return fmt.Sprintf("%s is more than is available: %s", format(e.Amount), holding)
	}
	return fmt.Sprintf("%s leaves too little for the fee of %s: %s. Withdraw all to send the most", format(e.Amount), format(e.Fee), holding)
}
