package chia

import (
	"errors"
	"fmt"
	"math/big"

	"hotpotato/engine/clvm"
)

// What a node charges beside execution, and the most that it allows.
const (
	CostPerByte    = 12_000
	CostCreateCoin = 1_800_000
	CostAggSig     = 1_200_000
	MaxBlockCost   = 11_000_000_000
	MaxBundleCost  = MaxBlockCost / 2
)

// A block holds spends as the list (((parent puzzle amount solution) ...)), whose frame is paid for.
const (
	bundleFrameSize = 3
	spendFrameSize  = 39 // with the parent's id
)

// ErrWrongPuzzle means that a spend reveals a puzzle other than its coin's.
var ErrWrongPuzzle = errors.New("the puzzle does not match the coin's puzzle hash")

// Cost returns what a node charges for a bundle of these spends.
func Cost(spends ...CoinSpend) (uint64, error) { return CostWithin(MaxBundleCost, spends...) }

// CostWithin is Cost, but fails with clvm.ErrCostExceeded once running the puzzles has cost more than
// maxRun. That part of the cost is what takes time and memory to find.
func CostWithin(maxRun uint64, spends ...CoinSpend) (uint64, error) {
	_, cost, err := runSpends(maxRun, spends)
	return cost, err
}

// CostAndFee is CostWithin, and also returns what the spends leave as a fee. It checks no condition.
func CostAndFee(maxRun uint64, spends ...CoinSpend) (cost uint64, fee Mojos, err error) {
	conditions, cost, err := runSpends(maxRun, spends)
	if err != nil {
		return 0, 0, err
	}
	var surplus, amount big.Int
	for i, spend := range spends {
		surplus.Add(&surplus, amount.SetUint64(uint64(spend.Coin.Amount)))
		for _, condition := range conditions[i] {
			_, created, _ := ParseCreateCoin(condition)
			surplus.Sub(&surplus, amount.SetUint64(uint64(created)))
		}
	}
	if !surplus.IsUint64() {
		return 0, 0, fmt.Errorf("the spends leave a fee of %s mojos, which is out of range", &surplus)
	}
	return cost, Mojos(surplus.Uint64()), nil
}

// RunSpends returns the unchecked conditions of each spend, and the cost of a bundle of them all.
// Past MaxBundleCost it fails with clvm.ErrCostExceeded.
func RunSpends(spends ...CoinSpend) (conditions [][]*clvm.Node, cost uint64, err error) {
	return runSpends(MaxBundleCost, spends)
}

func runSpends(runLeft uint64, spends []CoinSpend) (conditions [][]*clvm.Node, cost uint64, err error) {
	size := bundleFrameSize
	for _, spend := range spends {
		size += spendFrameSize + len(spend.Puzzle) + len(clvm.Uint(uint64(spend.Coin.Amount)).Bytes()) + len(spend.Solution)
	}
	cost = uint64(size) * CostPerByte
	for i := 0; i < len(spends) && cost <= MaxBundleCost; i++ {
		output, runCost, err := spends[i].run(min(runLeft, MaxBundleCost-cost))
		if err != nil {
			return nil, 0, fmt.Errorf("spending coin %s: %w", spends[i].Coin.ID(), err)
		}
		conditions = append(conditions, output)
		runLeft -= runCost
		cost += runCost + conditionsCost(output)
	}
	if cost > MaxBundleCost {
		return nil, 0, clvm.ErrCostExceeded
	}
	return conditions, cost, nil
}

func (s CoinSpend) run(maxCost uint64) ([]*clvm.Node, uint64, error) {
	puzzle, err := clvm.ParsePlain(s.Puzzle)
	if err != nil {
		return nil, 0, fmt.Errorf("puzzle: %w", err)
	}
	if puzzle.Hash() != s.Coin.PuzzleHash {
		return nil, 0, ErrWrongPuzzle
	}
	solution, err := clvm.ParsePlain(s.Solution)
	if err != nil {
		return nil, 0, fmt.Errorf("solution: %w", err)
	}
	output, cost, err := clvm.Run(puzzle, solution, maxCost)
	if err != nil {
		return nil, 0, err
	}
	conditions, ok := output.Items()
	if !ok {
		return nil, 0, errors.New("the puzzle did not return a list")
	}
	return conditions, cost, nil
}

func conditionsCost(conditions []*clvm.Node) (cost uint64) {
	for _, condition := range conditions {
		switch op, _, _ := SplitCondition(condition); {
		case op == OpCreateCoin:
			cost += CostCreateCoin
		case op.IsAggSig():
			cost += CostAggSig
		}
	}
	return cost
}
