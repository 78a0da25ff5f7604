package puzzlestest

import (
	"errors"
	"strings"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
)

// Costs are consensus costs before the 3.0 fork, each of one bundle with no fee spend.
type Costs struct {
	// Finish includes the release of the latch.
	Close, Unroll, Finish, Move, Timeout uint64
}

// SumDispute is the cost of an unroll, a finish, one move and a timeout.
func (c Costs) SumDispute() uint64 { return c.Unroll + c.Finish + c.Move + c.Timeout }

// MeasureCosts runs the spends of a channel with this buyIn from each player. The published state has
// both balances and one game, in which a move of 32 bytes is made and the pot is then split.
func MeasureCosts(set *puzzles.Set, buyIn chia.Mojos) (Costs, error) {
	channel, game, stake := Channel, NewGame, buyIn/10
	channel.Set, channel.Amount, channel.Timeout = set, 2*buyIn, 192
	game.Set, game.Amount, game.Timeout, game.Last = set, 2*stake, 192, Claim("", 0, 64)
	state := puzzles.State{Sequence: 1000, Outputs: []puzzles.Output{Alice.PayoutOutput(buyIn - stake), Bob.PayoutOutput(buyIn - stake), game.Output()}}
	unroll, claim := puzzles.Unroll{Channel: channel, State: state}, Claim(strings.Repeat("x", 32), stake, 32)
	channelCoin, unrollCoin := coinOf(channel.Output()), coinOf(unroll.Output())

	var failure error
	measure := func(spends ...puzzles.Spend) uint64 {
		var coinSpends []chia.CoinSpend
		for _, spend := range spends {
			coinSpends = append(coinSpends, spend.CoinSpend())
		}
		cost, err := chia.Cost(coinSpends...)
		failure = errors.Join(failure, err)
		return cost
	}
	finish := []puzzles.Spend{unroll.Finish(unrollCoin)}
	if !set.IsV1() {
		finish = append(finish, unroll.Latch().Release(unrollCoin))
	}
	costs := Costs{
		Close:   measure(channel.Close(channelCoin, []puzzles.Output{Alice.PayoutOutput(buyIn + stake), Bob.PayoutOutput(buyIn - stake)})),
		Unroll:  measure(channel.Unroll(channelCoin, 0, Bob.SignState(channel.ID, state))),
		Finish:  measure(finish...),
		Move:    measure(game.Move(coinOf(game.Output()), claim)),
		Timeout: measure(game.Next(claim).TimeOut(coinOf(game.Next(claim).Output()))),
	}
	return costs, failure
}
