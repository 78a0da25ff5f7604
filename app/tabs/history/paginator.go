package history

import (
	"context"
	"slices"

	"hotpotato/app/binding"
	"hotpotato/session/api"
)

const pageSize = 200

// paginator reads a long list a page at a time, as it is scrolled.
type paginator[T any] struct {
	client *binding.Client
	fetch  func(context.Context, api.Query) ([]T, error)
	getRow func(T) int64
	show   func(all []T)

	query   api.Query
	all     []T
	hasMore bool // another page may follow, and nobody has asked for it yet
	latestRequest
}

func (p *paginator[T]) restart(query api.Query) {
	p.query = query
	p.load(nil)
}

func (p *paginator[T]) loadNext() {
	if p.hasMore {
		p.load(p.all)
	}
}

func (p *paginator[T]) load(kept []T) {
	query := p.query
	if query.Limit, p.hasMore = pageSize, false; len(kept) > 0 {
		query.After = p.getRow(kept[len(kept)-1])
	}
	fetchLatest(p.client, &p.latestRequest, func(ctx context.Context) ([]T, error) { return p.fetch(ctx, query) }, func(page []T) {
		p.all, p.hasMore = slices.Concat(kept, page), len(page) == pageSize
		p.show(p.all)
	})
}

// latestRequest holds the cancel function of the most recent fetchLatest.
type latestRequest struct{ cancel context.CancelFunc }

func (l *latestRequest) cancelPending() {
	if l.cancel != nil {
		l.cancel()
	}
}

// fetchLatest runs fetch in the background and passes its result to show, unless a later call with the same
// slot has cancelled it.
func fetchLatest[T any](c *binding.Client, slot *latestRequest, fetch func(context.Context) (T, error), show func(T)) {
	slot.cancelPending()
	requestCtx, cancel := context.WithCancel(context.Background())
	slot.cancel = cancel
	var answer T
	c.Go(func(ctx context.Context) (err error) {
		defer context.AfterFunc(ctx, cancel)()
		answer, err = fetch(requestCtx)
		return err
	}, func(err error) {
		switch {
		case requestCtx.Err() != nil:
		case err != nil:
			c.ShowError(err)
		default:
			show(answer)
		}
	})
}
