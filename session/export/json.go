package export

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"hotpotato/games"
	"hotpotato/session/api"
)

// writeJSON encodes pages on every core, since replaying a game for its events costs several times
// more than reading it. It writes them in order.
func (e Exporter) writeJSON(ctx context.Context, out io.Writer, query api.Query) error {
	group, ctx := errgroup.WithContext(ctx)
	pendingPages := make(chan chan []byte, runtime.GOMAXPROCS(0))
	group.Go(func() error {
		defer close(pendingPages)
		return e.forEachPage(ctx, query, func(page []api.GameRecord) error {
			encoded := make(chan []byte, 1)
			group.Go(func() error {
				lines, err := e.encodePage(page)
				encoded <- lines
				return err
			})
			select {
			case pendingPages <- encoded:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	group.Go(func() error {
		for encoded := range pendingPages {
			lines := <-encoded
			if lines == nil {
				return nil // encodePage has reported why
			}
			if _, err := out.Write(lines); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func (e Exporter) encodePage(page []api.GameRecord) ([]byte, error) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for _, record := range page {
		game, err := e.Catalog.Find(record.Game)
		if err != nil {
			return nil, err
		}
		line := games.BuildHistoryLine(game, toPlay(record))
		line["time"], line["session"], line["opponent"], line["hand"] = formatTime(record.Time), record.Session, record.Opponent, record.Number
		if err := encoder.Encode(line); err != nil {
			return nil, err
		}
	}
	return lines.Bytes(), nil
}
