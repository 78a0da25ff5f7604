package matchmaking

import (
	"encoding/hex"
	"fmt"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
	"hotpotato/session/contacts"
)

// Conditions are the facts outside matchmaking that decide whether a session can start.
type Conditions struct {
	Settings api.Settings
	Contacts contacts.Book
	HasAlias bool
	// FreeTableCount is how many more sessions the player may have. GuardOnly allows none.
	FreeTableCount           int
	GuardOnly, StorageFailed bool
	// IsPlaying reports whether a session with peerID is being opened or played off chain.
	IsPlaying func(peerID string) bool

	WalletLink api.ConnectionState
	Network    chia.Network
	Synced     bool
	Quote      api.FeeQuote
	// Balance leaves out what is reserved for sessions that are opening. BalanceIsFresh says that it is
	// recent, and BalanceIsPolled that it is read again before any payment.
	Balance                         chia.Mojos
	BalanceIsFresh, BalanceIsPolled bool
	// CanPay says that the wallet has a coin that no unconfirmed payment uses.
	CanPay bool
	// IsLocked says that the recovery key needs its passphrase before a session can start.
	IsLocked bool
	// AwaitsSeedCheck says that no session seed is yet known to be unused on chain. It is no busy
	// reason: it is brief, and a hub ends the challenges to a busy player.
	AwaitsSeedCheck bool
}

// An Obstacle is why a session cannot start. It is also an error, which package present words.
type Obstacle uint8

// The obstacles. Those from PeerBlocked on concern one other player.
const (
	NoObstacle Obstacle = iota
	GuardOnly
	TablesFull
	StorageFailed
	NoWallet
	ChainNotSynced
	BalanceTooLow
	PaymentPending
	HubDisconnected
	NoAlias
	NotInLobby
	Arranging
	WalletLocked
	SeedUnchecked

	PeerBlocked
	PeerOtherProtocol
	PeerOutdated
	PeerNewer
	PeerOtherNetwork
	PeerAtTable
	PeerPlaying
	PeerBusy
	PeerOffline
)

func (o Obstacle) Error() string { return fmt.Sprintf("no session can start: obstacle %d", uint8(o)) }

// A FundsError refuses a buy-in that the wallet cannot cover.
type FundsError struct {
	Balance, BuyIn, Overhead chia.Mojos
}

func (e *FundsError) Error() string {
	return fmt.Sprintf("a balance of %d mojos does not cover a buy-in of %d and %d for fees", e.Balance, e.BuyIn, e.Overhead)
}

// A BuyInError refuses a buy-in that could not be enforced.
type BuyInError struct {
	engine.BelowMinimumError
	// Remote says that the buy-in is the opponent's.
	Remote bool
}

// FormatNetwork names a network to the hub and to peers. It tells apart two practice chains, which
// share a name.
func FormatNetwork(network chia.Network) string {
	return network.Name + ":" + hex.EncodeToString(network.Genesis[:])
}

// ComputeMinTimeout returns the shortest timeout that the player accepts on the wallet's network.
func (c Conditions) ComputeMinTimeout() uint32 {
	if c.Network.HasMainnetRules() {
		return c.Settings.Window
	}
	return 0
}

// FindBusyReason says why the hub should refuse challenges to the player.
func (c Conditions) FindBusyReason() Obstacle {
	switch {
	case c.GuardOnly:
		return GuardOnly
	case c.FreeTableCount <= 0:
		return TablesFull
	case c.StorageFailed:
		return StorageFailed
	case c.WalletLink != api.Connected:
		return NoWallet
	case !c.Synced:
		return ChainNotSynced
	case c.Balance <= c.Quote.ComputeOverhead(0) && c.BalanceIsFresh:
		return BalanceTooLow
	case !c.CanPay:
		return PaymentPending
	}
	return NoObstacle
}

// canBegin reports whether a session that is already agreed with peerID can start. Its payment can
// wait for a coin.
func (c Conditions) canBegin(peerID string) bool {
	reason := c.FindBusyReason()
	return (reason == NoObstacle || reason == PaymentPending) && !c.AwaitsSeedCheck && !c.IsPlaying(peerID)
}

func (c Conditions) isUnwelcome(peerID string) bool {
	return c.Settings.DoNotDisturb || c.IsBlocked(peerID)
}

// ComputeCost returns what a session on terms takes from the wallet.
func (c Conditions) ComputeCost(terms api.SessionTerms) chia.Mojos {
	return terms.MyBuyIn + c.Quote.ComputeOverhead(terms.MyBuyIn)
}

// CheckFunds refuses a buy-in that Balance does not cover, with its overhead.
func (c Conditions) CheckFunds(buyIn chia.Mojos) error {
	if overhead := c.Quote.ComputeOverhead(buyIn); c.Balance < overhead || buyIn > c.Balance-overhead {
		return &FundsError{Balance: c.Balance, BuyIn: buyIn, Overhead: overhead}
	}
	return nil
}

func (c Conditions) checkBuyIns(terms api.SessionTerms) error {
	if smaller := min(terms.MyBuyIn, terms.TheirBuyIn); smaller < c.Quote.MinBuyIn {
		return &BuyInError{Term: engine.TermBuyIn, Amount: smaller, Minimum: c.Quote.MinBuyIn, Remote: smaller < terms.MyBuyIn}
	}
	return nil
}
