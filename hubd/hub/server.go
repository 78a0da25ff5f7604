// Package hub is the server where players meet: a lobby, and a relay that
// passes frames between them without reading them. This package owns sockets
// and limits; the rules of the lobby are in package lobby.
package hub

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"hotpotato/hubd/hub/lobby"
	"hotpotato/internal/hubwire"
	"hotpotato/internal/shrink"
	"hotpotato/internal/socket"
)

const (
	// TickInterval is the period of lobby.Tick commands.
	TickInterval = 500 * time.Millisecond
	// maxIdleIntervals is how many keepalive intervals a socket may send nothing.
	maxIdleIntervals = 4
)

// Server is a hub. It serves both sockets and /healthz.
type Server struct {
	config  Config
	name    string // of this node
	cluster Cluster
	mux     *http.ServeMux
	memory  *socket.Budget
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	changed chan struct{} // wakes the broadcaster

	routes         routeTable // all that the relay needs, so that it never takes mu
	counts         counters
	lowMemoryTicks int // consecutive ticks for which evictLargestBuffers has found memory low

	mu               sync.Mutex
	lobby            *lobby.Lobby
	clients          map[uint64]*client // by ConnID.Socket
	lastSocketNumber uint64
	connections      uint64 // clients, and upgrades under way
	addresses        map[netip.Addr]*addressState
	players          map[string]*playerState
	offline          lobby.ExpiryList
	peakEntryCount   int // the largest total size of the maps since shrinkMaps reallocated them
}

// New starts a hub of one node, which runs until Close.
func New(config Config) *Server {
	single := &singleNode{}
	single.Replica = NewNode(config, "only", single)
	single.running.Go(single.runTicker)
	return single.Server
}

// NewNode starts a hub as one node of a cluster, under a name that no node has
// had before.
func NewNode(config Config, name string, cluster Cluster) Replica {
	config = config.WithDefaults()
	s := &Server{
		config:    config,
		name:      name,
		cluster:   cluster,
		mux:       http.NewServeMux(),
		memory:    socket.NewBudget(clampToInt(config.MaxBufferedBytes)),
		changed:   make(chan struct{}, 1),
		routes:    routeTable{byID: map[string]route{}},
		clients:   map[uint64]*client{},
		addresses: map[netip.Addr]*addressState{},
		players:   map[string]*playerState{},
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.lobby = lobby.New(outbox{s})
	s.mux.HandleFunc("GET "+hubwire.LobbyPath, s.upgradeHandler(lobby.LobbyConn))
	s.mux.HandleFunc("GET "+hubwire.GamePath, s.upgradeHandler(lobby.GameConn))
	s.mux.HandleFunc("GET /healthz", s.serveHealth)
	s.running.Go(s.runMaintenance)
	s.running.Go(s.runBroadcaster)
	return Replica{s}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Close closes every client with CloseGoingAway and waits for their goroutines.
// Player IDs survive a restart, so sessions resume afterwards.
func (s *Server) Close() {
	s.mu.Lock()
	s.stop()
	for _, c := range s.clients {
		c.conn.Close(websocket.CloseGoingAway, errStopping.Error())
	}
	s.mu.Unlock()
	s.running.Wait()
}

func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	if s.ctx.Err() != nil {
		http.Error(w, errStopping.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// withLock runs f under s.mu, and schedules a broadcast if the player list
// changed.
func (s *Server) withLock(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	if s.lobby.HasChanges() {
		s.wakeBroadcaster()
	}
}

// runMaintenance runs all periodic work, so that a socket needs no timer of its
// own.
func (s *Server) runMaintenance() {
	tick, keepalive := time.NewTicker(TickInterval), time.NewTicker(s.config.keepaliveInterval)
	defer tick.Stop()
	defer keepalive.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-tick.C:
			s.evictLargestBuffers()
			s.withLock(s.shrinkMaps)
		case now := <-keepalive.C:
			s.withLock(func() {
				s.expireAddresses(now)
				s.expirePlayers(now)
			})
			for _, c := range s.allClients() {
				if c.idleIntervals.Add(1) > maxIdleIntervals {
					c.conn.Close(hubwire.CloseIdleTimeout, "silent for too long")
				} else {
					c.conn.Send(keepaliveFrames[c.kind])
				}
			}
			s.removeStaleConns()
		}
	}
}

// shrinkMaps reallocates the server's maps when their entry count falls below
// half of peakEntryCount.
func (s *Server) shrinkMaps() {
	size := len(s.clients) + len(s.addresses) + len(s.players) + s.lobby.Size()
	if s.peakEntryCount = max(s.peakEntryCount, size); 2*size >= s.peakEntryCount {
		return
	}
	s.peakEntryCount = size
	shrink.Map(&s.clients)
	shrink.Map(&s.addresses)
	shrink.Map(&s.players)
	s.offline.Shrink()
	s.routes.shrink()
	s.lobby.Shrink()
}

func (s *Server) allClients() []*client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.clients))
}

// sleep waits for d, or until the hub stops.
func (s *Server) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-s.ctx.Done():
	}
}
