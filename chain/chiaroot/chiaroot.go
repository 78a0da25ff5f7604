// Package chiaroot finds the Chia installation on this computer, and connects
// to its services over mutual TLS with the ports and certificates in its root
// directory.
package chiaroot

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// A Root is Chia's root directory: the one that holds config/config.yaml.
type Root string

// A Service is one of Chia's programs, by its name in the configuration.
type Service string

// The services that a player needs.
const (
	FullNode Service = "full_node"
	Wallet   Service = "wallet"
)

// URL is the placeholder base URL for [Root.Client], which dials the configured
// address.
const URL = "https://localhost"

// tlsServerName is the name in every certificate that Chia generates.
const tlsServerName = "chia.net"

// Find returns the root at dir or, if dir is empty, at Chia's default location.
// It fails if Chia is not set up there.
func Find(dir string) (Root, error) {
	dir = cmp.Or(strings.Trim(dir, `"' `), os.Getenv("CHIA_ROOT"), "~/.chia/mainnet")
	if rest, atHome := strings.CutPrefix(filepath.ToSlash(dir), "~/"); atHome {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(home, rest)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	_, err = Root(dir).newDialer()
	if err == nil {
		_, err = Root(dir).readAddress(Wallet)
	}
	return Root(dir), err
}

// HasFullNode reports whether a full node has stored a chain under r. An installation that runs only
// a wallet has not.
func (r Root) HasFullNode() bool {
	databases, _ := fs.Glob(os.DirFS(string(r)), "db/blockchain_v*.sqlite") // the pattern is valid
	return len(databases) > 0
}

// Client returns a client of service that rereads the root for each connection,
// so that it survives a change of port or certificate, and a directory that is
// temporarily unavailable.
func (r Root) Client(service Service) *http.Client {
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		dialer, err := r.newDialer()
		if err != nil {
			return nil, err
		}
		address, err := r.readAddress(service)
		if err != nil {
			return nil, err
		}
		return dialer.DialContext(ctx, network, address)
	}
	return &http.Client{Transport: &http.Transport{DialTLSContext: dial, IdleConnTimeout: 30 * time.Second}}
}

func (r Root) readAddress(service Service) (string, error) {
	text, err := os.ReadFile(filepath.Join(string(r), "config", "config.yaml"))
	if err != nil {
		return "", r.wrapError(err)
	}
	type section struct {
		Port uint16 `yaml:"rpc_port"`
	}
	var config struct {
		Host     string  `yaml:"self_hostname"`
		FullNode section `yaml:"full_node"`
		Wallet   section `yaml:"wallet"`
	}
	if err := yaml.Unmarshal(text, &config); err != nil {
		return "", r.wrapError(err)
	}
	port := map[Service]uint16{FullNode: config.FullNode.Port, Wallet: config.Wallet.Port}[service]
	if port == 0 {
		return "", r.wrapError(fmt.Errorf("config.yaml has no %s.rpc_port", service))
	}
	return net.JoinHostPort(cmp.Or(config.Host, "localhost"), strconv.Itoa(int(port))), nil
}

// newDialer uses the wallet's client certificate, which both services accept.
func (r Root) newDialer() (*tls.Dialer, error) {
	ssl := filepath.Join(string(r), "config", "ssl")
	authority, err := os.ReadFile(filepath.Join(ssl, "ca", "private_ca.crt"))
	if err != nil {
		return nil, r.wrapError(err)
	}
	trusted := x509.NewCertPool()
	if !trusted.AppendCertsFromPEM(authority) {
		return nil, r.wrapError(errors.New("private_ca.crt holds no certificate"))
	}
	pair := filepath.Join(ssl, "wallet", "private_wallet")
	clientCert, err := tls.LoadX509KeyPair(pair+".crt", pair+".key")
	if err != nil {
		return nil, r.wrapError(err)
	}
	return &tls.Dialer{Config: &tls.Config{RootCAs: trusted, ServerName: tlsServerName, Certificates: []tls.Certificate{clientCert}}}, nil
}

func (r Root) wrapError(err error) error {
	if missing, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no Chia set-up in %s: it lacks %s", r, strings.TrimPrefix(missing.Path, string(r)+string(filepath.Separator)))
	}
	return fmt.Errorf("the Chia set-up in %s cannot be read: %w", r, err)
}
