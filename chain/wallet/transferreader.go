package wallet

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
)

// curryPrefix is the serialization of a curried puzzle up to its program: (a (q . program) ...).
var curryPrefix = []byte{0xff, 0x02, 0xff, 0xff, 0x01}

// A transferReader looks up the transfers that coin events stand for.
type transferReader struct {
	source     chain.Source
	puzzleHash chia.Hash
	// cache has an empty entry for change, and for an input that makes no output.
	cache map[coinEvent][]Transfer
}

// retainOnly drops the rest of the cache.
func (r *transferReader) retainOnly(events []coinEvent) {
	retained := map[coinEvent][]Transfer{}
	for _, event := range events {
		if transfers, ok := r.cache[event]; ok {
			retained[event] = transfers
		}
	}
	r.cache = retained
}

// readBlock returns the transfers of events, which are of one block. Of more than can be listed, it
// reads the first.
func (r *transferReader) readBlock(ctx context.Context, events []coinEvent) (transfers []Transfer, err error) {
	var creations, spends []coinEvent
	creationCount := 0
	for _, event := range events {
		if !event.isSpend {
			creationCount++
		}
		switch _, isCached := r.cache[event]; {
		case isCached:
		case event.isSpend:
			spends = append(spends, event)
		case creationCount <= MaxTransfers:
			creations = append(creations, event)
		}
	}
	if err := r.readSpends(ctx, spends); err != nil {
		return nil, err
	}
	if err := r.readCreations(ctx, creations); err != nil {
		return nil, err
	}
	for _, event := range events {
		transfers = append(transfers, r.cache[event]...)
	}
	return transfers, nil
}

// readSpends caches the outgoing transfers of events.
func (r *transferReader) readSpends(ctx context.Context, events []coinEvent) error {
	if len(events) == 0 {
		return nil
	}
	ids := make([]chia.Hash, len(events))
	for index, event := range events {
		ids[index] = event.id
	}
	children, err := r.source.CoinsByParent(ctx, ids)
	if err != nil {
		return err
	}
	outputsByParent := map[chia.Hash][]chia.CoinRecord{}
	for _, child := range children {
		if child.PuzzleHash != r.puzzleHash {
			outputsByParent[child.Parent] = append(outputsByParent[child.Parent], child)
		}
	}
	for _, event := range events {
		var transfers []Transfer
		if outputs := outputsByParent[event.id]; len(outputs) > 0 {
			spend, err := r.source.Spend(ctx, event.id, event.height)
			if err != nil {
				return err
			}
			kind := BuyInTransfer
			fee, isWithdrawal := parseKeyedSolution(spend.Solution)
			if isWithdrawal {
				kind = WithdrawalTransfer
			}
			for _, output := range outputs {
				transfers = append(transfers, Transfer{
					ID: ComputeTransferID(output.Coin, fee), Kind: kind, Amount: output.Amount, Fee: fee,
					PuzzleHash: output.PuzzleHash, Height: event.height, Timestamp: output.Timestamp,
				})
				fee = 0
			}
		}
		r.cache[event] = transfers
	}
	return nil
}

// readCreations caches the incoming transfers of events.
func (r *transferReader) readCreations(ctx context.Context, events []coinEvent) error {
	if len(events) == 0 {
		return nil
	}
	kindByParent := map[chia.Hash]TransferKind{}
	for _, event := range events {
		kindByParent[event.coin.Parent] = ""
	}
	found, err := r.source.CoinsByID(ctx, slices.Collect(maps.Keys(kindByParent)))
	if err != nil {
		return err
	}
	parents := indexRecords(found)
	for _, event := range events {
		parentID := event.coin.Parent
		switch parent, exists := parents[parentID]; {
		case !exists: // a farming reward, or a faucet's coin
			kindByParent[parentID] = DepositTransfer
		case parent.PuzzleHash == r.puzzleHash:
			r.cache[event] = nil
			continue
		case kindByParent[parentID] == "":
			spend, err := r.source.Spend(ctx, parentID, event.height)
			if err != nil {
				return err
			}
			kindByParent[parentID] = classifyIncoming(spend)
		}
		r.cache[event] = []Transfer{{
			ID: ComputeTransferID(event.coin, 0), Kind: kindByParent[parentID], Amount: event.coin.Amount, Height: event.height, Timestamp: event.timestamp,
		}}
	}
	return nil
}

// classifyIncoming takes the spend that has created one of the wallet's coins.
func classifyIncoming(spend chia.CoinSpend) TransferKind {
	curried, isCurried := bytes.CutPrefix(spend.Puzzle, curryPrefix)
	isProgram := func(program *clvm.Node) bool { return isCurried && bytes.HasPrefix(curried, program.Bytes()) }
	if isProgram(puzzles.V1.Keyed) {
		if _, isWithdrawal := parseKeyedSolution(spend.Solution); !isWithdrawal {
			return PayoutTransfer // the sweep of a session's key
		}
	}
	if slices.ContainsFunc([]*clvm.Node{puzzles.V1.Channel, puzzles.V1.Unroll, puzzles.V1.Referee, puzzles.V2.Dispatcher}, isProgram) {
		return PayoutTransfer
	}
	return DepositTransfer
}

// parseKeyedSolution returns the fee that a keyed spend reserves, and whether it has withdrawalRemark.
// A malformed solution has neither.
func parseKeyedSolution(solution chia.Program) (fee chia.Mojos, isWithdrawal bool) {
	parsed, err := clvm.ParsePlain(solution)
	if err != nil {
		return 0, false
	}
	conditions, _ := parsed.Items()
	for _, condition := range conditions {
		switch opcode, arguments, _ := chia.SplitCondition(condition); opcode {
		case chia.OpRemark:
			isWithdrawal = isWithdrawal || condition.Hash() == withdrawalRemark.Hash()
		case chia.OpReserveFee:
			if amount, _, isPair := arguments.Pair(); isPair {
				mojos, _ := amount.Uint64()
				fee = chia.Mojos(mojos)
			}
		}
	}
	return fee, isWithdrawal
}
