// Package chiatest is a lightweight fake of a Chia installation: a root
// directory and, behind its certificates, our simulator and a practice wallet.
package chiatest

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chiaroot"
	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/chain/wallet"
)

// Fields are the JSON fields of a reply.
type Fields = map[string]any

// Chia is one fake installation.
type Chia struct {
	Root         chiaroot.Root
	Node, Wallet *httptest.Server

	chain          *sim.Node
	practiceWallet *wallet.Practice
	overrides      sync.Map
}

// Start serves a node and a wallet on a chain, until the test ends.
func Start(t *testing.T, simulator *sim.Node) *Chia {
	var seed [32]byte
	rand.Read(seed[:])
	c := &Chia{Root: chiaroot.Root(t.TempDir()), chain: simulator, practiceWallet: wallet.NewPractice(seed, simulator)}
	_, err := c.practiceWallet.Balance(t.Context())
	require.NoError(t, err)

	config := c.writeCertificates(t)
	serve := func(handler http.HandlerFunc) *httptest.Server {
		server := httptest.NewUnstartedServer(handler)
		server.TLS, server.Config.ErrorLog = config, log.New(io.Discard, "", 0)
		server.StartTLS()
		t.Cleanup(server.Close)
		return server
	}
	c.Wallet = serve(c.serveWallet)
	c.Node = serve(func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = "/rpc" + r.URL.Path
		simulator.ServeHTTP(w, r)
	})
	port := func(server *httptest.Server) int { return server.Listener.Addr().(*net.TCPAddr).Port }
	c.writeConfigFile(t, "config.yaml", fmt.Appendf(nil,
		"self_hostname: &host 127.0.0.1\nfull_node: {host: *host, rpc_port: %d}\nwallet: {rpc_port: %d}\n", port(c.Node), port(c.Wallet)))
	return c
}

// Override has the wallet answer one call with these fields from now on.
func (c *Chia) Override(method string, fields Fields) { c.overrides.Store(method, fields) }

func (c *Chia) writeConfigFile(t *testing.T, name string, content []byte) {
	path := filepath.Join(string(c.Root), "config", name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, content, 0o600))
}

// writeCertificates uses one certificate for the CA, the services and the
// client.
func (c *Chia) writeCertificates(t *testing.T) *tls.Config {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{"chia.net"}, NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)

	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	c.writeConfigFile(t, "ssl/ca/private_ca.crt", text)
	c.writeConfigFile(t, "ssl/wallet/private_wallet.crt", text)
	c.writeConfigFile(t, "ssl/wallet/private_wallet.key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	clients := x509.NewCertPool()
	clients.AppendCertsFromPEM(text)
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		ClientAuth:   tls.RequireAndVerifyClientCert, ClientCAs: clients,
	}
}

func (c *Chia) serveWallet(w http.ResponseWriter, r *http.Request) {
	method := r.URL.Path[1:]
	reply := Fields{"success": true}
	if override, ok := c.overrides.Load(method); ok {
		maps.Copy(reply, override.(Fields))
	} else if fields, err := c.callWalletMethod(r.Context(), method, r.Body); err != nil {
		reply = Fields{"success": false, "error": err.Error()}
	} else {
		maps.Copy(reply, fields)
	}
	_ = json.NewEncoder(w).Encode(reply) // the caller may have gone
}

func (c *Chia) callWalletMethod(ctx context.Context, method string, body io.Reader) (Fields, error) {
	network, err := c.chain.Network(ctx)
	if err != nil {
		return nil, err
	}
	switch method {
	case string(rpc.GetNetworkInfo):
		return Fields{"network_name": network.Name, "network_prefix": network.Prefix, "genesis_challenge": network.Genesis}, nil
	case string(rpc.GetSyncStatus):
		return Fields{"synced": true}, nil
	case string(rpc.GetHeightInfo):
		peak, err := c.chain.Peak(ctx)
		return Fields{"height": peak.Height}, err
	case string(rpc.GetWalletBalance):
		balance, err := c.practiceWallet.Balance(ctx)
		return Fields{"wallet_balance": Fields{"spendable_balance": uint64(balance), "unspent_coin_count": c.practiceWallet.CoinCount(), "fingerprint": 1}}, err
	case string(rpc.GetNextAddress):
		address, err := c.practiceWallet.Address(ctx)
		return Fields{"address": network.Address(address)}, err
	case string(rpc.CreateTransaction):
		var request rpc.Transaction
		if err := json.NewDecoder(body).Decode(&request); err != nil {
			return nil, err
		}
		coin := request.Additions[0]
		payment, err := c.practiceWallet.PayWith(ctx,
			chain.PaymentRequest{PuzzleHash: coin.PuzzleHash, Amount: coin.Amount, Fee: request.Fee, Expiry: request.Expiry},
			wallet.CoinSelection{ExcludedIDs: request.ExcludedCoinIDs, RequiredID: request.PrimaryCoinID})
		return Fields{"signed_tx": Fields{"spend_bundle": payment.Bundle}}, err
	}
	return nil, rpc.ErrMethodNotFound
}
