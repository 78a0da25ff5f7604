package games

import (
	"cmp"
	"strconv"
	"strings"

	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
)

// A Side is a player relative to the local one.
type Side string

// Nobody is the side of a tie, a finished hand, or an event that is neither player's.
const (
	Nobody Side = ""
	Us     Side = "us"
	Them   Side = "them"
)

// A Table is all that a screen or a bot is shown of one hand.
type Table struct {
	Game  string     `json:"game"`
	Stake chia.Mojos `json:"stake,string"`
	// Turn is who owes the next move, automatic moves included. Us, if both do.
	Turn Side `json:"turn"`
	Scene
	// Outcome is nil until every game of the hand is paid out.
	Outcome *Outcome `json:"outcome,omitempty"`
}

// A Scene is the part of a table that the game draws.
type Scene struct {
	// ActionRequired says that the hand needs a decision from this player, which may be before their turn.
	ActionRequired bool `json:"asked"`
	// Actions are those allowed now. Some may be taken in advance, without being asked.
	Actions []AvailableAction `json:"actions"`
	// Step changes when the actions change meaning, and only then: an action drawn for another
	// step is stale.
	Step int        `json:"step"`
	Pot  chia.Mojos `json:"pot,string"`
	// Status says in a line what the hand is waiting for. It never gives the result away.
	Status string  `json:"status"`
	Log    []Event `json:"log"`
	// View has the game's own type, such as calpoker.View.
	View any `json:"view"`
}

// An AvailableAction is an action that the player may take.
type AvailableAction struct {
	Name string `json:"name"`
	// Value describes the value that the action needs, if any.
	Value string `json:"value,omitempty"`
	// Game is the index, within the hand, of the game that the action belongs to.
	Game int `json:"game"`
}

// An Outcome is how a hand ended for us.
type Outcome struct {
	// Headline goes before the amount: "You win".
	Headline string `json:"headline"`
	// Net is the change in our balance.
	Net    int64  `json:"net,string"`
	Reason string `json:"reason"`
	// Badge names an ending that was not the play's own, such as "Timed out".
	Badge string `json:"badge,omitempty"`
}

// BuildTable returns the table for a hand, which has at least one game.
func BuildTable(game Game, hand []PlayerGame) Table {
	terms := hand[0].Hand.Terms
	table := Table{Game: terms.Game, Stake: terms.Stake, Scene: game.BuildView(hand)}
	for _, play := range hand {
		switch {
		case play.Result != nil:
		case play.Hand.IsOurTurn():
			table.Turn = Us
		case table.Turn == Nobody:
			table.Turn = Them
		}
	}
	if table.Turn == Nobody {
		table.Outcome = computeOutcome(game, hand)
	}
	return table
}

// abnormalEndings describes the endings that a game's own rules do not. An overruling one is
// reported even if the last move was made; the others are then only how the money was collected.
var abnormalEndings = map[referee.Ending]struct {
	badge, reason string
	overrules     bool
}{
	referee.Accepted:          {"Forfeit", "The game was given up before its end.", false},
	referee.SettledCleanly:    {"Forfeit", "The game was given up on chain before its end.", false},
	referee.Forfeited:         {"Forfeit", "You gave the game up on chain.", false},
	referee.OpponentTimedOut:  {"Timed out", "Your opponent ran out of time.", false},
	referee.TimedOut:          {"Timed out", "You ran out of time.", false},
	referee.MoveFailed:        {"Timed out", "Your move did not reach the chain in time.", true},
	referee.SlashedOpponent:   {"Slashed", "Your opponent broke the rules, so you took the whole pot.", true},
	referee.OpponentSlashedUs: {"Slashed", "Your move broke the rules, so your opponent took the whole pot.", true},
	referee.OpponentCheated:   {"Cheated", "Your opponent broke the rules, and time ran out to prove it.", true},
	referee.Cancelled:         {"Cancelled", "The game never reached the chain, so the stakes went back.", true},
}

// DescribeOutcome says in a sentence how one game, which has been paid out, ended.
func DescribeOutcome(game Game, play PlayerGame) string {
	_, reason := describeEnding(game, play)
	return reason
}

func describeEnding(game Game, play PlayerGame) (badge, reason string) {
	reason = game.OutcomeReason(play)
	if badge = DescribeEnding(play.Result.Ending, reason != ""); badge != "" {
		reason = abnormalEndings[play.Result.Ending].reason
	}
	return badge, reason
}

// DescribeEnding names the ending of one game, or is empty if the game's own rules decided it.
func DescribeEnding(ending referee.Ending, playedOut bool) string {
	if cut := abnormalEndings[ending]; cut.overrules || !playedOut {
		return cut.badge
	}
	return ""
}

func computeOutcome(game Game, hand []PlayerGame) *Outcome {
	var o Outcome
	var reasons []string
	for _, play := range hand {
		o.Net += play.Result.Net()
		badge, reason := describeEnding(game, play)
		o.Badge = cmp.Or(badge, o.Badge)
		if len(reasons) == 0 || reasons[len(reasons)-1] != reason {
			reasons = append(reasons, reason)
		}
	}
	o.Reason = strings.Join(reasons, " ")
	switch {
	case o.Net > 0:
		o.Headline = "You win"
	case o.Net < 0:
		o.Headline = "You lose"
	default:
		o.Headline = "You break even"
	}
	return &o
}

// BuildHistoryLine is the line that history prints for one game, which has been paid out.
func BuildHistoryLine(game Game, play PlayerGame) map[string]any {
	line := game.HistoryFields(play)
	line["game"] = play.Hand.Terms.Game
	line["stake"] = strconv.FormatUint(uint64(play.Hand.Terms.Stake), 10)
	line["net"] = strconv.FormatInt(play.Result.Net(), 10)
	line["end"] = play.Result.Ending
	if version := play.Hand.Version; version != referee.V1 {
		line["rules_version"] = int(version)
	}
	if events := game.Events(play); len(events) > 0 {
		line["events"] = events
	}
	return line
}
