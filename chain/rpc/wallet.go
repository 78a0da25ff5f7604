package rpc

import (
	"math/big"

	"hotpotato/engine/chia"
)

// A wallet's calls. It also answers GetNetworkInfo.
const (
	GetSyncStatus     Method[Empty, SyncStatus]          = "get_sync_status"
	GetHeightInfo     Method[Empty, HeightInfo]          = "get_height_info"
	GetWalletBalance  Method[BalanceQuery, BalanceReply] = "get_wallet_balance"
	GetNextAddress    Method[AddressQuery, AddressReply] = "get_next_address"
	CreateTransaction Method[Transaction, SignedReply]   = "create_signed_transaction"
)

// XCHWallet is the id of a key's wallet for XCH.
const XCHWallet = 1

// SyncStatus is a wallet's self-reported state. It is briefly false after every
// block.
type SyncStatus struct {
	Synced bool `json:"synced"`
}

// HeightInfo is the last block that a wallet has processed.
type HeightInfo struct {
	Height uint32 `json:"height"`
}

// BalanceQuery asks what a wallet holds.
type BalanceQuery struct {
	Wallet int `json:"wallet_id"`
}

// BalanceReply may hold more than 64 bits of money.
type BalanceReply struct {
	Balance struct {
		Spendable   *big.Int `json:"spendable_balance"`
		Fingerprint uint32   `json:"fingerprint"` // of the key that is logged in
		CoinCount   uint32   `json:"unspent_coin_count"`
	} `json:"wallet_balance"`
}

// AddressQuery asks for the wallet's latest address, or for an unused one.
type AddressQuery struct {
	Wallet int  `json:"wallet_id"`
	New    bool `json:"new_address"`
}

// AddressReply is in bech32m.
type AddressReply struct {
	Address string `json:"address"`
}

// Transaction asks a wallet to make and sign a payment.
type Transaction struct {
	Additions []Addition `json:"additions"`
	Fee       chia.Mojos `json:"fee"`
	// Expiry becomes an ASSERT_BEFORE_HEIGHT_ABSOLUTE.
	Expiry uint32 `json:"max_height"`
	Sign   bool   `json:"sign"`
	Push   bool   `json:"push"`
	// ExcludedCoinIDs must not be inputs. PrimaryCoinID, unless zero, must be one.
	ExcludedCoinIDs []chia.Hash `json:"excluded_coin_ids,omitempty"`
	PrimaryCoinID   chia.Hash   `json:"primary_coin,omitzero"`
}

// Addition is a coin for a wallet to make.
type Addition struct {
	PuzzleHash chia.Hash  `json:"puzzle_hash"`
	Amount     chia.Mojos `json:"amount"`
}

// SignedReply answers a Transaction.
type SignedReply struct {
	Signed struct {
		Bundle chia.SpendBundle `json:"spend_bundle"`
	} `json:"signed_tx"`
}
