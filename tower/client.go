package tower

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"hotpotato/engine/chia"
)

// requestTimeout bounds one HTTP exchange.
const requestTimeout = 15 * time.Second

// A Client talks to one tower. It is safe for concurrent use.
type Client struct {
	baseURL string
	http    http.Client
}

// NewClient returns a client of the tower at baseURL, which is a hub's HTTP address. A nil transport
// is the default one.
func NewClient(baseURL string, transport http.RoundTripper) *Client {
	return &Client{baseURL: strings.TrimRight(baseURL, "/"), http: http.Client{
		Transport: cmp.Or(transport, http.DefaultTransport), Timeout: requestTimeout,
		// A tower must not direct a player's requests to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// FetchInfo returns [ErrNoTower] from a hub that has none.
func (c *Client) FetchInfo(ctx context.Context) (info Info, err error) {
	reply, err := c.exchange(ctx, http.MethodGet, operationInfo, nil)
	if err != nil {
		return Info{}, err
	}
	if err := json.Unmarshal(reply, &info); err != nil {
		return Info{}, fmt.Errorf("%w: the reply is not a tower's JSON", ErrNoTower)
	}
	return info, nil
}

// exchange returns the reply's body together with a [Refusal].
func (c *Client) exchange(ctx context.Context, method string, op operation, message []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.baseURL+PathPrefix+string(op), bytes.NewReader(message))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "HotPotato")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxMessageSize+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the reply to %s: %w", op, err)
	case response.StatusCode != http.StatusOK:
		return reply, Refusal(response.StatusCode)
	case len(reply) > maxMessageSize:
		return nil, fmt.Errorf("%w: the reply to %s exceeds %d bytes", ErrTooLarge, op, maxMessageSize)
	}
	return reply, nil
}

// A Record is one channel's record at one tower. It is not safe for concurrent use.
type Record struct {
	client *Client
	key    chia.SecretKey
	nonce  nonce
	// storedBackup is the last one that the tower acknowledged.
	storedBackup []byte
}

// OpenRecord returns the record that belongs to towerKey. It makes no request.
func (c *Client) OpenRecord(towerKey chia.SecretKey) *Record {
	return &Record{client: c, key: towerKey}
}

// Store sends update, and registers channel if the tower does not have it. Repeating it is harmless,
// and returns a fresh Ack. An unchanged Backup is not sent again.
// If the tower holds a later state, it keeps that one, and the Ack says so.
func (r *Record) Store(ctx context.Context, channel Channel, update Update) (Ack, error) {
	if err := update.checkSize(); err != nil {
		return Ack{}, err
	}
	change := update
	if bytes.Equal(change.Backup, r.storedBackup) {
		change.Backup = nil
	}
	payload, err := r.call(ctx, operationUpdate, encode(change))
	if errors.Is(err, ErrUnknownChannel) {
		payload, err = r.register(ctx, channel, update)
	}
	if err != nil {
		return Ack{}, err
	}
	ack, err := decode[Ack](payload)
	switch {
	case err != nil:
		return Ack{}, err
	case ack.CoinID != channel.Coin.ID():
		return Ack{}, fmt.Errorf("the tower acknowledged coin %s, expected %s", ack.CoinID, channel.Coin.ID())
	case ack.Sequence < update.Proof.Sequence:
		return Ack{}, fmt.Errorf("the tower acknowledged state %d, expected at least %d", ack.Sequence, update.Proof.Sequence)
	case ack.Sequence == update.Proof.Sequence:
		r.storedBackup = update.Backup
	}
	return ack, nil
}

// Fetch returns what the tower holds, or [ErrUnknownChannel]. It needs nothing but the tower key. The
// tower may return an old copy.
func (r *Record) Fetch(ctx context.Context) (Stored, error) {
	payload, err := r.call(ctx, operationFetch, nil)
	if err != nil {
		return Stored{}, err
	}
	stored, err := decode[Stored](payload)
	if err != nil {
		return Stored{}, err
	}
	return stored, stored.Update.checkSize()
}

func (r *Record) register(ctx context.Context, channel Channel, update Update) ([]byte, error) {
	params, err := newParameters(channel, r.key)
	if err != nil {
		return nil, err
	}
	info, err := r.client.FetchInfo(ctx)
	if err != nil {
		return nil, err
	}
	message, err := sealRegistration(info.RegistrationKey, registration{Parameters: params, Update: update})
	if err != nil {
		return nil, err
	}
	return r.send(ctx, operationRegister, message)
}

// call repeats a request once if its nonce was stale, as the first after either side's restart is.
func (r *Record) call(ctx context.Context, op operation, payload []byte) ([]byte, error) {
	auth := authenticator(r.key.Export())
	reply, err := r.send(ctx, op, auth.buildRequest(op, r.nonce, payload))
	if errors.Is(err, errStaleNonce) {
		return r.send(ctx, op, auth.buildRequest(op, r.nonce, payload))
	}
	return reply, err
}

// send authenticates the reply, and keeps its nonce.
func (r *Record) send(ctx context.Context, op operation, message []byte) ([]byte, error) {
	reply, refusal := r.client.exchange(ctx, http.MethodPost, op, message)
	if refusal != nil && !errors.Is(refusal, errStaleNonce) {
		return nil, refusal
	}
	next, payload, err := authenticator(r.key.Export()).openReply(message, reply)
	if err != nil {
		return nil, err
	}
	r.nonce = next
	return payload, refusal
}
