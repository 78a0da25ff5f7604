package spacepoker

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/app/table"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/games/gametest"
	"hotpotato/games/spacepoker"
	"hotpotato/session/api"
)

func TestTheBoardIsDealtAndTheCardsTurnedBeforeThePotMoves(t *testing.T) {
	game := spacepoker.Game{}
	ended := gametest.Play(t, game, game.DefaultTerms(100), games.Fixed, games.Fixed, 1).Table(gametest.Proposer)
	for _, dealt := range []float32{0, 2, 5.5, 7} {
		s := &screen{scene: table.Scene{Hand: api.Hand{Table: ended}}, view: ended.View.(spacepoker.View), dealt: dealt}
		require.Equal(t, animationFrame{dealt: dealt}, s.frame())
		for step := range 201 {
			s.scene.Reveal = float32(step) / 200
			f := s.frame()
			require.True(t, f.turned == 0 || f.dealt == 7, "%+v", f)
			require.True(t, f.paid == 0 || f.turned == 1, "%+v", f)
		}
		require.Equal(t, animationFrame{7, 1, 1}, s.frame())
	}
}

func TestParseAmountAcceptsEachUnit(t *testing.T) {
	for _, c := range []struct {
		measure displayUnit
		text    string
		want    chia.Mojos
	}{
		{inUnits, " 3 ", 1500}, {inUnits, "1 000 Mojos", 1000}, {inUnits, "0.5xch", 5e11},
		{inMojos, "1 500", 1500}, {inMojos, "2 Units", 1000}, {inXCH, "1unit", 500}, {inXCH, ".25", 25e10},
	} {
		amount, err := (&unitSwitch{selected: c.measure, unit: 500}).parseAmount(c.text)
		require.NoError(t, err, c.text)
		require.Equal(t, c.want, amount, c.text)
	}
	_, err := (&unitSwitch{selected: inUnits, unit: 500}).parseAmount("1.5")
	require.ErrorContains(t, err, "whole number of units")
}

// FuzzAmounts checks that whatever whole number of units is read can be shown and typed back.
func FuzzAmounts(f *testing.F) {
	for i, text := range []string{"0.001", "1 500", "18446744073709551615", "3 units", "-1"} {
		f.Add(uint(i), text)
	}
	f.Fuzz(func(t *testing.T, which uint, text string) {
		m := &unitSwitch{selected: displayUnit(which % uint(len(displayUnitNames))), unit: 500}
		if amount, err := m.parseAmount(text); err == nil && amount%m.unit == 0 {
			again, err := m.parseAmount(m.formatAmount(amount))
			require.NoError(t, err)
			require.Equal(t, amount, again)
		}
	})
}
