package krunk

import (
	"fmt"
	"strconv"

	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games"
)

// A View is the table as one player sees it.
type View struct {
	// Mine has our guesses at their word, and Theirs their guesses at ours.
	Mine   Board `json:"mine"`
	Theirs Board `json:"theirs"`
	// Prizes is what finding a word pays on each row.
	Prizes [MaxGuesses]Prize `json:"prizes"`
	// MayPick and MayGuess say which actions are open.
	MayPick  bool `json:"may_pick"`
	MayGuess bool `json:"may_guess"`
	// Version selects the word lists.
	Version referee.Version `json:"rules_version,omitempty"`
}

// A Prize is what one row pays.
type Prize struct {
	Amount chia.Mojos `json:"amount,string"`
}

// BuildView implements games.Game.
func (Game) BuildView(plays []games.PlayerGame) games.Scene {
	picking := findSeat(plays, picker)
	guessing, stake := 1-picking, plays[0].Hand.Terms.Stake
	view := View{Mine: buildBoardWithResult(plays[guessing]), Theirs: buildBoardWithResult(plays[picking]), Version: plays[0].Hand.Version}
	for row, amount := range computePrizes(stake) {
		view.Prizes[row].Amount = amount
	}
	view.MayPick = !view.Theirs.Picked && view.Theirs.ResultLabel == ""
	view.MayGuess = view.Mine.countGuesses() < MaxGuesses && !view.Mine.Revealed && view.Mine.ResultLabel == ""
	guessDue := view.MayGuess && plays[guessing].Hand.IsOurTurn() && len(view.Mine.Queue) == 0

	// Only the player's own actions move the step on, so a guess typed ahead is never stale.
	scene := games.Scene{
		ActionRequired: view.MayPick || guessDue, Step: view.Mine.countGuesses(), Pot: 2 * stake,
		Status: view.describeStatus(guessDue), View: view,
		Log: listHandEvents(view),
	}
	if view.MayPick {
		scene.Actions = append(scene.Actions, games.AvailableAction{Name: pickAction, Value: "a five-letter word", Game: picking})
	} else {
		scene.Step += MaxGuesses + 1
	}
	if view.MayGuess {
		scene.Actions = append(scene.Actions, games.AvailableAction{Name: guessAction, Value: "one or more five-letter words", Game: guessing})
	}
	return scene
}

func buildBoardWithResult(play games.PlayerGame) Board {
	b := buildBoard(play.Hand)
	if play.Result == nil {
		return b
	}
	b.Queue, b.Net = nil, play.Result.Net()
	switch badge := games.DescribeEnding(play.Result.Ending, b.Revealed); {
	case badge != "":
		b.ResultLabel = badge
	case b.isSolved():
		b.ResultLabel = "Found in " + strconv.Itoa(len(b.Rows))
	default:
		b.ResultLabel = "Not found"
	}
	return b
}

func (v View) describeStatus(guessDue bool) string {
	mineOver, theirsOver := v.Mine.Revealed || v.Mine.ResultLabel != "", v.Theirs.Revealed || v.Theirs.ResultLabel != ""
	switch {
	case v.MayPick:
		return "Pick your secret word"
	case guessDue:
		return fmt.Sprintf("Guess %d of %d", len(v.Mine.Rows)+1, MaxGuesses)
	case mineOver && theirsOver:
		return "Both games are over"
	case mineOver:
		return "Waiting for your opponent to finish"
	}
	status := "Waiting for the clue"
	if !v.Mine.Picked {
		status = "Waiting for their word"
	}
	if queued := len(v.Mine.Queue); queued > 0 {
		status += ", " + strconv.Itoa(queued) + " queued"
	}
	return status
}

// OutcomeReason implements games.Game.
func (Game) OutcomeReason(play games.PlayerGame) string {
	b, who := buildBoard(play.Hand), "You"
	if play.Hand.Seat == picker {
		who = "They"
	}
	switch {
	case !b.Revealed:
		return ""
	case b.isSolved():
		return fmt.Sprintf("%s found %s on guess %d.", who, b.Secret, len(b.Rows))
	default:
		return fmt.Sprintf("%s did not find %s.", who, b.Secret)
	}
}

// HistoryFields implements games.Game. The secret is null if this player never learnt it.
func (Game) HistoryFields(play games.PlayerGame) map[string]any {
	b := buildBoard(play.Hand)
	fields := map[string]any{"role": "guesser", "secret": nil, "guesses": b.Rows}
	if play.Hand.Seat == picker {
		fields["role"] = "picker"
	}
	if b.Secret != "" {
		fields["secret"] = b.Secret
	}
	return fields
}
