package present_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/session/api"
	"hotpotato/session/matchmaking"
	"hotpotato/session/present"
	"hotpotato/session/table"
)

func TestDescribeErrorNamesTheFieldAndTheAmounts(t *testing.T) {
	const suffix = " must be at least 9 mojos: 5 mojos would cost more to claim on chain than it brings"
	newMinimumError := func(term engine.Term) *engine.BelowMinimumError {
		return &engine.BelowMinimumError{Term: term, Amount: 5, Minimum: 9}
	}
	for _, test := range []struct {
		err          error
		field, cause string
	}{
		{errors.New("disk full"), "", "disk full"},
		{fmt.Errorf("wrapped: %w", api.RefuseField("alias", "too long")), "alias", "too long"},
		{matchmaking.NoWallet, "", "no wallet is connected"},
		{matchmaking.BalanceTooLow, "", "the wallet holds too little to open a session (locked)"},
		{matchmaking.PeerError{Obstacle: matchmaking.PeerBusy}, "player", "this player is busy"},
		{
			&matchmaking.FundsError{Balance: 1000, BuyIn: 990, Overhead: 20}, "my_buy_in",
			"the wallet holds 1 000 mojos, too little for a buy-in of 990 mojos and 20 mojos set aside for fees (locked)",
		},
		{&matchmaking.BuyInError{BelowMinimumError: *newMinimumError(engine.TermBuyIn)}, "my_buy_in", "the buy-in" + suffix},
		{&matchmaking.BuyInError{BelowMinimumError: *newMinimumError(engine.TermBuyIn), Remote: true}, "their_buy_in", "the buy-in" + suffix},
		{newMinimumError(engine.TermStake), "stake", "the stake" + suffix},
		{newMinimumError(engine.TermUnit), "unit", "the betting unit" + suffix},
		{
			&engine.ReserveError{Balance: 5, Required: 9}, "",
			"defending this hand on chain could cost 9 mojos at present fees, and the session's fee reserve holds 5 mojos: " +
				"wait for fees to fall, or cash out and start a new session",
		},
		{&table.BalanceError{Cost: 9, Balance: 5}, "stake", "the hand costs 9 mojos, and you have only 5 mojos"},
		{&table.BalanceError{Cost: 9, Balance: 5, Remote: true}, "stake", "the hand costs 9 mojos, and your opponent has only 5 mojos"},
		{&table.BalanceError{Cost: 9, Balance: 5, LossLimited: true}, "stake", "your loss limit leaves only 5 mojos to play with"},
	} {
		require.Equal(t, &api.ActionError{Field: test.field, Cause: test.cause}, present.Presenter{BalanceProblem: "locked"}.DescribeError(test.err))
	}
}

func TestEveryObstacleHasADistinctText(t *testing.T) {
	var presenter present.Presenter
	require.Empty(t, presenter.DescribeObstacle(matchmaking.NoObstacle))
	texts := []string{""}
	for obstacle := matchmaking.NoObstacle + 1; obstacle <= matchmaking.PeerBusy; obstacle++ {
		text := presenter.DescribeObstacle(obstacle)
		require.NotContains(t, texts, text, "obstacle %d", uint8(obstacle))
		texts = append(texts, text)
	}
}
