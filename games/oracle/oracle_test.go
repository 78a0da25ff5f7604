package oracle_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/games/oracle"
)

func TestHandsAreInOrder(t *testing.T) {
	worstFirst := []string{
		"7s 5h 4d 3c 2s", "As Kh 4d 3c 2s", "As Kh Qd Jc 9s",
		"2s 2h 5d 4c 3s", "2s 2h Ad 4c 3s", "3s 3h 5d 4c 2s",
		"3s 3h 2d 2c As", "Ks Kh Qd Qc Js", "As Ah 2d 2c 3s",
		"2s 2h 2d Ac Ks", "3s 3h 3d 4c 2s",
		"As 2h 3d 4c 5s", "2s 3h 4d 5c 6s", "Ts Jh Qd Kc As",
		"7s 5s 4s 3s 2s", "As Ks Qs Js 9s",
		"2s 2h 2d Ac As", "3s 3h 3d 2c 2s",
		"2s 2h 2d 2c As", "3s 3h 3d 3c 2s",
		"Ad 2d 3d 4d 5d", "Tc Jc Qc Kc Ac",
	}
	for i, a := range worstFirst {
		for j, b := range worstFirst {
			require.Equal(t, cmp.Compare(i, j), oracle.ComparePoker(strings.Fields(a), strings.Fields(b)), "%s against %s", a, b)
		}
	}
}

func TestCheckRefusesAWrongPayout(t *testing.T) {
	const line = `{"game":"calpoker","stake":"5","net":"%d",
		"mine":["2s","2h","2d","7c","9s","Jh","Kd","3c"],"theirs":["As","Ah","Ks","Kh","4d","6c","8s","Th"]}`
	require.NoError(t, oracle.Check(fmt.Appendf(nil, line, 5)))
	require.ErrorContains(t, oracle.Check(fmt.Appendf(nil, line, -5)), "should be 5")
	require.ErrorContains(t, oracle.Check([]byte(`{"game":"calpoker","mine":null}`)), "eight different cards")
	require.ErrorContains(t, oracle.Check([]byte(`{"game":"snap"}`)), "snap")
}

func TestCheckRefusesAWrongSpacePokerPayout(t *testing.T) {
	const line = `{"game":"spacepoker","stake":"50","matched":"20","net":"%d","folded":%s,"board":["2","7","9","J","4"],
		"mine":["2","3"],"my_boost":true,"theirs":%s,"their_boost":false}`
	require.NoError(t, oracle.Check(fmt.Appendf(nil, line, 20, "null", `["A","A"]`)))
	require.NoError(t, oracle.Check(fmt.Appendf(nil, line, -20, `"me"`, "null")))
	require.ErrorContains(t, oracle.Check(fmt.Appendf(nil, line, -20, `"me"`, `["A","A"]`)), "should be 20")
	require.ErrorContains(t, oracle.Check(fmt.Appendf(nil, line, 20, "null", `["7","9"]`)), "should be -20")
	require.ErrorContains(t, oracle.Check(fmt.Appendf(nil, line, 20, "null", "null")), "neither a fold")
}

func TestSpacePokerVersion2CapsRaisesAndTimeouts(t *testing.T) {
	const raised = `{"game":"spacepoker","rules_version":%d,"stake":"50","ante":"2","matched":"20","net":"-20","folded":"me","events":[
		{"kind":"bet","round":"preflop","amount":"10"},{"kind":"bet","round":"flop","amount":"2"},
		{"kind":"raise","round":"flop","amount":"4"},{"kind":"raise","round":"flop","amount":"6"},
		{"kind":"raise","round":"flop","amount":"8"},{"kind":"raise","round":"flop","amount":"%d"}]}`
	require.NoError(t, oracle.Check(fmt.Appendf(nil, raised, 1, 10)))
	require.NoError(t, oracle.Check(fmt.Appendf(nil, raised, 2, 38)))
	require.ErrorContains(t, oracle.Check(fmt.Appendf(nil, raised, 2, 10)), "not all-in")

	const timedOut = `{"game":"spacepoker","rules_version":2,"stake":"50","ante":"2","matched":"2","net":"%d","end":"timed_out_waiting_for_our_move"}`
	require.NoError(t, oracle.Check(fmt.Appendf(nil, timedOut, -2)))
	require.ErrorContains(t, oracle.Check(fmt.Appendf(nil, timedOut, -50)), "should be -2")
}

func TestKrunkPayoutFollowsCluesAndRow(t *testing.T) {
	const line = `{"game":"krunk","stake":"200","net":"%d","role":"%s","secret":"ABBEY","guesses":[
		{"word":"BOBBY","clue":"%s"},{"word":"KEBAB","clue":"01211"}%s]}`
	const third = `,{"word":"ABBEY","clue":"22222"}`
	require.NoError(t, oracle.Check(fmt.Appendf(nil, line, 40, "guesser", "10202", third)))
	require.ErrorContains(t, oracle.Check(fmt.Appendf(nil, line, 40, "picker", "10202", third)), "should be -40")
	require.ErrorContains(t, oracle.Check(fmt.Appendf(nil, line, 40, "guesser", "10212", third)), "wrong clue")
	require.ErrorContains(t, oracle.Check(fmt.Appendf(nil, line, 40, "guesser", "10202", third+third)), "went on")
	require.ErrorContains(t, oracle.Check(fmt.Appendf(nil, line, 0, "guesser", "10202", "")), "guesses left")
}
