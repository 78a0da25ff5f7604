package main

import (
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hotpotato/internal/hubwire"
)

// These benchmarks cover what hubcheck cannot: it has no TLS, and connects to
// one address.

type gameSocket struct {
	*websocket.Conn
	id string
}

func identify(b *testing.B, dialer *websocket.Dialer, origin string) gameSocket {
	ws, _, err := dialer.Dial(origin+hubwire.GamePath, nil) //nolint:bodyclose // the dialer owns the body
	require.NoError(b, err)
	b.Cleanup(func() { ws.Close() })
	require.NoError(b, ws.WriteMessage(websocket.BinaryMessage, hubwire.GameMessage{Type: hubwire.Identify, Token: rand.Text()}.Encode()))
	_, frame, err := ws.ReadMessage()
	require.NoError(b, err)
	registered, err := hubwire.DecodeGameMessage(frame)
	require.NoError(b, err)
	return gameSocket{ws, registered.PlayerID}
}

func (s gameSocket) relayTo(to gameSocket, payload []byte) error {
	if err := s.WriteMessage(websocket.BinaryMessage, append(hubwire.AddressedHeader(to.id), payload...)); err != nil {
		return err
	}
	for {
		if _, frame, err := to.ReadMessage(); err != nil || !hubwire.IsControl(frame) {
			return err
		} else if m, _ := hubwire.DecodeGameMessage(frame); m.Type != hubwire.Keepalive {
			return fmt.Errorf("the hub said %s", m.Type)
		}
	}
}

func BenchmarkHubUnderTLS(b *testing.B) {
	const sockets = 5000
	certServer := httptest.NewTLSServer(nil) // only for its loopback certificate
	defer certServer.Close()
	key, err := x509.MarshalPKCS8PrivateKey(certServer.TLS.Certificates[0].PrivateKey)
	require.NoError(b, err)
	pemFile := filepath.Join(b.TempDir(), "both.pem")
	require.NoError(b, os.WriteFile(pemFile, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certServer.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))

	hub := startHub(b, "--tls-cert", pemFile, "--tls-key", pemFile)
	dialer := &websocket.Dialer{TLSClientConfig: certServer.Client().Transport.(*http.Transport).TLSClientConfig}
	before := hub.readProcStat(b).ResidentMemory()
	for range sockets {
		identify(b, dialer, "wss://"+hub.host)
	}
	b.ReportMetric(float64(hub.readProcStat(b).ResidentMemory()-before)/1024/sockets, "KiB")
}

// BenchmarkHubCluster is ping-pong in which each pair has a player on each of two nodes.
func BenchmarkHubCluster(b *testing.B) {
	const pairs, messagesEach = 50, 2000
	natsServer := filepath.Join(b.TempDir(), "nats-server")
	require.NoError(b, exec.Command("go", "build", "-o", natsServer, "github.com/nats-io/nats-server/v2").Run())
	nats := startServer(b, func(host string) *exec.Cmd {
		address, port, _ := net.SplitHostPort(host)
		return exec.Command(natsServer, "--addr", address, "--port", port)
	})
	nodes := [2]serverProcess{startHub(b, "--nats", "nats://"+nats.host), startHub(b, "--nats", "nats://"+nats.host)}
	var ends [pairs][2]gameSocket
	for i := range ends {
		for side, node := range nodes {
			ends[i][side] = identify(b, websocket.DefaultDialer, "ws://"+node.host)
		}
	}

	seconds := func() (inNodes, inNATS float64) {
		return nodes[0].readProcStat(b).CPUTime() + nodes[1].readProcStat(b).CPUTime(), nats.readProcStat(b).CPUTime()
	}
	nodesBefore, natsBefore := seconds()
	var playing errgroup.Group
	for _, pair := range ends {
		playing.Go(func() (err error) {
			for i := 0; i < messagesEach && err == nil; i++ {
				err = pair[i%2].relayTo(pair[1-i%2], make([]byte, 300))
			}
			return err
		})
	}
	require.NoError(b, playing.Wait())
	nodesAfter, natsAfter := seconds()
	b.ReportMetric((nodesAfter-nodesBefore)*1e9/(pairs*messagesEach), "nodes-ns/message")
	b.ReportMetric((natsAfter-natsBefore)*1e9/(pairs*messagesEach), "nats-ns/message")
}
