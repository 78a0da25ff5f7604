package rpc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	callTimeout = 20 * time.Second
	// MaxReplyBytes holds the records of some 200,000 coins.
	MaxReplyBytes = 64 << 20
	// maxMempoolReplyBytes holds two of the largest bundles that a mempool accepts, with their conditions.
	maxMempoolReplyBytes = 8 << 20
	// maxFailureBytes bounds the body of a response whose status is not 200.
	maxFailureBytes = 1 << 20

	userAgent = "HotPotato"
)

// ErrMethodNotFound means that the service lacks the method, as a real node lacks a
// simulator's.
var ErrMethodNotFound = errors.New("no such call (HTTP 404)")

// ErrTooLarge is a reply that exceeds its method's size limit.
var ErrTooLarge = errors.New("the reply is too large")

var errMalformedURL = errors.New("the URL is malformed")

// UnreachableError wraps the cause of a call that got no complete response from the
// service itself.
type UnreachableError struct{ Cause error }

func (u *UnreachableError) Error() string {
	if errors.Is(u.Cause, context.DeadlineExceeded) {
		return "no answer in time"
	}
	return u.Cause.Error()
}

func (u *UnreachableError) Unwrap() error { return u.Cause }

// Client calls one service.
type Client struct {
	service  string
	baseURL  *url.URL // nil if malformed
	http     *http.Client
	redactor *strings.Replacer
	throttle throttle
}

// NewClient returns a client that posts each call to baseURL with the method appended to its path,
// and names the service in its errors. No error contains baseURL, which may hold an access key.
// The HTTP client needs no timeout of its own.
func NewClient(service, baseURL string, client *http.Client) *Client {
	// A redirect could take a call out of TLS, or to a service on this computer.
	direct := *client
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	baseURL = strings.TrimSpace(baseURL)
	parsed, _ := url.Parse(baseURL) // each call reports a malformed URL
	return &Client{service: service, baseURL: parsed, http: &direct, redactor: newRedactor(baseURL)}
}

// Call makes one call. If the service reports a failure, the error wraps a [Failure]. After HTTP 429
// or 5xx it wraps an [UnreachableError], and later calls fail at once until a back-off has elapsed.
func Call[Request, Reply any](ctx context.Context, c *Client, method Method[Request, Reply], request Request) (Reply, error) {
	timeout := callTimeout
	if string(method) == string(WaitForBlock) {
		timeout += LongPollTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	var reply Reply
	body, err := c.post(ctx, string(method), request)
	if err == nil {
		err = c.decodeReply(body, &reply)
	}
	if err != nil {
		return reply, fmt.Errorf("%s %s: %w", c.service, method, err)
	}
	return reply, nil
}

// post returns the body of a response with status 200.
func (c *Client) post(ctx context.Context, method string, request any) ([]byte, error) {
	if err := c.throttle.checkOutage(method); err != nil {
		return nil, err
	}
	post, err := c.newRequest(ctx, method, request)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(post)
	if err != nil {
		return nil, &UnreachableError{errors.Unwrap(err)} // without the URL
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, c.handleErrorStatus(method, response)
	}
	if method == string(GetMempoolItems) {
		return readBody(response, maxMempoolReplyBytes)
	}
	return readBody(response, MaxReplyBytes)
}

func (c *Client) newRequest(ctx context.Context, method string, request any) (*http.Request, error) {
	if c.baseURL == nil {
		return nil, errMalformedURL
	}
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.baseURL.JoinPath(method).String(), bytes.NewReader(body))
	if err != nil {
		return nil, errMalformedURL
	}
	post.Header.Set("Content-Type", "application/json")
	post.Header.Set("User-Agent", userAgent)
	return post, nil
}

// handleErrorStatus returns the error for a response whose status is not 200, and starts the back-off if it is an outage.
func (c *Client) handleErrorStatus(method string, response *http.Response) error {
	// The server's own reason phrase could be anything.
	status := errors.New(strings.TrimSpace(fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))))
	switch code := response.StatusCode; {
	case code == http.StatusNotFound:
		return ErrMethodNotFound
	case code == http.StatusTooManyRequests, code >= http.StatusInternalServerError:
		err := &UnreachableError{status}
		c.throttle.recordOutage(method, response, err)
		return err
	}
	if body, err := readBody(response, maxFailureBytes); err == nil {
		if failure := c.decodeFailure(body); failure.Message != "" {
			return fmt.Errorf("%w: %w", status, failure)
		}
	}
	return status
}

func readBody(response *http.Response, maxBytes int) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(maxBytes)+1))
	if len(body) > maxBytes {
		return nil, fmt.Errorf("%w: over %d MiB", ErrTooLarge, maxBytes>>20)
	}
	if err != nil {
		return nil, &UnreachableError{err}
	}
	return body, nil
}

func (c *Client) decodeReply(body []byte, reply any) error {
	var outcome struct {
		Success bool `json:"success"`
	}
	err := json.Unmarshal(body, &outcome)
	if err == nil && !outcome.Success {
		return c.decodeFailure(body)
	}
	if err == nil {
		err = json.Unmarshal(body, reply)
	}
	if err != nil {
		return fmt.Errorf("unreadable reply: %w", err)
	}
	return nil
}

// decodeFailure keeps the fields that have the expected types, since services differ in the others.
// It removes any access key that the service has echoed.
func (c *Client) decodeFailure(body []byte) *Failure {
	var failure Failure
	_ = json.Unmarshal(body, &failure)
	for _, text := range []*string{&failure.Message, &failure.Structured.Message, &failure.Structured.Code, &failure.Structured.Data.Cause} {
		*text = c.redactor.Replace(*text)
	}
	return &failure
}
