package walletconnect

import (
	"context"
	"crypto/ecdh"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"hotpotato/chain"
)

const sessionTTL = 7 * 24 * time.Hour

// A pairing is all that must survive a restart.
type pairing struct {
	// Key encrypts the session's topic, and PairingKey the topic on which it was
	// proposed.
	Key        symmetricKey `json:"Key"`
	PairingKey symmetricKey `json:"PairingKey,omitzero"`
	// Name is what the wallet calls itself, and Account is its chain and fingerprint.
	Name    string    `json:"Name"`
	Account string    `json:"Account"`
	Expiry  time.Time `json:"Expiry"`
	Address string    `json:"Address"`
}

// pair shows a new URI, and waits for a wallet to settle a session on one of
// chains.
func (w *Wallet) pair(ctx context.Context, chains []string) error {
	secret, err := ecdh.X25519().GenerateKey(rand.Reader)
	if err != nil {
		return err
	}
	pairingKey, expiry := randomKey(), time.Now().Add(requestTTL).Unix()
	if err := w.peer.subscribeKey(ctx, pairingKey); err != nil {
		return err
	}
	proposal := newRequest("wc_sessionPropose", map[string]any{
		"relays": []any{map[string]any{"protocol": "irn"}},
		"proposer": map[string]any{
			"publicKey": hex.EncodeToString(secret.PublicKey().Bytes()),
			"metadata": map[string]any{
				"name": "Hot Potato", "description": "Two-player games in a state channel", "url": "http://localhost", "icons": []string{},
			},
		},
		"requiredNamespaces": map[string]any{},
		"optionalNamespaces": map[string]any{
			"chia": map[string]any{"chains": chains, "methods": allMethods(), "events": []string{}},
		},
		"expiryTimestamp": expiry,
	})
	show := func() {
		w.config.Show("Scan this code with Sage, or paste its text under WalletConnect in Chia's wallet, and approve the connection there.",
			fmt.Sprintf("wc:%s@2?expiryTimestamp=%d&relay-protocol=irn&symKey=%x", pairingKey.topic(), expiry, pairingKey))
	}
	defer w.config.Show("", "")
	var reply struct {
		ResponderPublicKey string `json:"responderPublicKey"`
	}
	if err := w.peer.callWallet(ctx, pairingKey, proposal, show, &reply); err != nil {
		return explainPairingError(err, w.config.Network.Name)
	}
	k, err := deriveSessionKey(secret, reply.ResponderPublicKey)
	if err != nil {
		return fmt.Errorf("invalid wallet public key: %w", err)
	}
	w.updatePairing(func(p *pairing) { *p = pairing{Key: k, PairingKey: pairingKey} })
	if err := w.peer.subscribeKey(ctx, k); err != nil {
		return err
	}
	select {
	case <-w.settled:
		return nil
	case <-time.After(requestTTL):
		return errRequestExpired
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// handleWalletRequest applies a request from the wallet, received on the topic
// of key from.
func (w *Wallet) handleWalletRequest(from symmetricKey, request rpcMessage) {
	previous := w.currentPairing()
	if from == previous.PairingKey && request.Method == "wc_pairingDelete" {
		w.updatePairing(func(p *pairing) { p.PairingKey = symmetricKey{} })
		w.terminate(errors.New("the wallet has deleted the pairing"))
	}
	var granted grant
	if from != previous.Key || json.Unmarshal(request.Params, &granted) != nil {
		return
	}
	switch request.Method {
	case "wc_sessionSettle":
		w.queue.recordAnswer()
		name := granted.Controller.Metadata.Name
		if account, err := granted.selectAccount(dialectOf(name), w.config.Network); err != nil {
			w.terminate(err)
		} else if previous.Account == "" {
			w.updatePairing(func(p *pairing) { p.Name, p.Account, p.Expiry = name, account, time.Unix(granted.Expiry, 0) })
			close(w.settled)
		}
	case "wc_sessionUpdate":
		if account, err := granted.selectAccount(dialectOf(previous.Name), w.config.Network); err != nil {
			w.terminate(err)
		} else if account != previous.Account {
			w.terminate(errors.New("the wallet has changed to another key")) // whose address we do not have
		}
	case "wc_sessionExtend":
		w.updatePairing(func(p *pairing) { p.Expiry = time.Now().Add(sessionTTL) })
	case "wc_sessionDelete":
		w.updatePairing(func(p *pairing) { p.Key = symmetricKey{} })
		w.terminate(errors.New("the wallet has disconnected"))
	}
}

// terminate erases the saved pairing, and fails every later call with cause.
func (w *Wallet) terminate(cause error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx.Err() == nil {
		w.config.Save(nil)
		w.cancel(fmt.Errorf("%w: %w", cause, chain.ErrWalletDisconnected))
	}
}

// deletePairing tells the wallet to delete the session and the pairing, unless it has deleted
// them itself. Chia's GUI lists an app until its pairing is deleted.
func (w *Wallet) deletePairing() {
	ctx, cancel := context.WithTimeout(w.peer.ctx, deletePairingTimeout)
	defer cancel()
	paired, reason := w.currentPairing(), map[string]any{"code": 6000, "message": "User disconnected."}
	// If these are lost, the wallet's side expires by itself.
	if paired.Key != (symmetricKey{}) {
		_ = w.peer.publishRequest(ctx, paired.Key, newRequest("wc_sessionDelete", reason))
	}
	if paired.PairingKey != (symmetricKey{}) {
		_ = w.peer.publishRequest(ctx, paired.PairingKey, newRequest("wc_pairingDelete", reason))
	}
}

// resume subscribes to the topics of the saved pairing.
func (w *Wallet) resume(ctx context.Context, saved pairing) error {
	if saved.PairingKey != (symmetricKey{}) {
		if err := w.peer.subscribeKey(ctx, saved.PairingKey); err != nil {
			return err
		}
	}
	return w.peer.subscribeKey(ctx, saved.Key)
}

// checkExpiry terminates an expired session, and extends one with under half of
// sessionTTL left.
func (w *Wallet) checkExpiry() {
	previous := w.currentPairing()
	switch left := time.Until(previous.Expiry); {
	case previous.Account == "":
	case left <= 0:
		w.terminate(errors.New("the pairing has expired"))
	case left < sessionTTL/2 && w.extending.CompareAndSwap(false, true):
		w.peer.workers.Go(func() {
			defer w.extending.Store(false)
			if w.peer.callWallet(w.peer.ctx, previous.Key, newRequest("wc_sessionExtend", struct{}{}), func() {}, new(bool)) == nil {
				w.updatePairing(func(p *pairing) { p.Expiry = time.Now().Add(sessionTTL) })
			}
		})
	}
}

func (w *Wallet) currentPairing() pairing {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.pairing
}

func (w *Wallet) updatePairing(edit func(*pairing)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edit(&w.pairing)
	switch {
	case w.ctx.Err() != nil: // a late answer must not restore what terminate has erased
	case w.pairing.Account == "":
		w.config.Save(nil)
	default:
		w.config.Save(mustMarshal(w.pairing))
	}
}
