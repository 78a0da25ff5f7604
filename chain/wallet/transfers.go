package wallet

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"hotpotato/engine"
	"hotpotato/engine/chia"
)

// MaxTransfers bounds a [TransferLog].
const MaxTransfers = 200

// A TransferKind says why money has entered or left a wallet. Its values are stored.
type TransferKind string

// The kinds of transfer. A top-up is a second payment to the puzzle hash of a buy-in.
const (
	DepositTransfer    TransferKind = "deposit"
	PayoutTransfer     TransferKind = "payout"
	BuyInTransfer      TransferKind = "buy_in"
	TopUpTransfer      TransferKind = "top_up"
	WithdrawalTransfer TransferKind = "withdrawal"
)

// A Transfer is a confirmed payment to or from a wallet. The payouts of one block are one Transfer.
type Transfer struct {
	ID     chia.Hash    `cbor:"1,keyasint"`
	Kind   TransferKind `cbor:"2,keyasint"`
	Amount chia.Mojos   `cbor:"3,keyasint"`
	// Fee and PuzzleHash, the recipient's, are zero for an incoming transfer.
	Fee        chia.Mojos `cbor:"4,keyasint,omitempty"`
	PuzzleHash chia.Hash  `cbor:"5,keyasint,omitzero"`
	Height     uint32     `cbor:"6,keyasint"`
	Timestamp  uint64     `cbor:"7,keyasint,omitempty"`
}

// ComputeTransferID identifies the transfer that creates output and pays fee, even before it confirms.
func ComputeTransferID(output chia.Coin, fee chia.Mojos) chia.Hash {
	id := output.ID()
	return sha256.Sum256(binary.BigEndian.AppendUint64(id[:], uint64(fee)))
}

// A TransferLog is a wallet's latest transfers. It is derived from the chain alone, and is stored only
// to save lookups. The zero value is empty.
type TransferLog struct {
	Transfers []Transfer `cbor:"1,keyasint,omitempty"` // newest first; replaced, never modified
	// FinalHeight is the height up to which Transfers is complete, and is not derived again.
	FinalHeight uint32 `cbor:"2,keyasint,omitempty"`
}

// UpdateTransfers returns log brought up to date with coins, which were read at peakHeight. After an
// error, the next call repeats none of the lookups that succeeded. It is not safe for concurrent use.
func (w *Builtin) UpdateTransfers(ctx context.Context, log TransferLog, coins *Coins, peakHeight uint32) (TransferLog, error) {
	events := listEventsAbove(coins, log.FinalHeight)
	w.transfers.retainOnly(events)
	var transfers []Transfer
	for len(events) > 0 && len(transfers) < MaxTransfers {
		blockSize := 1
		for blockSize < len(events) && events[blockSize].height == events[0].height {
			blockSize++
		}
		block, err := w.transfers.readBlock(ctx, events[:blockSize])
		if err != nil {
			return log, err
		}
		transfers, events = append(transfers, mergePayouts(block)...), events[blockSize:]
	}
	for _, transfer := range log.Transfers {
		if transfer.Height <= log.FinalHeight {
			transfers = append(transfers, transfer)
		}
	}
	markTopUps(transfers)
	// A source that shows no coins must not make their absence final.
	finalHeight := min(coins.lastHeight, peakHeight-min(peakHeight, engine.FinalityDepth))
	return TransferLog{Transfers: transfers[:min(len(transfers), MaxTransfers)], FinalHeight: max(log.FinalHeight, finalHeight)}, nil
}

// A coinEvent is the creation or the spend of one of the wallet's coins.
type coinEvent struct {
	id        chia.Hash
	coin      chia.Coin
	isSpend   bool
	height    uint32
	timestamp uint64 // zero for a spend
}

// listEventsAbove returns the events above height, newest first. It leaves out the creation of change
// whose parent is in coins.
func listEventsAbove(coins *Coins, height uint32) (events []coinEvent) {
	for _, id := range coins.listIDsAbove(height) {
		record := coins.records[id]
		if _, isChange := coins.records[record.Parent]; record.Confirmed > height && !isChange {
			events = append(events, coinEvent{id: id, coin: record.Coin, height: record.Confirmed, timestamp: record.Timestamp})
		}
		if record.Spent > height {
			events = append(events, coinEvent{id: id, coin: record.Coin, height: record.Spent, isSpend: true})
		}
	}
	slices.SortFunc(events, func(a, b coinEvent) int {
		return cmp.Or(cmp.Compare(b.height, a.height), cmp.Compare(b.coin.Amount, a.coin.Amount), bytes.Compare(a.id[:], b.id[:]))
	})
	return events
}

// mergePayouts adds up the payouts of one block, since a fee reserve returns as several coins.
func mergePayouts(block []Transfer) (merged []Transfer) {
	payoutIndex := -1
	for _, transfer := range block {
		switch {
		case transfer.Kind != PayoutTransfer:
		case payoutIndex >= 0:
			merged[payoutIndex].Amount += transfer.Amount
			continue
		default:
			payoutIndex = len(merged)
		}
		merged = append(merged, transfer)
	}
	return merged
}

func markTopUps(transfers []Transfer) {
	isPaid := map[chia.Hash]bool{}
	for index, transfer := range slices.Backward(transfers) {
		if transfer.Kind == BuyInTransfer && isPaid[transfer.PuzzleHash] {
			transfers[index].Kind = TopUpTransfer
		}
		isPaid[transfer.PuzzleHash] = true
	}
}
