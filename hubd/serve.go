package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"hotpotato/chain/sim"
	"hotpotato/hubd/cluster"
	"hotpotato/hubd/hub"
)

const (
	headerTimeout   = 10 * time.Second // also the TLS handshake timeout
	requestTimeout  = time.Minute      // longer than a wait_for_block call
	downloadTimeout = 10 * time.Minute
	shutdownTimeout = 5 * time.Second
	maxHeaderBytes  = 16 << 10
	// reservedFiles descriptors are not used for sockets, so that a full hub can
	// still reject connections and answer /healthz.
	reservedFiles = 100
)

func (c *command) Run(ctx context.Context) (err error) {
	c.Limits.Log = c.newLogger()
	c.Limits = c.Limits.WithDefaults()
	files, err := openFileLimit()
	if err != nil {
		return fmt.Errorf("reading the limit on open files: %w", err)
	}
	requested := c.Limits.MaxConnections
	c.Limits.MaxConnections = min(requested, c.maxSocketsForFileLimit(files))
	listener, origin, err := c.listen()
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	server := &http.Server{
		Handler:           mux,
		ConnState:         newConnLimiter(c.Limits).track,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       requestTimeout,
		WriteTimeout:      downloadTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(c.Limits.Log.Handler(), slog.LevelDebug), // anyone can cause these
	}
	// Deferred first so that it runs last, after long polls and sockets have
	// ended.
	defer shutDown(server)

	registry := newRegistry()
	var summaries []string
	var chain *sim.Node
	if c.Sim {
		summaries = append(summaries, c.resolveDataDirectory())
		if chain, err = c.serveChain(mux); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, chain.Close()) }()
		registry.MustRegister(newChainSizeGauge(chain))
	}
	if c.Watchtower.Tower {
		summary, stopTower, startErr := c.serveTower(ctx, mux, registry, chain)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, stopTower()) }()
		summaries = append(summaries, summary)
	}
	relay, stop, err := c.startHub()
	if err != nil {
		return err
	}
	defer stop()
	mux.Handle("/ws/", relay)
	mux.Handle("/healthz", relay)
	mux.Handle("/metrics", newMetricsHandler(registry, relay.Stats))
	if c.Dir != "" {
		mux.Handle("/", http.FileServer(http.Dir(c.Dir)))
	} else {
		mux.Handle("/{$}", landingPage{Name: c.Name, Address: c.Self, Practice: c.Sim, Tower: c.Watchtower.Tower, stats: relay.Stats})
	}

	fmt.Fprintln(os.Stderr, "listening on", origin)
	if c.Self != "" {
		fmt.Fprintln(os.Stderr, "players join at", c.Self)
	}
	for _, summary := range summaries {
		fmt.Fprintln(os.Stderr, summary)
	}
	if c.Limits.MaxConnections < requested {
		c.Limits.Log.Warn("the hard limit on open files allows fewer sockets than --max-total-connections",
			"files", files, "sockets", c.Limits.MaxConnections)
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

func (c *command) maxSocketsForFileLimit(files uint64) uint64 {
	available := files - min(reservedFiles, files/2)
	if c.Sim || c.Watchtower.Tower {
		return available / 2 // a player keeps as many connections to the chain and the tower
	}
	return available
}

func (c *command) newLogger() *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.LevelInfo}
	if c.Verbose {
		options.Level = slog.LevelDebug
	}
	if c.JSON {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

func (c *command) listen() (listener net.Listener, origin string, err error) {
	if c.Listen == "" {
		c.Listen = fmt.Sprintf(":%d", c.Port)
	}
	if listener, err = net.Listen("tcp", c.Listen); err != nil {
		return nil, "", err
	}
	if c.TLSCert == "" {
		return listener, "http://" + listener.Addr().String(), nil
	}
	origin = "https://" + listener.Addr().String()
	listener, err = withTLS(listener, c.TLSCert, c.TLSKey)
	return listener, origin, err
}

func (c *command) startHub() (relay *hub.Server, stop func(), err error) {
	if c.NATS == "" {
		relay = hub.New(c.Limits)
		return relay, relay.Close, nil
	}
	node, err := cluster.Join(c.NATS, c.Limits)
	if err != nil {
		return nil, nil, err
	}
	return node.Hub, node.Close, nil
}

// shutDown waits up to shutdownTimeout for requests; the process's exit ends
// the rest.
func shutDown(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	_ = server.Shutdown(ctx)
}
