// Package towers keeps a player's watchtowers up to date. Its methods are called on the player's loop
// and never block: each request runs on a goroutine of its own, and posts its result.
//
// It stores nothing. After a restart each tower is sent the latest update again, and is registered with
// again if it has lost the channel.
package towers

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"hotpotato/engine/chia"
	"hotpotato/tower"
)

const (
	// minUpdateInterval is the least time between two updates of one channel at one tower.
	minUpdateInterval = time.Second
	// pollInterval is how often an acknowledgement is renewed, and the longest delay after a failure.
	pollInterval = time.Minute
	// noTowerRetryInterval is how often an address that has no tower is asked again.
	noTowerRetryInterval = 5 * time.Minute
	// maxConnections to one tower leaves a bot with many tables within a hub's limit for one address.
	maxConnections = 8
)

// The reasons, besides a failed request, why a tower does not count.
var (
	ErrNotSynced  = errors.New("the tower is not synced")
	ErrNotFunded  = errors.New("the tower cannot pay for a break")
	ErrLaterState = errors.New("the tower claims a later state than this profile has")
)

// Config connects a Pool to the player's loop.
type Config struct {
	// Transport may be nil.
	Transport http.RoundTripper
	Context   context.Context
	// Post queues an input for the loop, and Go starts a goroutine that the player waits for.
	Post func(context.Context, func()) bool
	Go   func(func())
}

// A Pool has the connections that all of a player's channels share.
type Pool struct{ config Config }

// NewPool makes no connection.
func NewPool(config Config) *Pool {
	if config.Transport == nil {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.MaxConnsPerHost, transport.MaxIdleConnsPerHost = maxConnections, maxConnections
		config.Transport = transport
	}
	return &Pool{config: config}
}

// NewClient returns a client of the tower at url.
func (p *Pool) NewClient(url string) *tower.Client { return tower.NewClient(url, p.config.Transport) }

// CloseIdleConnections is for a shutdown, and for a wake from sleep, which has killed them. p may be nil.
func (p *Pool) CloseIdleConnections() {
	if p != nil {
		// Closing TLS writes to the socket, and so can block.
		go (&http.Client{Transport: p.config.Transport}).CloseIdleConnections()
	}
}

// An Upload is what a channel's towers are to hold.
type Upload struct {
	Channel tower.Channel
	Key     chia.SecretKey
	Update  tower.Update
}

// Status is what a channel's towers have together acknowledged.
type Status struct {
	// IsAcknowledged says that a tower which is synced and funded holds the peer's signature on Sequence.
	IsAcknowledged bool
	Sequence       uint64
	// Err is otherwise why none does. It is nil until a tower has answered.
	Err error
}

// An Uploader sends one channel's updates to its towers. A Revision identifies an Upload.
type Uploader[Revision comparable] struct {
	pool     *Pool
	onResult func(url string, previous, current Status)
	feeds    []*feed

	revision Revision
	upload   *Upload
}

// A feed is one channel at one tower.
type feed struct {
	url    string
	record *tower.Record
	status Status

	sent      *Upload // in the last request
	isSending bool
	// sentAt is when that request began, and dueAt when to repeat it.
	sentAt, dueAt time.Time
	retryPolicy   backoff.BackOff
}

// NewUploader returns an uploader that calls onResult on the loop after each request.
func NewUploader[Revision comparable](pool *Pool, onResult func(url string, previous, current Status)) *Uploader[Revision] {
	return &Uploader[Revision]{pool: pool, onResult: onResult}
}

// SetURLs replaces the towers. Those that remain keep their acknowledgements.
func (u *Uploader[Revision]) SetURLs(urls []string) {
	u.feeds = slices.DeleteFunc(u.feeds, func(f *feed) bool { return !slices.Contains(urls, f.url) })
	for _, url := range urls {
		if !slices.ContainsFunc(u.feeds, func(f *feed) bool { return f.url == url }) {
			policy := &backoff.ExponentialBackOff{InitialInterval: minUpdateInterval, MaxInterval: pollInterval, Multiplier: 2}
			u.feeds = append(u.feeds, &feed{url: url, retryPolicy: policy})
		}
	}
}

// Reset forgets every acknowledgement and delay, as when time has passed unseen.
func (u *Uploader[Revision]) Reset() {
	for _, f := range u.feeds {
		f.status, f.dueAt = Status{}, time.Time{}
	}
}

// SendDue starts a request to each tower that is due one. It calls build at most once for a revision,
// and only if a tower needs it. What build returns must already be stored.
func (u *Uploader[Revision]) SendDue(now time.Time, revision Revision, build func() Upload) {
	if revision != u.revision {
		u.revision, u.upload = revision, nil
	}
	for _, f := range u.feeds {
		hasNewUpload := f.status.Err == nil && (u.upload == nil || f.sent != u.upload)
		if f.isSending || now.Sub(f.sentAt) < minUpdateInterval || !hasNewUpload && now.Before(f.dueAt) {
			continue
		}
		if u.upload == nil {
			u.upload = new(build())
		}
		u.send(f, u.upload, now)
	}
}

func (u *Uploader[Revision]) send(f *feed, upload *Upload, now time.Time) {
	if f.record == nil {
		f.record = u.pool.NewClient(f.url).OpenRecord(upload.Key)
	}
	f.sent, f.isSending, f.sentAt = upload, true, now
	config := u.pool.config
	config.Go(func() {
		ack, err := f.record.Store(config.Context, upload.Channel, upload.Update)
		config.Post(config.Context, func() {
			previous := f.status
			f.finishRequest(judgeAck(ack, err, upload.Update.Proof.Sequence), time.Now())
			u.onResult(f.url, previous, f.status)
		})
	})
}

func judgeAck(ack tower.Ack, err error, sentSequence uint64) Status {
	switch {
	case err != nil:
		return Status{Err: err}
	case ack.Sequence > sentSequence:
		return Status{Err: ErrLaterState}
	case !ack.Synced:
		return Status{Err: ErrNotSynced}
	case !ack.Funded:
		return Status{Err: ErrNotFunded}
	}
	return Status{IsAcknowledged: true, Sequence: ack.Sequence}
}

func (f *feed) finishRequest(status Status, now time.Time) {
	f.status, f.isSending = status, false
	switch {
	case status.IsAcknowledged:
		f.retryPolicy.Reset()
		f.dueAt = now.Add(pollInterval)
	case errors.Is(status.Err, tower.ErrNoTower):
		f.dueAt = now.Add(noTowerRetryInterval)
	default:
		f.dueAt = now.Add(f.retryPolicy.NextBackOff())
	}
}

// Status returns the best acknowledgement. With none, an address that has no tower is the least of the
// reasons, and a tower that has yet to answer the greatest.
func (u *Uploader[Revision]) Status() Status {
	best := Status{Err: tower.ErrNoTower}
	for _, f := range u.feeds {
		switch status := f.status; {
		case status.IsAcknowledged && status.Sequence >= best.Sequence,
			!best.IsAcknowledged && (status.Err == nil || errors.Is(best.Err, tower.ErrNoTower)):
			best = status
		}
	}
	return best
}
