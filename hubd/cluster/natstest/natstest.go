// Package natstest runs a real NATS server inside a test.
package natstest

import (
	"net"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
)

// A Server listens on loopback until its test ends, and keeps its URL across a restart.
type Server struct {
	URL string

	t          testing.TB
	port       int
	maxPayload int32
	running    *server.Server
}

// New starts a server. A maxPayload of 0 leaves the default, 1 MiB.
func New(t testing.TB, maxPayload int32) *Server {
	s := &Server{t: t, port: server.RANDOM_PORT, maxPayload: maxPayload}
	s.Start()
	t.Cleanup(s.Stop)
	return s
}

// Start starts or restarts the server.
func (s *Server) Start() {
	running, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: s.port, MaxPayload: s.maxPayload, NoLog: true, NoSigs: true})
	require.NoError(s.t, err)
	running.Start()
	require.True(s.t, running.ReadyForConnections(time.Minute))
	s.URL, s.port, s.running = running.ClientURL(), running.Addr().(*net.TCPAddr).Port, running
}

// Stop drops every connection.
func (s *Server) Stop() {
	s.running.Shutdown()
	s.running.WaitForShutdown()
}
