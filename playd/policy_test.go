package main

import (
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"hotpotato/games/catalog"
	"hotpotato/internal/cli"
	"hotpotato/session/bot"
)

func TestPolicyFlagsIgnoreCaseAndSpaces(t *testing.T) {
	for _, test := range []struct {
		arguments []string
		expected  bot.Policy
	}{
		{nil, bot.Policy{}},
		{[]string{"--games", " CalPoker , space  POKER,"}, bot.Policy{Games: []string{"calpoker", "spacepoker"}}},
		{[]string{"--games", "krunk calpoker", "--games", "spacepoker"}, bot.Policy{Games: []string{"krunk", "calpoker", "spacepoker"}}},
		{
			[]string{"--min-stake", " 1 000 ", "--max-stake", "0.5 XCH", "--max-buy-in", "1Xch"},
			bot.Policy{MinStake: 1000, MaxStake: 5e11, MaxBuyIn: 1e12},
		},
		{
			[]string{"--games", "space-poker California_Poker", "--min-stake", "1_000", "--max-stake", "2,000 mojos", "--max-buy-in", "3,000", "--max-timeout", "1,000"},
			bot.Policy{Games: []string{"spacepoker", "calpoker"}, MinStake: 1000, MaxStake: 2000, MaxBuyIn: 3000, MaxTimeout: 1000},
		},
		{[]string{"--max-timeout", " 0300 Blocks "}, bot.Policy{MaxTimeout: 300}},
	} {
		var command botCommand
		_, err := kong.Must(&command, cli.Mappers(), kong.Vars{"games": joinGameNames()}).Parse(test.arguments)
		require.NoError(t, err, test.arguments)
		configured, err := command.buildBot()
		require.NoError(t, err, test.arguments)
		require.Equal(t, test.expected, configured.Policy, test.arguments)
	}
}

func FuzzPolicyFlagValues(f *testing.F) {
	for _, seed := range []string{"", "krunk, Space Poker", ",", "192 blocks", "0", "4294967299"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var list gameList
		if list.UnmarshalText(text) == nil {
			require.NotEmpty(t, list.names)
			for _, name := range list.names {
				require.Contains(t, catalog.Standard().Rules(), name)
			}
		}
		var blocks blockCount
		if blocks.UnmarshalText(text) == nil {
			require.True(t, blocks >= 3 && blocks <= 4608, blocks)
		}
	})
}

func TestAWaitingBotLogsWhyItDeclinesAHand(t *testing.T) {
	t.Parallel()
	hub := startHub(t)
	bob := startBot(t, hub, t.TempDir(), "--alias", "Bob", "--once", "--games", "Krunk")
	ann := startBot(t, hub, t.TempDir(), "--alias", "Ann", "--challenge", "Bob", "--buy-in", "5000", "--game", "calpoker", "--stake", "1000", "--hands", "1")
	require.Zero(t, ann.waitForReceipt(t).Hands)
	require.Zero(t, bob.waitForReceipt(t).Hands)
	require.Contains(t, bob.stderr.String(), `Declining a hand from "Ann": game "calpoker" is not one of krunk.`)
}
