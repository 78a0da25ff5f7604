// Package chia holds the chain's own vocabulary: coins, spends, conditions, BLS signatures,
// networks and amounts. JSON forms are those of Chia's RPC.
package chia

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"hotpotato/engine/clvm"
)

// Hash is a coin's id, a puzzle hash or any other SHA-256 digest.
type Hash = clvm.Hash

// Coin is an amount locked by a puzzle.
type Coin struct {
	Parent     Hash  `json:"parent_coin_info" cbor:"1,keyasint"`
	PuzzleHash Hash  `json:"puzzle_hash" cbor:"2,keyasint"`
	Amount     Mojos `json:"amount" cbor:"3,keyasint"`
}

// ID returns the name by which the chain knows c.
func (c Coin) ID() Hash {
	amount, _ := clvm.Uint(uint64(c.Amount)).Atom()
	fields := append(make([]byte, 0, 80), c.Parent[:]...)
	fields = append(fields, c.PuzzleHash[:]...)
	return sha256.Sum256(append(fields, amount...))
}

// CoinRecord is what the chain knows of a coin.
type CoinRecord struct {
	Coin      `json:"coin" cbor:"1,keyasint"`
	Confirmed uint32 `json:"confirmed_block_index" cbor:"2,keyasint"`
	Spent     uint32 `json:"spent_block_index" cbor:"3,keyasint"` // 0 while unspent
	Coinbase  bool   `json:"coinbase" cbor:"4,keyasint"`
	Timestamp uint64 `json:"timestamp" cbor:"5,keyasint"`
}

// Program is a CLVM value in its wire form.
type Program []byte

// MarshalText writes p in hex with 0x.
func (p Program) MarshalText() ([]byte, error) { return clvm.EncodeHex(p), nil }

// UnmarshalText reads hex with or without 0x.
func (p *Program) UnmarshalText(text []byte) (err error) {
	*p, err = clvm.DecodeHex(text)
	return err
}

// CoinSpend reveals a coin's puzzle and solves it.
type CoinSpend struct {
	Coin     Coin    `json:"coin" cbor:"1,keyasint"`
	Puzzle   Program `json:"puzzle_reveal" cbor:"2,keyasint"`
	Solution Program `json:"solution" cbor:"3,keyasint"`
}

// SpendBundle is a set of spends that confirm together or not at all.
type SpendBundle struct {
	Spends    []CoinSpend `json:"coin_spends" cbor:"1,keyasint"`
	Signature Signature   `json:"aggregated_signature" cbor:"2,keyasint"`
}

// ID returns the name by which a mempool knows b.
func (b SpendBundle) ID() Hash {
	wire := binary.BigEndian.AppendUint32(nil, uint32(len(b.Spends)))
	for _, spend := range b.Spends {
		wire = append(wire, spend.Coin.Parent[:]...)
		wire = append(wire, spend.Coin.PuzzleHash[:]...)
		wire = binary.BigEndian.AppendUint64(wire, uint64(spend.Coin.Amount))
		wire = append(wire, spend.Puzzle...)
		wire = append(wire, spend.Solution...)
	}
	return sha256.Sum256(append(wire, b.Signature.wire()...))
}

// Join makes one bundle of several.
func Join(bundles ...SpendBundle) (SpendBundle, error) {
	var spends []CoinSpend
	var signatures []Signature
	for _, bundle := range bundles {
		spends = append(spends, bundle.Spends...)
		signatures = append(signatures, bundle.Signature)
	}
	signature, err := Aggregate(signatures...)
	if err != nil {
		return SpendBundle{}, fmt.Errorf("joining bundles: %w", err)
	}
	return SpendBundle{Spends: spends, Signature: signature}, nil
}
