package api

import (
	"time"

	"hotpotato/engine/chia"
)

// MaxActivityCount bounds WalletAccount.Activity.
const MaxActivityCount = 200

// HubNode is the value of NodeField that gives the built-in wallet the hub's practice chain.
const HubNode = "hub"

// A SourceOption is a ready-made chain source: ConnectWallet with its Fields chooses it in one step.
// Nothing is contacted before that.
type SourceOption struct {
	Label string `json:"label"`
	// Trust says what the player relies on by choosing it, and must be shown first.
	Trust  string            `json:"trust"`
	Fields map[string]string `json:"fields"`
}

// A WalletAccount is the built-in wallet on one network. There is one for the network in use, once
// that has been read, and one for each other network on which the wallet holds or awaits money, whichever
// wallet is chosen.
type WalletAccount struct {
	// ID is the network's genesis challenge.
	ID        string `json:"id"`
	Network   string `json:"network"`
	PlayMoney bool   `json:"play_money"`
	RealMoney bool   `json:"real_money"`
	// InUse says that the account is the chosen wallet. Otherwise the amounts are those of Height, and
	// ConnectWallet with BuiltinWallet and Fields chooses it again.
	InUse  bool              `json:"in_use"`
	Fields map[string]string `json:"fields,omitempty"`
	Height uint32            `json:"height"`

	// Address takes deposits.
	Address string `json:"address"`
	// Balance is the confirmed coins, without dust and PendingOut. Available is the part of it that no
	// opening session has reserved.
	Balance   chia.Mojos `json:"balance,string"`
	Available chia.Mojos `json:"available,string"`
	// PendingIn is what finished sessions have yet to return. PendingOut is the withdrawals that are in
	// no block yet, with their fees.
	PendingIn  chia.Mojos `json:"pending_in,string"`
	PendingOut chia.Mojos `json:"pending_out,string"`
	// AtTables is the player's money in open sessions, with their fee reserves.
	AtTables chia.Mojos `json:"at_tables,string"`

	// Activity has the latest MaxActivityCount entries, newest first.
	Activity []Activity `json:"activity,omitempty"`
	// Quote is the answer to the last QuoteWithdrawal, until it is confirmed or discarded.
	Quote *WithdrawalQuote `json:"quote,omitempty"`
}

// Key implements Object.
func (a WalletAccount) Key() Key { return Key{KindWalletAccount, a.ID} }

// ActivityKind says why money has entered or left the built-in wallet.
type ActivityKind string

// The kinds of activity. A buy-in includes its fee reserve, and a payout what is left of that reserve.
const (
	ActivityDeposit    ActivityKind = "deposit"
	ActivityPayout     ActivityKind = "payout"
	ActivityBuyIn      ActivityKind = "buy_in"
	ActivityTopUp      ActivityKind = "top_up"
	ActivityWithdrawal ActivityKind = "withdrawal"
)

// IsIncoming reports whether the kind adds to the balance.
func (k ActivityKind) IsIncoming() bool { return k == ActivityDeposit || k == ActivityPayout }

// ActivityState is how far a transfer has come.
type ActivityState string

// A reorg can take any state but ActivityFinal and ActivityFailed back.
const (
	ActivityPending   ActivityState = "pending"   // signed, and in no block
	ActivityConfirmed ActivityState = "confirmed" // in a block, and counted in the balance
	ActivityFinal     ActivityState = "final"     // too deep for a reorg
	ActivityFailed    ActivityState = "failed"    // it can never confirm, and no money has moved
)

// An Activity is one transfer to or from the built-in wallet.
type Activity struct {
	ID     string        `json:"id"`
	Kind   ActivityKind  `json:"kind"`
	State  ActivityState `json:"state"`
	Amount chia.Mojos    `json:"amount,string"`
	// Fee is what the wallet pays on top of Amount.
	Fee chia.Mojos `json:"fee,string"`
	// Address is where a withdrawal goes.
	Address string `json:"address,omitempty"`
	// Height is that of its block, or zero. Time is the block's, or else when it was signed.
	Height uint32    `json:"height,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	// Problem says why it has failed, or why the node refuses it.
	Problem string `json:"problem,omitempty"`
}

// A WithdrawalQuote is exactly what ConfirmWithdrawal will send.
type WithdrawalQuote struct {
	// ID becomes that of the withdrawal's Activity.
	ID      string `json:"id"`
	Address string `json:"address"`
	// Amount arrives at Address, and Fee is paid on top of it.
	Amount chia.Mojos `json:"amount,string"`
	Fee    chia.Mojos `json:"fee,string"`
	// Remaining is the balance afterwards. Note, if set, must be shown: it says why a quote for all leaves
	// any, or what the wallet then cannot do.
	Remaining chia.Mojos `json:"remaining,string"`
	Note      string     `json:"note,omitempty"`
}

// QuoteWithdrawal prices a withdrawal from the built-in wallet as WalletAccount.Quote, and moves no
// money. With All, the fee comes out of the balance and Amount must be zero. A refusal names the
// field "address" or "amount".
type QuoteWithdrawal struct {
	Address string     `json:"address"`
	Amount  chia.Mojos `json:"amount,string,omitzero"`
	All     bool       `json:"all,omitempty"`
}

// ConfirmWithdrawal signs, stores and sends the WithdrawalQuote with this id. Repeating it sends
// nothing more. A wrong passphrase is refused under the field "passphrase", and keeps the quote.
type ConfirmWithdrawal struct {
	QuoteID    string `json:"quote"`
	Passphrase Secret `json:"passphrase,omitempty"`
}

// DiscardWithdrawalQuote removes WalletAccount.Quote.
type DiscardWithdrawalQuote struct{}

// RefreshBalance reads the balance of any wallet now, without waiting for a block. Unlike most actions,
// it waits for the wallet.
type RefreshBalance struct{}

func (RefreshBalance) action()         {}
func (QuoteWithdrawal) action()        {}
func (ConfirmWithdrawal) action()      {}
func (DiscardWithdrawalQuote) action() {}
