// Package history presents a profile's stored history as the records of package api.
package history

import (
	"context"

	"hotpotato/session/api"
	"hotpotato/session/store"
)

// A Reader implements [api.History].
type Reader struct{ stored *store.History }

var _ api.History = Reader{}

// NewReader returns a reader of stored, which the caller closes.
func NewReader(stored *store.History) Reader { return Reader{stored} }

// Games implements [api.History].
func (r Reader) Games(ctx context.Context, query api.Query) ([]api.GameRecord, error) {
	rows, err := r.stored.Games(ctx, store.Query(query))
	return convertAll(rows, func(g store.GameRow) api.GameRecord {
		return api.GameRecord{
			Row: g.Row, Session: g.Session, Time: g.Time, Opponent: g.PeerAlias, Number: g.Number, ID: g.ID,
			Game: g.Hand.Terms.Game, Stake: g.Hand.Terms.Stake, Net: g.Result.Net(), End: g.Result.Ending, Hand: g.Hand, Result: g.Result,
		}
	}), err
}

// Sessions implements [api.History].
func (r Reader) Sessions(ctx context.Context, query api.Query) ([]api.SessionRecord, error) {
	rows, err := r.stored.Sessions(ctx, store.Query(query))
	return convertAll(rows, func(s store.Session) api.SessionRecord {
		return api.SessionRecord{
			Row: s.Row, Session: s.ID, Started: s.Started, Peer: api.Person(s.Peer), Network: s.Network, PlayMoney: s.PlayMoney,
			Receipt: api.Receipt(s.Receipt),
		}
	}), err
}

// Profit implements [api.History].
func (r Reader) Profit(ctx context.Context, query api.Query, network string, pointCount int) ([]api.Total, error) {
	totals, err := r.stored.Profit(ctx, store.Query(query), network, pointCount)
	return convertAll(totals, func(total store.Total) api.Total { return api.Total(total) }), err
}

// ToStoredSession returns the row that [Reader.Sessions] reads back as record.
func ToStoredSession(record api.SessionRecord) store.Session {
	return store.Session{
		ID: record.Session, Started: record.Started, Peer: store.Peer(record.Peer), Network: record.Network, PlayMoney: record.PlayMoney,
		Receipt: store.Receipt(record.Receipt),
	}
}

func convertAll[From, To any](values []From, convert func(From) To) []To {
	if values == nil {
		return nil
	}
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}
