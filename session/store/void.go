package store

import (
	"database/sql"
	"errors"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"hotpotato/engine"
	"hotpotato/engine/referee"
)

// effectiveResult is the result that the history reports: cancelled, with net 0, if g is void.
func (g Game) effectiveResult() referee.Result {
	if g.Void {
		return referee.Result{Ending: referee.Cancelled, Paid: g.Result.Paid, Share: g.Result.Paid}
	}
	return g.Result
}

// updateVoidGames voids a session's games when its record changes to phase Failed, which means that
// its channel does not exist, and reinstates them when it changes back. Call it before putSession.
func (w *dbWriter) updateVoidGames(session Session) error {
	wasFailed, isFailed := false, session.Receipt.End == engine.Failed
	err := w.query("SELECT iif(json_valid(CAST(body AS TEXT)), CAST(body AS TEXT) ->> '$.receipt.end', '') IS ? FROM sessions WHERE id = ?",
		func(rows *sql.Rows) error { return rows.Scan(&wasFailed) }, string(engine.Failed), session.ID)
	if err != nil || wasFailed == isFailed {
		return err
	}
	var games []Game
	err = w.query("SELECT id, words, body FROM games WHERE session = (SELECT seq FROM sessions WHERE id = ?)", func(rows *sql.Rows) error {
		game := Game{Session: session.ID}
		var id int64
		var words string
		var body []byte
		if err := rows.Scan(&id, &words, &body); err != nil {
			return err
		}
		if err := cbor.Unmarshal(body, &game); err != nil {
			return errors.Join(ErrDamaged, err)
		}
		game.ID, game.Summary, game.Void = uint64(id), extractSummary(words), isFailed
		games = append(games, game)
		return nil
	}, session.ID)
	if err != nil {
		return err
	}
	return w.putGames(games)
}

// extractSummary drops the game's name, outcome and ending from the words that Game.encodeRow wrote.
func extractSummary(words string) string {
	parts := strings.SplitN(words, " ", 4)
	return parts[len(parts)-1]
}
