package walletconnect

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	requestTTL = 5 * time.Minute
	longTTL    = 24 * time.Hour
	// maxSeenMessages bounds the set that detects messages which the relay
	// repeats.
	maxSeenMessages = 4096
)

// methodSpecs gives each request's relay tag and TTL. A response's tag is the
// request's plus one.
var methodSpecs = map[string]struct {
	tag int
	ttl time.Duration
}{
	"wc_pairingDelete":  {1000, longTTL},
	"wc_pairingPing":    {1002, 30 * time.Second},
	"wc_sessionPropose": {1100, requestTTL},
	"wc_sessionSettle":  {1102, requestTTL},
	"wc_sessionUpdate":  {1104, longTTL},
	"wc_sessionExtend":  {1106, longTTL},
	"wc_sessionRequest": {1108, requestTTL},
	"wc_sessionEvent":   {1110, requestTTL},
	"wc_sessionDelete":  {1112, longTTL},
	"wc_sessionPing":    {1114, longTTL},
}

// A peer exchanges encrypted requests with a wallet, through the relay.
type peer struct {
	relayClient
	ctx     context.Context
	stop    context.CancelCauseFunc
	workers sync.WaitGroup
	// onRequest is called with each of the wallet's requests, in order.
	onRequest   func(symmetricKey, rpcMessage)
	walletCalls pendingCalls

	keys sync.Map // by topic
	seen map[[32]byte]bool
}

// dialPeer connects to the relay. The peer lasts until it is closed.
func dialPeer(ctx context.Context, config Config, onRequest func(symmetricKey, rpcMessage)) (*peer, error) {
	p := &peer{onRequest: onRequest, seen: map[[32]byte]bool{}}
	if err := p.configure(config); err != nil {
		return nil, err
	}
	p.onMessage = p.handleMessage
	p.ctx, p.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { p.stop(context.Cause(ctx)) })()
	if err := p.connect(p.ctx, &p.workers); err != nil {
		p.stop(err)
		return nil, err
	}
	return p, nil
}

func (p *peer) close(cause error) {
	p.stop(cause)
	p.workers.Wait()
}

func (p *peer) subscribeKey(ctx context.Context, k symmetricKey) error {
	p.keys.Store(k.topic(), k)
	return p.subscribe(ctx, k.topic())
}

// handleMessage decrypts and dispatches message. It drops duplicates, and
// whatever the key of topic does not authenticate.
func (p *peer) handleMessage(topic, message string) {
	stored, known := p.keys.Load(topic)
	hash := sha256.Sum256([]byte(message))
	if !known || p.seen[hash] {
		return
	}
	k := stored.(symmetricKey)
	var received rpcMessage
	if text, err := k.open(message); err != nil || json.Unmarshal(text, &received) != nil {
		return
	}
	if len(p.seen) >= maxSeenMessages {
		clear(p.seen)
	}
	p.seen[hash] = true
	if received.Method == "" {
		p.walletCalls.deliver(received)
	} else if method, known := methodSpecs[received.Method]; known {
		p.onRequest(k, received)
		p.workers.Go(func() {
			_ = p.publish(p.ctx, topic, k.seal(mustMarshal(received.successResponse())), method.tag+1, method.ttl) // best effort
		})
	}
}

func (p *peer) publishRequest(ctx context.Context, k symmetricKey, request rpcMessage) error {
	method := methodSpecs[request.Method]
	return p.publish(ctx, k.topic(), k.seal(mustMarshal(request)), method.tag, method.ttl)
}

var (
	errRequestExpired = errors.New("the wallet did not answer within five minutes")
	errNullResult     = errors.New("the wallet answered with a null result")
)

// callWallet sends request, calls onSent once the relay has it, and decodes the
// wallet's response into result.
func (p *peer) callWallet(ctx context.Context, k symmetricKey, request rpcMessage, onSent func(), result any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, requestTTL, errRequestExpired)
	defer cancel()
	response, unregister := p.walletCalls.register(request)
	defer unregister()
	if err := p.publishRequest(ctx, k, request); err != nil {
		return err
	}
	onSent()
	select {
	case reply := <-response:
		if reply.Error != nil {
			return fmt.Errorf("the wallet answered %w", reply.Error)
		}
		if string(reply.Result) == "null" {
			return errNullResult
		}
		if err := json.Unmarshal(reply.Result, result); err != nil {
			return fmt.Errorf("the wallet's answer cannot be read: %w", err)
		}
		return nil
	case <-ctx.Done():
		if outage := p.outage(); outage != nil {
			return fmt.Errorf("%w: %w", context.Cause(ctx), outage)
		}
		return context.Cause(ctx)
	case <-p.ctx.Done():
		return context.Cause(p.ctx)
	}
}
