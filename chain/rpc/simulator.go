package rpc

import (
	"time"

	"hotpotato/engine/chia"
)

// The calls of Chia's simulator, which ours answers too.
const (
	FarmBlock      Method[FarmRequest, NewPeak]            = "farm_block"
	ReorgBlocks    Method[ReorgRequest, NewPeak]           = "reorg_blocks"
	RevertBlocks   Method[RevertRequest, NewPeak]          = "revert_blocks"
	SetAutoFarming Method[AutoFarmRequest, AutoFarmStatus] = "set_auto_farming"
)

// The calls that only our simulator has.
const (
	Faucet       Method[FaucetRequest, Empty]   = "faucet"
	WaitForBlock Method[WaitRequest, WaitReply] = "wait_for_block"
)

// LongPollTimeout is the long-poll timeout of WaitForBlock, after which it returns
// the same peak.
const LongPollTimeout = 25 * time.Second

// FarmRequest asks for blocks.
type FarmRequest struct {
	Address string  `json:"address,omitzero"` // gets each block's reward
	Blocks  *uint32 `json:"blocks,omitzero"`  // one if absent
	// AllTx, if false, leaves most of the blocks without transactions.
	AllTx *bool `json:"guarantee_tx_block,omitzero"`
}

// ReorgRequest replaces the newest blocks with empty ones that end Extra above the old peak.
type ReorgRequest struct {
	Depth uint32 `json:"num_of_blocks_to_rev"`
	Extra uint32 `json:"num_of_new_blocks"`
}

// RevertRequest drops the newest blocks.
type RevertRequest struct {
	Depth uint32 `json:"num_of_blocks"`
}

// NewPeak is the height after farming or a reorg.
type NewPeak struct {
	Height uint32 `json:"new_peak_height"`
}

// AutoFarmRequest enables or disables automatic farming.
type AutoFarmRequest struct {
	Enabled *bool `json:"auto_farm"`
}

// AutoFarmStatus answers AutoFarmRequest.
type AutoFarmStatus struct {
	Enabled bool `json:"auto_farm_enabled"`
}

// FaucetRequest asks for practice money in the next transaction block.
type FaucetRequest struct {
	Address string     `json:"address"`
	Amount  chia.Mojos `json:"amount"`
	// Once makes the call a no-op if the address has, had or is about to get a
	// coin.
	Once bool `json:"once,omitzero"`
}

// WaitRequest is a long poll that returns when the peak's hash is no longer Last.
type WaitRequest struct {
	Last chia.Hash `json:"header_hash"`
}

// WaitReply is the peak at the end of a Wait.
type WaitReply struct {
	Peak chia.Hash `json:"header_hash"`
}
