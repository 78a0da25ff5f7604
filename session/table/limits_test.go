package table_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/games/calpoker"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
	"hotpotato/session/table"
)

var sessionTerms = api.SessionTerms{MyBuyIn: 1000, TheirBuyIn: 600, UnrollTimeout: 200}

func TestCheckHandEnforcesBalancesAndTimeouts(t *testing.T) {
	simulator := table.NewLimits(chia.Simulator, sessionTerms, 0, 250)
	mainnet := table.NewLimits(chia.Mainnet, sessionTerms, 96, 250)
	timeoutErr := api.RefuseField("timeout", "the timeout must be from 96 to 4608 blocks")
	for name, test := range map[string]struct {
		limits   table.Limits
		stake    chia.Mojos
		timeout  uint32
		expected error
	}{
		"no loss limit on a simulator": {simulator, 600, 3, nil},
		"above the remote balance":     {simulator, 601, 3, &table.BalanceError{Cost: 601, Balance: 600, Remote: true}},
		"above the local balance":      {simulator, 1001, 3, &table.BalanceError{Cost: 1001, Balance: 1000}},
		"at the loss limit":            {mainnet, 250, 96, nil},
		"above the loss limit":         {mainnet, 251, 96, &table.BalanceError{Cost: 251, Balance: 250, LossLimited: true}},
		"below the minimum timeout":    {mainnet, 250, 95, timeoutErr},
		"at the maximum timeout":       {mainnet, 250, 4608, nil},
		"above the maximum timeout":    {mainnet, 250, 4609, timeoutErr},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := test.limits.CheckHand(catalog.Standard(), api.HandTerms{Game: calpoker.Name, Stake: test.stake, Timeout: test.timeout})
			require.Equal(t, test.expected, err)
		})
	}
}

func TestCheckHandFillsInDefaults(t *testing.T) {
	limits := table.NewLimits(chia.Simulator, sessionTerms, 0, 0)
	terms, err := limits.CheckHand(catalog.Standard(), api.HandTerms{Game: "spacepoker", Stake: 100})
	require.NoError(t, err)
	require.Equal(t, api.HandTerms{Game: "spacepoker", Stake: 100, Unit: 10, Timeout: 200}, terms)
}

func TestCheckHandNamesTheInvalidField(t *testing.T) {
	for field, terms := range map[string]api.HandTerms{"game": {Game: "chess", Stake: 100}, "stake": {Game: calpoker.Name}} {
		_, err := table.NewLimits(chia.Simulator, sessionTerms, 0, 0).CheckHand(catalog.Standard(), terms)
		var refusal *api.ActionError
		require.ErrorAs(t, err, &refusal)
		require.Equal(t, field, refusal.Field)
	}
}

func TestFeesRuleOutAStakeThatCannotBeEnforced(t *testing.T) {
	limits := table.NewLimits(chia.Mainnet, sessionTerms, 0, 0)
	require.EqualValues(t, 600, limits.ComputeMaxStake(calpoker.Game{}))
	limits.Schedule = fees.NewSchedule(chia.Mainnet, 0)
	require.Zero(t, limits.ComputeMaxStake(calpoker.Game{}))
	_, err := limits.CheckHand(catalog.Standard(), api.HandTerms{Game: calpoker.Name, Stake: 600})
	var belowMinimum *engine.BelowMinimumError
	require.ErrorAs(t, err, &belowMinimum)
	require.Equal(t, engine.TermStake, belowMinimum.Term)
}
