// Package gametest plays a game between two bots, and holds the suite that every game must pass.
package gametest

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
	"hotpotato/games"
)

// The players of a match.
const (
	Proposer = iota
	Accepter
)

// A Match is one hand, played to its end.
type Match struct {
	// Plays is the hand as each player knows it.
	Plays [2][]games.PlayerGame
	Turns []Turn

	game       games.Game
	strategies [2]games.Strategy
	random     *rand.Rand
	positions  []referee.Position
	stakes     [][2]chia.Mojos
}

// A Turn is one move, and all that led to it.
type Turn struct {
	Before referee.Position
	// Mover and Waiter are what each knew before the move.
	Mover, Waiter referee.GameState
	Move          referee.Move
	// Index is that of the move's game, and WaiterPlays is the waiter's whole hand before the move.
	Index       int
	WaiterPlays []games.PlayerGame
}

// seatKeys holds each seat's spend key.
var seatKeys = [2]chia.SecretKey{chia.NewSecretKey([32]byte{'A'}), chia.NewSecretKey([32]byte{'B'})}

var seats = [2]puzzles.Player{
	{SpendKey: seatKeys[referee.A].Public(), Payout: chia.Hash{'A'}},
	{SpendKey: seatKeys[referee.B].Public(), Payout: chia.Hash{'B'}},
}

// Play plays one hand as two engines would: each runs the validator on every move, and draws its
// table after every change. The seed fixes the secrets and the bots' choices.
func Play(t testing.TB, game games.Game, terms referee.Terms, proposer, accepter games.Strategy, seed uint64) *Match {
	m := newMatch(t, game, terms, [2]games.Strategy{proposer, accepter}, seed)
	require.NoError(t, m.playToEnd(t))
	require.NotNil(t, m.Table(Proposer).Outcome, "the hand is stuck")
	return m
}

// channelID is that of every match.
var channelID = chia.Hash{'C'}

func newMatch(t testing.TB, game games.Game, terms referee.Terms, strategies [2]games.Strategy, seed uint64) *Match {
	m := &Match{game: game, strategies: strategies, random: rand.New(rand.NewPCG(seed, 0))}
	starts, err := game.InitialStates(terms)
	require.NoError(t, err)
	for id, start := range starts {
		coin := puzzles.Referee{
			ID: uint64(id), Timeout: 15, Validator: game.Validator(), Mover: seats[referee.A], Waiter: seats[referee.B],
		}
		scope := start.Version.DeriveScope(channelID, coin.ID)
		m.positions = append(m.positions, referee.NewInitialPosition(coin, start.WithScope(scope)))
		m.stakes = append(m.stakes, start.Stakes)
		for player, seat := range [2]referee.Seat{start.Proposer, 1 - start.Proposer} {
			hand := referee.GameState{
				Terms: terms, Version: start.Version, Scope: scope, Seat: seat,
				Secret: referee.Secret{Seed: m.randomBytes(), Salt: m.randomBytes()},
			}
			m.Plays[player] = append(m.Plays[player], games.PlayerGame{Hand: hand})
		}
	}
	return m
}

// playToEnd plays until neither player can act, or returns the error of an illegal move, which is then
// the last of Turns.
func (m *Match) playToEnd(t testing.TB) error {
	for idle, player := 0, Proposer; idle < 2; player = 1 - player {
		progress := m.applyBotAction(t, player)
		for index := range m.positions {
			advanced, err := m.advance(t, player, index)
			if err != nil {
				return err
			}
			progress = progress || advanced
		}
		if idle++; progress {
			idle = 0
		}
	}
	return nil
}

// Table is what a player sees now.
func (m *Match) Table(player int) games.Table { return games.BuildTable(m.game, m.Plays[player]) }

func (m *Match) randomBytes() (secret [16]byte) {
	binary.BigEndian.PutUint64(secret[:], m.random.Uint64())
	binary.BigEndian.PutUint64(secret[8:], m.random.Uint64())
	return secret
}

// applyBotAction lets the player's bot act, if the table asks it to.
func (m *Match) applyBotAction(t testing.TB, player int) bool {
	table := m.Table(player)
	if !table.ActionRequired {
		return false
	}
	action := m.game.ChooseBotAction(m.strategies[player], table, m.random)
	hand := &m.Plays[player][m.game.RouteAction(m.Plays[player], action)].Hand
	var err error
	hand.Choice, err = m.game.ApplyAction(*hand, action)
	require.NoError(t, err)
	return true
}

// advance carries out the player's decision in one game, if there is one.
func (m *Match) advance(t testing.TB, player, index int) (advanced bool, err error) {
	if play := m.Plays[player][index]; play.Result != nil || !play.Hand.IsOurTurn() {
		return false, nil
	}
	ours, theirs := &m.Plays[player][index].Hand, &m.Plays[1-player][index].Hand
	position := m.positions[index]
	decision := referee.Decision{Settle: true, Choice: ours.Choice}
	if !position.IsFinal() {
		decision = m.game.NextMove(*ours)
	}
	switch {
	case decision.Settle:
		m.settleGame(player, index, position.Coin.Last.Share)
		m.settleGame(1-player, index, position.Coin.Amount-position.Coin.Last.Share)
	case decision.Move != nil:
		move := *decision.Move
		m.Turns = append(m.Turns, Turn{position, *ours, *theirs, move, index, slices.Clone(m.Plays[1-player])})
		if _, err = position.ApplyMove(move); err != nil {
			return false, err
		}
		ours.Moves = append(slices.Clip(ours.Moves), move)
		m.positions[index], *theirs, err = position.VerifyRemoteMove(m.game, *theirs, move)
		require.NoError(t, err)
		if m.positions[index].IsFinal() {
			break
		}
		if reply := m.game.NextMove(*theirs); reply.Move == nil && !reply.Settle {
			ours.Reveal = m.game.EarlyReveal(*theirs)
			if ours.Reveal != nil && !m.game.VerifyReveal(*ours, ours.Reveal) {
				require.NotEqual(t, ours.Scope, theirs.Scope, "an honest reveal is refused")
				ours.Reveal = nil
			}
		}
	default:
		return false, nil
	}
	ours.Choice = decision.Choice
	return true, nil
}

func (m *Match) settleGame(player, index int, share chia.Mojos) {
	play := &m.Plays[player][index]
	play.Result = &referee.Result{Ending: referee.Accepted, Paid: m.stakes[index][play.Hand.Seat], Share: share}
}
