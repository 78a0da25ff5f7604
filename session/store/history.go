package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fxamacker/cbor/v2"
)

const (
	defaultPageSize = 100
	maxSearchWords  = 32
)

// History reads the sessions and games of a profile, whether or not a player holds it. It is safe
// for concurrent use. The zero History is empty.
//
// A search ignores case and Unicode normalization form. It matches the opponent's alias and, for
// games, the game's name, its ending, its summary and its outcome: "won", "lost" or "tied".
type History struct {
	db atomic.Pointer[sql.DB]
}

// A Query selects one page of rows, newest first unless OldestFirst.
type Query struct {
	// Session keeps only that session, and Search only the rows that hold each of its words.
	Session     string
	Search      string
	OldestFirst bool
	// After is the Row of the previous page's last entry, or zero. A Limit of zero means 100.
	After int64
	Limit int
}

// A Total is a number of games and their net result.
type Total struct {
	Games int
	Net   int64
}

// connect replaces the connection pool with one to the database now at path.
func (h *History) connect(path string) error { return h.replacePool(openPool(path, "ro")) }

func (h *History) replacePool(db *sql.DB, err error) error {
	if err != nil {
		return err
	}
	if previous := h.db.Swap(db); previous != nil {
		return previous.Close()
	}
	return nil
}

// OpenHistory reads the profile in dir, which may be read-only or full. If there is none, the error is fs.ErrNotExist.
func OpenHistory(dir string) (*History, error) {
	path := filepath.Join(dir, FileName)
	if err := checkFileSize(path); errors.Is(err, fs.ErrNotExist) {
		return nil, wrapOpenError(dir, fs.ErrNotExist)
	} else if err != nil {
		return nil, wrapOpenError(dir, err)
	}
	h := &History{}
	err := h.connect(path)
	if err == nil {
		_, err = readSchemaVersion(h.db.Load())
	}
	if isUnwritable(err) {
		if err = h.replacePool(openUnlockedPool(path)); err == nil {
			_, err = readSchemaVersion(h.db.Load())
		}
	}
	if err != nil {
		return nil, errors.Join(wrapOpenError(dir, err), h.Close())
	}
	return h, nil
}

// Close closes the connection pool.
func (h *History) Close() error {
	if db := h.db.Load(); db != nil {
		return db.Close()
	}
	return nil
}

// A sqlFragment is part of a statement, with the arguments of its placeholders.
type sqlFragment struct {
	text      string
	arguments []any
}

func (s sqlFragment) appendCondition(condition string, arguments ...any) sqlFragment {
	return s.appendSQL("AND "+condition, arguments...)
}

func (s sqlFragment) appendSQL(text string, arguments ...any) sqlFragment {
	return sqlFragment{s.text + " " + text, slices.Concat(s.arguments, arguments)}
}

// appendSearch appends sessionCondition for q.Session, and wordCondition for each word of q.Search.
func (s sqlFragment) appendSearch(q Query, sessionCondition, wordCondition string) (sqlFragment, error) {
	if q.Session != "" {
		s = s.appendCondition(sessionCondition, q.Session)
	}
	words := strings.Fields(foldText(q.Search))
	if len(words) > maxSearchWords {
		return s, fmt.Errorf("the search has %d words, the limit is %d", len(words), maxSearchWords)
	}
	for _, text := range words {
		s = s.appendCondition(wordCondition, text, text)
	}
	return s, nil
}

func (s sqlFragment) appendPaging(q Query) (_ sqlFragment, order string) {
	order, cursorCondition := "DESC", "seq < ?"
	if q.OldestFirst {
		order, cursorCondition = "ASC", "seq > ?"
	}
	if q.After != 0 {
		s = s.appendCondition(cursorCondition, q.After)
	}
	return s.appendSQL("ORDER BY seq "+order+" LIMIT ?", cmp.Or(max(q.Limit, 0), defaultPageSize)), order
}

func filterGames(q Query) (sqlFragment, error) {
	return sqlFragment{text: "FROM games INDEXED BY digest WHERE TRUE"}.appendSearch(q,
		"session = (SELECT seq FROM sessions WHERE id = ?)",
		"(instr(words, ?) OR session IN (SELECT seq FROM sessions WHERE instr(fold_text(sessions.words), ?)))")
}

// queryRows executes prefix followed by s, and calls scanRow for each row.
func (h *History) queryRows(ctx context.Context, prefix string, s sqlFragment, scanRow func(*sql.Rows) error) error {
	db := h.db.Load()
	if db == nil {
		return nil
	}
	rows, err := db.QueryContext(ctx, prefix+" "+s.text, s.arguments...)
	if err == nil {
		defer rows.Close()
		for err == nil && rows.Next() {
			err = scanRow(rows)
		}
		err = cmp.Or(err, rows.Err())
	}
	if err != nil {
		return fmt.Errorf("cannot read the history: %w", err)
	}
	return nil
}

// Games returns the page of games that q selects.
func (h *History) Games(ctx context.Context, q Query) (page []GameRow, err error) {
	games, err := filterGames(q)
	if err != nil {
		return nil, err
	}
	games, order := games.appendPaging(q)
	const prefix = `SELECT g.seq, g.id, s.id, s.alias, g.body FROM games g JOIN sessions s ON s.seq = g.session
		WHERE g.seq IN (SELECT seq`
	err = h.queryRows(ctx, prefix, games.appendSQL(") ORDER BY g.seq "+order), func(rows *sql.Rows) error {
		var r GameRow
		var body []byte
		if err := rows.Scan(&r.Row, &r.ID, &r.Session, &r.PeerAlias, &body); err != nil {
			return err
		}
		err := cbor.Unmarshal(body, &r.Game)
		r.Result = r.effectiveResult()
		page = append(page, r)
		return err
	})
	return page, err
}

// Sessions returns the page of sessions that q selects.
func (h *History) Sessions(ctx context.Context, q Query) (page []Session, err error) {
	sessions, err := sqlFragment{text: "FROM sessions WHERE TRUE"}.appendSearch(q, "id = ?", "(instr(fold_text(words), ?) OR network = ?)")
	if err != nil {
		return nil, err
	}
	sessions, _ = sessions.appendPaging(q)
	err = h.queryRows(ctx, "SELECT seq, body", sessions, func(rows *sql.Rows) error {
		var r Session
		var body []byte
		if err := rows.Scan(&r.Row, &body); err != nil {
			return err
		}
		err := json.Unmarshal(body, &r)
		page = append(page, r)
		return err
	})
	return page, err
}

// Profit returns the running total of the games that q selects, oldest first, at no more than points
// points. An empty network selects all.
func (h *History) Profit(ctx context.Context, q Query, network string, points int) (series []Total, err error) {
	games, err := filterGames(q)
	if err != nil {
		return nil, err
	}
	if network != "" {
		games = games.appendCondition("session IN (SELECT seq FROM sessions WHERE network = ?)", network)
	}
	var first, last int64
	err = h.queryRows(ctx, "SELECT seq", games.appendSQL("ORDER BY seq LIMIT 1"), func(rows *sql.Rows) error { return rows.Scan(&first) })
	if err != nil || first == 0 {
		return nil, err
	}
	err = h.queryRows(ctx, "SELECT seq", games.appendSQL("ORDER BY seq DESC LIMIT 1"), func(rows *sql.Rows) error { return rows.Scan(&last) })

	// One range query per point scans the index once in total. GROUP BY would sort every row.
	var total Total
	step := (last-first)/int64(max(points, 1)) + 1
	for from := first; from <= last && err == nil; from += step {
		err = h.queryRows(ctx, "SELECT count(*), ifnull(sum(net), 0)", games.appendCondition("seq >= ? AND seq < ?", from, from+step), func(rows *sql.Rows) error {
			var part Total
			err := rows.Scan(&part.Games, &part.Net)
			if part.Games > 0 {
				total = Total{Games: total.Games + part.Games, Net: total.Net + part.Net}
				series = append(series, total)
			}
			return err
		})
	}
	return series, err
}
