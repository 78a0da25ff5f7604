package export

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/session/api"
)

// byteOrderMark makes a spreadsheet decode the file as UTF-8.
const byteOrderMark = "\ufeff"

// csvColumns is the header. Append to it only: scripts may read columns by index.
var csvColumns = []string{
	"time", "session", "opponent", "hand", "game", "stake", "net", "end", "shown",
	"unit", "network", "money", "stake_xch", "net_xch", "fees_xch", "adjustment_xch", "real_total_xch",
	"my_cards", "their_cards", "board", "secret", "guesses", "reason",
}

// A csvRow holds cells by column name. A missing cell is empty.
type csvRow map[string]string

// A csvWriter writes one row for each game, with each session's costs on the first of its rows.
type csvWriter struct {
	out      *csv.Writer
	history  api.History
	sessions map[string]api.SessionRecord
	// costsWritten holds the ids of the sessions that have a row.
	costsWritten map[string]bool
}

func (e Exporter) writeCSV(ctx context.Context, out io.Writer, query api.Query) error {
	w := csvWriter{out: csv.NewWriter(out), history: e.History, sessions: map[string]api.SessionRecord{}, costsWritten: map[string]bool{}}
	defer w.out.Flush()
	if err := w.loadSessions(ctx, query.Session); err != nil {
		return err
	}
	if _, err := io.WriteString(out, byteOrderMark); err != nil {
		return err
	}
	if err := w.out.Write(csvColumns); err != nil {
		return err
	}
	err := e.forEachPage(ctx, query, func(page []api.GameRecord) error {
		for _, record := range page {
			game, err := e.Catalog.Find(record.Game)
			if err == nil {
				err = w.writeGame(ctx, game, record)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || strings.TrimSpace(query.Search) != "" {
		return err
	}
	return w.writeSessionsWithoutGames(ctx)
}

// loadSessions reads the session with sessionID into w.sessions, or every session if sessionID is empty.
func (w csvWriter) loadSessions(ctx context.Context, sessionID string) error {
	for query := (api.Query{Session: sessionID, OldestFirst: true, Limit: pageSize}); ; {
		page, err := w.history.Sessions(ctx, query)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, session := range page {
			w.sessions[session.Session], query.After = session, session.Row
		}
	}
}

func (w csvWriter) writeGame(ctx context.Context, game games.Game, record api.GameRecord) error {
	if _, loaded := w.sessions[record.Session]; !loaded { // it began during the export
		if err := w.loadSessions(ctx, record.Session); err != nil {
			return err
		}
	}
	row, err := buildShownCells(game, toPlay(record))
	if err != nil {
		return err
	}
	return w.writeRow(ctx, record, row)
}

// writeSessionsWithoutGames writes a row with hand 0 for each session that paid fees and has no game.
func (w csvWriter) writeSessionsWithoutGames(ctx context.Context) error {
	byRow := func(a, b api.SessionRecord) int { return cmp.Compare(a.Row, b.Row) }
	for _, session := range slices.SortedFunc(maps.Values(w.sessions), byRow) {
		if w.costsWritten[session.Session] || session.Receipt.Fees == 0 {
			continue
		}
		record := api.GameRecord{Time: session.Started, Session: session.Session, Opponent: session.Peer.Alias}
		if err := w.writeRow(ctx, record, csvRow{}); err != nil {
			return err
		}
	}
	return nil
}

// writeRow adds the cells of record and its session to row, and writes it.
func (w csvWriter) writeRow(ctx context.Context, record api.GameRecord, row csvRow) (err error) {
	session := w.sessions[record.Session]
	var fees, adjustment int64
	if !w.costsWritten[record.Session] {
		w.costsWritten[record.Session], fees = true, int64(session.Receipt.Fees)
		if adjustment, err = w.computeAdjustment(ctx, session); err != nil {
			return err
		}
	}
	maps.Copy(row, csvRow{
		"time": formatTime(record.Time), "session": escapeFormula(record.Session), "opponent": escapeFormula(record.Opponent),
		"hand": strconv.Itoa(record.Number), "game": record.Game, "end": string(record.End),
		"stake": strconv.FormatUint(uint64(record.Stake), 10), "net": strconv.FormatInt(record.Net, 10), "unit": chia.Mojo.String(),
		"network": escapeFormula(session.Network), "money": classifyMoney(session),
		"stake_xch": formatXCH(int64(record.Stake)), "net_xch": formatXCH(record.Net),
		"fees_xch": formatXCH(fees), "adjustment_xch": formatXCH(adjustment),
	})
	if row["money"] == realMoney {
		row["real_total_xch"] = formatXCH(record.Net - fees + adjustment)
	}
	cells := make([]string, len(csvColumns))
	for i, column := range csvColumns {
		cells[i] = row[column]
	}
	return w.out.Write(cells)
}

// computeAdjustment returns the session's profit minus the sum of its games' results. The two differ
// if a stale state was paid out or a coin was left unclaimed.
func (w csvWriter) computeAdjustment(ctx context.Context, session api.SessionRecord) (int64, error) {
	receipt := session.Receipt
	if receipt.End != engine.ResolvedStale && receipt.Loss == 0 && receipt.Unclaimed == 0 {
		return 0, nil
	}
	totals, err := w.history.Profit(ctx, api.Query{Session: session.Session}, "", 1)
	if err != nil || len(totals) == 0 {
		return receipt.Won, err
	}
	return receipt.Won - totals[len(totals)-1].Net, nil
}

// The values of the money column.
const (
	realMoney = "real"
	testMoney = "test"
	playMoney = "play"
)

func classifyMoney(session api.SessionRecord) string {
	switch {
	case session.PlayMoney:
		return playMoney
	case session.Network == chia.Mainnet.Name:
		return realMoney
	default:
		return testMoney
	}
}

// formatXCH returns mojos as an exact decimal number of XCH, with no digit grouping.
func formatXCH(mojos int64) string {
	sign, magnitude := "", chia.Mojos(mojos)
	if mojos < 0 {
		sign, magnitude = "-", -magnitude
	}
	return sign + strings.ReplaceAll(magnitude.FormatIn(chia.XCH), " ", "")
}

// buildShownCells returns the cells for what the player was shown: as JSON, and as plain text.
func buildShownCells(game games.Game, play games.PlayerGame) (csvRow, error) {
	encoded, err := json.Marshal(game.HistoryFields(play))
	if err != nil {
		return nil, err
	}
	var shown struct {
		Mine    []string `json:"mine"`
		Theirs  []string `json:"theirs"`
		Board   []string `json:"board"`
		Secret  string   `json:"secret"`
		Guesses []struct {
			Word string `json:"word"`
		} `json:"guesses"`
	}
	if err := json.Unmarshal(encoded, &shown); err != nil {
		return nil, fmt.Errorf("decoding the history fields of %s: %w", play.Hand.Terms.Game, err)
	}
	var words []string
	for _, guess := range shown.Guesses {
		words = append(words, guess.Word)
	}
	row := csvRow{
		"my_cards": strings.Join(shown.Mine, " "), "their_cards": strings.Join(shown.Theirs, " "), "board": strings.Join(shown.Board, " "),
		"secret": shown.Secret, "guesses": strings.Join(words, " "), "reason": game.OutcomeReason(play),
	}
	for column, text := range row {
		row[column] = escapeFormula(text)
	}
	// An apostrophe would change the JSON's value. An escaped semicolon does not, and starts no cell.
	row["shown"] = strings.ReplaceAll(string(encoded), ";", `\u003b`)
	return row, nil
}

// escapeFormula inserts an apostrophe before each character that could start a spreadsheet formula.
// A cell can also start after a semicolon or a tab, since some spreadsheets split lines there.
func escapeFormula(text string) string {
	var escaped strings.Builder
	atCellStart := true
	for _, r := range text {
		if atCellStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			escaped.WriteByte('\'')
		}
		escaped.WriteRune(r)
		atCellStart = strings.ContainsRune(";\t\r\n", r) || atCellStart && (unicode.IsSpace(r) || r == '"')
	}
	return escaped.String()
}
