package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"hotpotato/hubclient"
	"hotpotato/internal/hubwire"
)

func TestThePageAndTheMetricsCountPlayers(t *testing.T) {
	origin, stop := startHubd(t, "--name", "Ann's <b>hub")
	defer stop()
	address, err := hubclient.ParseAddress(origin)
	require.NoError(t, err)
	player := hubclient.Connect(hubclient.Config{Address: address, Token: "token", Alias: "Bob"})
	defer player.Close()
	for event := range player.Events() {
		if _, joined := event.(hubclient.Joined); joined {
			break
		}
	}
	page := fetchBody(t, http.MethodGet, origin)
	for _, expected := range []string{"Ann&#39;s &lt;b&gt;hub", "1 player is", "<code>" + origin + "</code>"} {
		require.Contains(t, page, expected)
	}
	require.Subset(t, strings.Split(fetchBody(t, http.MethodGet, origin+"/metrics"), "\n"),
		[]string{"hub_players 1", "hub_sockets 2", "hub_nodes 1", "hub_relayed_frames_total 0"})
}

func TestIdleConnectionsAreBounded(t *testing.T) {
	origin, stop := startHubd(t, "--max-total-connections", "1")
	defer stop()
	var last net.Conn
	for range minHTTPConns + 1 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(origin, "http://"))
		require.NoError(t, err)
		defer conn.Close()
		last = conn
	}
	require.NoError(t, last.SetReadDeadline(time.Now().Add(headerTimeout/2)))
	_, err := last.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
}

func TestHubAtFileLimitRejectsSocketsAndServesHealth(t *testing.T) {
	t.Run("alone", func(t *testing.T) { requireSocketLimit(t, 30, newHubdCommand(t)) })
	t.Run("with a chain", func(t *testing.T) { requireSocketLimit(t, 15, newHubdCommand(t, "--sim")) })
}

func requireSocketLimit(t *testing.T, sockets int, plain *exec.Cmd) {
	const files = 60
	limited := exec.CommandContext(t.Context(), "sh", append([]string{"-c", fmt.Sprint("ulimit -n ", files, ` && exec "$0" "$@"`)}, plain.Args...)...)
	limited.Env = plain.Env
	origin, stop := startCommand(t, limited)
	defer stop()
	dial := func() (status int) {
		ws, response, err := websocket.DefaultDialer.DialContext(t.Context(), "ws"+strings.TrimPrefix(origin, "http")+hubwire.GamePath, nil)
		if err == nil {
			t.Cleanup(func() { ws.Close() })
		}
		require.NotNil(t, response, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	for range sockets {
		require.Equal(t, http.StatusSwitchingProtocols, dial())
	}
	require.Equal(t, http.StatusServiceUnavailable, dial())
	require.Equal(t, "ok\n", fetchBody(t, http.MethodGet, origin+"/healthz"))
}

// writeCertificate writes a new loopback certificate with the given
// modification time, and returns a pool that trusts only it.
func writeCertificate(t *testing.T, chainFile, keyFile string, modTime time.Time) *x509.CertPool {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	chain := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	require.NoError(t, os.WriteFile(chainFile, chain, 0o600))
	require.NoError(t, os.Chtimes(chainFile, modTime, modTime))
	require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(chain)
	return roots
}

func TestARenewedCertificateNeedsNoRestart(t *testing.T) {
	chainFile, keyFile := filepath.Join(t.TempDir(), "chain.pem"), filepath.Join(t.TempDir(), "key.pem")
	first := writeCertificate(t, chainFile, keyFile, time.Unix(1, 0))
	origin, stop := startHubd(t, "--tls-cert", chainFile, "--tls-key", keyFile)
	defer stop()
	checkHealth := func(roots *x509.CertPool) error {
		client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
		response, err := client.Get(origin + "/healthz")
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	require.NoError(t, checkHealth(first))
	require.NoError(t, os.WriteFile(chainFile, []byte("half written"), 0o600))
	require.NoError(t, checkHealth(first))
	require.NoError(t, checkHealth(writeCertificate(t, chainFile, keyFile, time.Unix(2, 0))))
	require.Error(t, checkHealth(first))
}
