// Package export writes a player's history for other programs, one game a line, oldest first.
package export

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"hotpotato/games"
	"hotpotato/session/api"
)

// A Format is an output file format.
type Format string

// JSON is one object a line. CSV is for spreadsheets: it has a byte-order mark, a header, and amounts in XCH too.
const (
	JSON Format = "json"
	CSV  Format = "csv"
)

const pageSize = 1000

// An Exporter writes the games of a history.
type Exporter struct {
	History api.History
	Catalog games.Catalog
}

// Write writes to w every game that matches query.Session and query.Search.
func (e Exporter) Write(ctx context.Context, w io.Writer, query api.Query, format Format) error {
	switch format {
	case JSON:
		return e.writeJSON(ctx, w, query)
	case CSV:
		out := bufio.NewWriter(w)
		err := e.writeCSV(ctx, out, query)
		return cmp.Or(err, out.Flush())
	}
	return fmt.Errorf("unknown format %q: expected json or csv", format)
}

func (e Exporter) forEachPage(ctx context.Context, query api.Query, visit func([]api.GameRecord) error) error {
	query.OldestFirst, query.After, query.Limit = true, 0, pageSize
	for {
		page, err := e.History.Games(ctx, query)
		if err != nil || len(page) == 0 {
			return err
		}
		query.After = page[len(page)-1].Row
		if err := visit(page); err != nil {
			return err
		}
	}
}

func toPlay(record api.GameRecord) games.PlayerGame {
	return games.PlayerGame{Hand: record.Hand, Result: &record.Result}
}

func formatTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }
