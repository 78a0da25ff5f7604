package engine_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/protocol"
	"hotpotato/engine/referee"
	"hotpotato/engine/wire"
)

// setStoredProtocol returns p's records with another version name, or with none if name is empty.
func setStoredProtocol(t *testing.T, p *enginetest.Player, name string) map[string][]byte {
	const protocolKey = 4
	records := p.Records()
	var setup map[int]any
	require.NoError(t, cbor.Unmarshal(records["setup"], &setup))
	require.Equal(t, p.Protocol(), setup[protocolKey])
	if setup[protocolKey] = name; name == "" {
		delete(setup, protocolKey)
	}
	var err error
	records["setup"], err = cbor.Marshal(setup)
	require.NoError(t, err)
	return records
}

// requireWinOnChain has A make a move, unroll, and collect the pot from a peer that is offline.
func requireWinOnChain(t *testing.T, table *enginetest.Table, gameID uint64) {
	takeAction(t, table, table.A, gameID, "step")
	table.B.Stopped = true
	forceCloseChannel(table.A)
	table.Finish()
	require.EqualValues(t, stepsTerms.Stake, table.A.Profit())
}

func TestChannelKeepsItsVersionWhenTheProtocolIsRaised(t *testing.T) {
	t.Parallel()
	table := enginetest.New(t, enginetest.Options{Version: protocol.V1})
	table.Open()
	id := startHand(t, table, stepsTerms)

	table.A.RestoreFrom(setStoredProtocol(t, table.A, ""))
	table.B.Restart()
	table.ObserveChain()
	for _, p := range table.Players() {
		require.Equal(t, "hotpotato/1", p.Protocol())
	}
	requireWinOnChain(t, table, id)
}

func TestNewChannelUsesTheNewestVersion(t *testing.T) {
	t.Parallel()
	a := enginetest.New(t, enginetest.Options{}).A
	channel, err := engine.New(a.Config, a.Seed, nil, rand.Reader)
	require.NoError(t, err)
	require.Equal(t, "hotpotato/2", channel.Protocol())
}

func TestRestoreNamesAnUnknownVersion(t *testing.T) {
	t.Parallel()
	records := setStoredProtocol(t, enginetest.New(t, enginetest.Options{}).A, "hotpotato/99")
	_, err := engine.Restore(records, nil, rand.Reader)
	require.ErrorIs(t, err, protocol.ErrUnknownVersion)
	require.ErrorContains(t, err, "hotpotato/99")
}

// laterGame is in every version but the first.
type laterGame struct{ enginetest.Steps }

func (g laterGame) SelectRules(version *protocol.Version) (referee.Rules, bool) {
	return g.Steps, version != protocol.V1
}

func TestVersionSelectsTheGames(t *testing.T) {
	catalog := referee.Catalog{"later": laterGame{}}
	options := enginetest.Options{Catalogs: [2]referee.Catalog{catalog, catalog}}
	terms := referee.Terms{Game: "later", Stake: 100, Timeout: 15}
	oldTable := enginetest.New(t, enginetest.Options{Catalogs: options.Catalogs, Version: protocol.V1})
	oldTable.Open()
	oldTable.A.Restart()
	_, err := oldTable.A.Propose(terms)
	require.ErrorContains(t, err, `no game "later"`)

	newTable := enginetest.New(t, options)
	newTable.Open()
	startHand(t, newTable, terms)
	require.Len(t, newTable.B.Games(), 1)
}

// strictSteps is Steps for a peer that does not know proposals of several games.
type strictSteps struct{ enginetest.Steps }

func (s strictSteps) InitialStates(terms referee.Terms) ([]referee.InitialState, error) {
	if terms.Unit != 0 {
		return nil, fmt.Errorf("unit is %d, expected 0", terms.Unit)
	}
	return s.Steps.InitialStates(terms)
}

func TestUnsupportedProposalIsDeclined(t *testing.T) {
	t.Parallel()
	proposerCatalog := referee.Catalog{"snap": enginetest.Steps{}}
	for name, options := range map[string]enginetest.Options{
		"unknown game":  {Catalogs: [2]referee.Catalog{proposerCatalog}, Version: protocol.V1},
		"unknown terms": {Catalogs: [2]referee.Catalog{proposerCatalog, {"snap": strictSteps{}}}},
	} {
		t.Run(name, func(t *testing.T) {
			table := enginetest.New(t, options)
			table.Open()
			// The proposer numbers 1 game, and then 4. The receiver can count neither.
			for i, unit := range []chia.Mojos{100, 25} {
				_, err := table.A.Propose(referee.Terms{Game: "snap", Stake: 100, Unit: unit, Timeout: 15})
				require.NoError(t, err)
				table.A.Step()
				table.Deliver()
				proposal := table.A.EndedProposals[i].Proposal
				require.Equal(t, engine.ProposalEnded{Proposal: proposal, Reason: engine.Declined}, table.A.EndedProposals[i])
				proposal.Ours = false
				require.Equal(t, engine.ProposalEnded{Proposal: proposal, ByUs: true, Reason: engine.Unsupported}, table.B.EndedProposals[i])
			}
			table.B.Restart()
			table.ObserveChain()
			id := startHand(t, table, stepsTerms)
			require.EqualValues(t, 10, id)
			require.NoError(t, errors.Join(table.A.Violation, table.B.Violation))
			requireWinOnChain(t, table, id)
		})
	}
}

// otherSteps has the name of Steps in one player's catalog, and another validator.
type otherSteps struct{ enginetest.Steps }

func (otherSteps) Validator() *clvm.Node { return clvm.Curry(enginetest.Steps{}.Validator()) }

func TestOnlySharedGamesAreOffered(t *testing.T) {
	t.Parallel()
	table := enginetest.New(t, enginetest.Options{Catalogs: [2]referee.Catalog{
		{"snap": enginetest.Steps{}, "rummy": enginetest.Steps{}}, {"snap": otherSteps{}},
	}})
	table.Open()
	table.A.Restart()
	table.ObserveChain()
	require.True(t, table.A.HasGame("steps"))
	for _, name := range []string{"snap", "rummy"} {
		require.False(t, table.A.HasGame(name) || table.B.HasGame(name), name)
		_, err := table.A.Propose(referee.Terms{Game: name, Stake: 100, Timeout: 15})
		require.ErrorContains(t, err, "no game")
	}

	// A peer that proposes one all the same is declined.
	d := getDisclosure(t, table.A)
	d.State.Sequence++
	propose := wire.Action{Type: wire.Propose, Terms: &referee.Terms{Game: "snap", Stake: 100, Timeout: 15}}
	batch := wire.Batch{Actions: []wire.Action{propose}, Signature: d.Keys.State.Sign(d.State.Digest(d.Puzzle.ID))}
	require.NoError(t, table.B.Receive(wire.Message{Batch: &batch}.Encode()))
	table.B.Step()
	require.Equal(t, engine.Unsupported, table.B.EndedProposals[0].Reason)
}

func TestTheChannelIDSurvivesAChangeOfCatalog(t *testing.T) {
	t.Parallel()
	table := enginetest.New(t, enginetest.Options{})
	table.Open()
	upgraded, err := engine.Restore(table.A.Records(), referee.Catalog{"snap": enginetest.Steps{}}, rand.Reader)
	require.NoError(t, err)
	require.Equal(t, table.A.Status().ChannelCoin, upgraded.Status().ChannelCoin)
	require.False(t, upgraded.HasGame("snap"))
}

func TestAFeatureIsSharedOnlyIfBothHellosListIt(t *testing.T) {
	t.Parallel()
	version := *protocol.V2
	table := enginetest.New(t, enginetest.Options{})
	var channels [2]*engine.Channel
	var hellos [2][]byte
	for side, features := range [][]string{{"a", "b"}, {"b", "c"}} {
		p := table.Players()[side]
		version.Features = features
		channel, err := engine.NewOfVersion(&version, p.Config, p.Seed, nil, rand.Reader)
		require.NoError(t, err)
		channel.Flush()
		channels[side], hellos[side] = channel, channel.TakeReady().Output.Messages[0]
	}
	require.NoError(t, channels[0].Receive(hellos[1]))
	require.Equal(t, []bool{false, true, false}, []bool{channels[0].HasFeature("a"), channels[0].HasFeature("b"), channels[0].HasFeature("c")})
}

func TestV2MeetsItsOnChainTargets(t *testing.T) {
	t.Parallel()
	require.InDelta(t, 64e6, enginetest.MeasureCleanSession(t, protocol.V2), 4e6, "the target is at most 68 million")
	require.LessOrEqual(t, enginetest.MeasureBlocksToLeave(t, protocol.V2), uint32(10))
}
