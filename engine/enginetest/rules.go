package enginetest

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/games/oracle"
)

// Decide has a bot act in the hand with this id, and reports whether the hand asked for that.
func (p *Player) Decide(group uint64, strategy games.Strategy, random *rand.Rand) bool {
	hand := p.listGamesOfProposal(group)
	if hand[0].Hand.Terms.Game == "steps" {
		return p.decideSteps(hand, random)
	}
	game, err := catalog.Standard().Find(hand[0].Hand.Terms.Game)
	require.NoError(p.table.t, err)
	plays := make([]games.PlayerGame, len(hand))
	for i, member := range hand {
		plays[i] = games.PlayerGame{Hand: member.Hand, Result: member.Result}
	}
	table := games.BuildTable(game, plays)
	if !table.ActionRequired {
		return false
	}
	action := game.ChooseBotAction(strategy, table, random)
	require.NoError(p.table.t, p.ApplyGameAction(hand[game.RouteAction(plays, action)].ID, action))
	return true
}

func (p *Player) decideSteps(hand []engine.Game, random *rand.Rand) bool {
	for _, game := range hand {
		if game.Result == nil && game.Hand.IsOurTurn() && len(game.Hand.Choice) == 0 && len(game.Hand.Moves) < StepsMoves {
			actions := StepsActions(game.Hand)
			if random.IntN(8) > 0 {
				actions = actions[:len(actions)-1] // mostly, do not fold
			}
			require.NoError(p.table.t, p.ApplyGameAction(game.ID, referee.Action{Name: pickRandom(random, actions...)}))
			return true
		}
	}
	return false
}

// listGamesOfProposal lists a proposal's games in order, ended or live.
func (p *Player) listGamesOfProposal(group uint64) []engine.Game {
	all := maps.Clone(p.EndedGames)
	for _, game := range p.Games() {
		all[game.ID] = game
	}
	var hand []engine.Game
	for _, id := range slices.Sorted(maps.Keys(all)) {
		if all[id].Group == group {
			hand = append(hand, all[id])
		}
	}
	return hand
}

// CheckPaidByTheRules checks an honest player who was never late against an evaluator that shares
// no code with the games.
func (p *Player) CheckPaidByTheRules() {
	t := p.table.t
	require.NotEqual(t, engine.ResolvedStale, p.Status().Phase, p.Name)
	require.Zero(t, p.Status().Loss, p.Name)
	for id, ended := range p.EndedGames {
		result := *ended.Result
		switch result.Ending {
		case referee.Cancelled:
			require.Zero(t, result.Net())
		case referee.SlashedOpponent:
			require.Equal(t, p.pot(ended), result.Share)
		case referee.OpponentTimedOut:
			p.checkPaidDeclaredShare(ended)
		case referee.Accepted, referee.SettledCleanly, referee.Forfeited:
			p.checkPlayedOut(ended)
		default:
			require.Failf(t, "an honest player lost on chain", "%s's game %d ended %s", p.Name, id, result.Ending)
		}
	}
}

func (p *Player) pot(game engine.Game) chia.Mojos {
	starts, err := p.catalog[game.Hand.Terms.Game].InitialStates(game.Hand.Terms)
	require.NoError(p.table.t, err)
	stakes := starts[(game.ID-game.Group)/2].Stakes
	return stakes[referee.A] + stakes[referee.B]
}

// checkPaidDeclaredShare checks a game that the opponent left on their turn.
func (p *Player) checkPaidDeclaredShare(ended engine.Game) {
	var theirs chia.Mojos
	switch hand := ended.Hand; {
	case hand.IsOurTurn():
	case len(hand.Moves) > 0:
		theirs = hand.Moves[len(hand.Moves)-1].Share
	case hand.Version != referee.V1 && hand.Terms.Unit != 0: // only the ante is lost
		theirs = hand.Terms.Stake - hand.Terms.Unit
	}
	require.Equal(p.table.t, p.pot(ended)-theirs, ended.Result.Share)
}

func (p *Player) checkPlayedOut(ended engine.Game) {
	hand := ended.Hand
	rules := p.catalog[hand.Terms.Game]
	switch isOnChain := ended.Result.Ending != referee.Accepted; {
	case !isOnChain || rules.CountForcedMoves(hand)+rules.CountForcedMoves(asOpponent(hand)) == 0:
	case !hand.IsOurTurn() && p.peer.Tamper != nil: // a cheater may give up at any point
		p.checkPaidDeclaredShare(ended)
		return
	case hand.IsOurTurn() && rules.NextMove(hand).Move != nil:
		// A last move is left out if it would change nothing, so the hand is judged with that move.
		hand.Moves = append(slices.Clip(hand.Moves), *rules.NextMove(hand).Move)
	}
	if hand.Terms.Game == "steps" {
		// Whoever is to move has folded or been beaten, unless the last move gave the game away.
		won := !hand.IsOurTurn()
		if len(hand.Moves) == StepsMoves && string(hand.Moves[StepsMoves-1].Data) == "lose" {
			won = !won
		}
		require.Equal(p.table.t, map[bool]chia.Mojos{true: p.pot(ended)}[won], ended.Result.Share)
		return
	}
	game, err := catalog.Standard().Find(hand.Terms.Game)
	require.NoError(p.table.t, err)
	line, err := json.Marshal(games.BuildHistoryLine(game, games.PlayerGame{Hand: hand, Result: ended.Result}))
	require.NoError(p.table.t, err)
	require.NoError(p.table.t, oracle.Check(line))
}

func asOpponent(hand referee.GameState) referee.GameState {
	hand.Seat = 1 - hand.Seat
	return hand
}

// PlayHand has A propose a hand and B accept it, and both play for as long as they can off chain.
func (t *Table) PlayHand(game games.Game, stake chia.Mojos, strategy games.Strategy, random *rand.Rand) {
	terms := game.DefaultTerms(stake)
	terms.Timeout = t.A.Config.Terms.UnrollTimeout
	terms.ProposerFirst = game.Info().Alternates && len(t.A.EndedGames)%2 == 0
	id, err := t.A.Propose(terms)
	if err != nil {
		return // the channel is being left
	}
	t.A.Step()
	t.Deliver()
	_ = t.B.Accept(id) // likewise
	t.B.Step()
	t.PlayUntilIdle(strategy, random)
}

// PlayUntilIdle has both players act, and delivers what they send, until nothing more is asked of them.
func (t *Table) PlayUntilIdle(strategy games.Strategy, random *rand.Rand) {
	for busy := true; busy; {
		t.Deliver()
		busy = t.A.DecideAll(strategy, random)
		busy = t.B.DecideAll(strategy, random) || busy
	}
}

// DecideAll acts once for each live game, and reports whether any asked for that.
func (p *Player) DecideAll(strategy games.Strategy, random *rand.Rand) (acted bool) {
	for _, game := range p.Games() {
		acted = p.Decide(game.Group, strategy, random) || acted
		p.Step()
	}
	return acted
}
