// Package walletconnect reaches Chia's own wallet, or Sage, over WalletConnect v2. It asks for an
// address, a balance and a payment, and nothing else.
package walletconnect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"hotpotato/chain"
	"hotpotato/engine/chia"
)

// DefaultRelay is WalletConnect's public relay.
const DefaultRelay = "wss://relay.walletconnect.org"

// BuiltInProjectID is set by whoever builds a release, with
// -ldflags "-X hotpotato/chain/walletconnect.BuiltInProjectID=ID".
var BuiltInProjectID string

const (
	deletePairingTimeout = 2 * time.Second
	// addressRetryDelay is the minimum time before a declined address prompt is
	// repeated.
	addressRetryDelay = time.Minute
)

// Config says how to reach the relay, and where to keep the pairing.
type Config struct {
	Relay, ProjectID string
	// Seed is the secret from which our identity at the relay is derived.
	Seed    [32]byte
	Network chia.Network
	// Saved is what Save was last given. It is a secret.
	Saved []byte
	Save  func([]byte)
	// Show displays a prompt and the pairing URI to the player. Empty strings
	// dismiss it.
	Show func(prompt, pairingURI string)
	// NetDial, if set, replaces the TCP dialer.
	NetDial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Wallet implements [chain.Wallet] and [chain.BalancePoller]. Calls to Address must not overlap.
type Wallet struct {
	config Config
	// ctx ends before the peer's does, which leaves the peer time to tell the wallet.
	ctx       context.Context
	cancel    context.CancelCauseFunc
	peer      *peer
	queue     *requestQueue
	settled   chan struct{}
	extending atomic.Bool
	balance   atomic.Pointer[chain.BalanceReading]

	mu      sync.Mutex
	pairing pairing

	addressError   error // returned until addressRetryAt
	addressRetryAt time.Time
}

// Connect resumes the saved pairing, or else waits for a wallet to pair. The
// Wallet is valid until ctx ends. If the cause is [chain.ErrWalletDisconnected], the
// pairing is deleted in the wallet too.
func Connect(ctx context.Context, config Config) (*Wallet, error) {
	chains, err := proposeChains(config.Network)
	if err != nil {
		return nil, err
	}
	w := &Wallet{config: config, queue: newRequestQueue(), settled: make(chan struct{})}
	w.balance.Store(&chain.BalanceReading{})
	if json.Unmarshal(config.Saved, &w.pairing) != nil || !time.Now().Before(w.pairing.Expiry) ||
		!w.dialect().isAccountOn(w.pairing.Account, config.Network) {
		w.pairing = pairing{}
	}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	if w.peer, err = dialPeer(ctx, config, w.handleWalletRequest); err != nil {
		w.cancel(err)
		return nil, err
	}
	if saved := w.currentPairing(); saved.Account != "" {
		err = w.resume(w.ctx, saved)
	} else {
		err = w.pair(w.ctx, chains)
	}
	if err != nil {
		w.cancel(err)
		// A wallet that has just settled is still storing the session, and cannot delete it yet.
		_ = w.queue.waitForGap(ctx) // if ctx has ended, there is no time to wait
		w.closePeer()
		return nil, context.Cause(w.ctx)
	}
	w.peer.workers.Go(w.pollBalance)
	context.AfterFunc(w.ctx, w.closePeer)
	return w, nil
}

// closePeer closes the relay connection after w.ctx has ended.
func (w *Wallet) closePeer() {
	cause := context.Cause(w.ctx)
	if errors.Is(cause, chain.ErrWalletDisconnected) {
		w.deletePairing()
	}
	w.peer.close(cause)
}

func (w *Wallet) dialect() dialect { return dialectOf(w.currentPairing().Name) }

// checkUsable returns why no request can be sent, or nil.
func (w *Wallet) checkUsable() error {
	w.checkExpiry()
	return context.Cause(w.ctx)
}

// sendSessionRequest makes one session request. The caller must have acquired w.queue.
func (w *Wallet) sendSessionRequest(ctx context.Context, method string, params map[string]any) (r sessionResult, err error) {
	request := newRequest("wc_sessionRequest", map[string]any{
		"chainId": w.dialect().chainID(w.config.Network),
		"request": map[string]any{"method": method, "params": params, "expiryTimestamp": time.Now().Add(requestTTL).Unix()},
	})
	defer w.queue.recordAnswer()
	err = w.peer.callWallet(ctx, w.currentPairing().Key, request, func() {}, &r)
	return r, err
}

func (w *Wallet) requestAddress(ctx context.Context) (string, error) {
	if time.Now().Before(w.addressRetryAt) {
		return "", w.addressError
	}
	release, err := w.queue.acquire(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	d := w.dialect()
	reply, err := w.sendSessionRequest(ctx, d.addressMethod, d.addressParams)
	if isWalletError(err) {
		w.addressError = fmt.Errorf("%w, and will be asked again in a minute", err)
		w.addressRetryAt = time.Now().Add(addressRetryDelay)
		return "", w.addressError
	}
	return d.readAddress(reply), err
}

// Network implements chain.Wallet. The wallet's account is on this network, as far as its chain id shows.
func (w *Wallet) Network(context.Context) (chia.Network, error) {
	return w.config.Network, w.checkUsable()
}

// Address implements chain.Wallet. The wallet is asked once for each pairing.
func (w *Wallet) Address(ctx context.Context) (chia.Hash, error) {
	if err := w.checkUsable(); err != nil {
		return chia.Hash{}, err
	}
	address := w.currentPairing().Address
	if address == "" {
		var err error
		if address, err = w.requestAddress(ctx); err != nil {
			return chia.Hash{}, err
		}
	}
	puzzleHash, err := w.config.Network.ParseAddress(address)
	if err != nil {
		return chia.Hash{}, fmt.Errorf("the wallet's address is not one of %s: %w", w.config.Network.Name, err)
	}
	w.updatePairing(func(p *pairing) { p.Address = address })
	return puzzleHash, nil
}

// Pay implements chain.Wallet. The wallet sends the money itself.
func (w *Wallet) Pay(ctx context.Context, request chain.PaymentRequest) (chain.Payment, error) {
	release, err := w.queue.acquire(ctx)
	if err == nil {
		defer release()
		err = w.checkUsable()
	}
	if outage := w.peer.outage(); err == nil && errors.Is(outage, chain.ErrRetryLater) {
		err = outage
	}
	if err != nil {
		return chain.Payment{}, fmt.Errorf("%w: %w", chain.ErrNotPaid, err)
	}
	d := w.dialect()
	_, err = w.sendSessionRequest(ctx, d.payMethod, map[string]any{
		"address": w.config.Network.Address(request.PuzzleHash), "amount": formatMojos(request.Amount), "fee": formatMojos(request.Fee),
	})
	return chain.Payment{}, d.explainPaymentError(err)
}

// SignsOnly implements chain.Wallet.
func (*Wallet) SignsOnly() bool { return false }
