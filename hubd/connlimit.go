package main

import (
	"math"
	"net"
	"net/http"
	"net/netip"
	"sync"

	"hotpotato/hubd/hub"
)

// connLimiter bounds the connections that are not WebSockets, which the hub's
// own limits never see: those in a handshake, idle ones, and RPC calls to the
// practice chain.
type connLimiter struct {
	limits hub.Config

	mu        sync.Mutex
	conns     map[net.Conn]netip.Addr
	countByIP map[netip.Addr]uint64
}

const (
	// httpConnsPerSocket allows each player a few concurrent calls to the chain.
	httpConnsPerSocket = 2
	// minHTTPConns lets a hub with tiny limits still answer that it is full.
	minHTTPConns = 64
)

func newConnLimiter(limits hub.Config) *connLimiter {
	return &connLimiter{limits: limits, conns: map[net.Conn]netip.Addr{}, countByIP: map[netip.Addr]uint64{}}
}

func (l *connLimiter) track(conn net.Conn, state http.ConnState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch state {
	case http.StateNew:
		ip := hub.RemoteIP(conn.RemoteAddr().String())
		if !l.hasCapacity(ip) {
			conn.Close()
			return
		}
		l.conns[conn] = ip
		l.countByIP[ip]++
	case http.StateHijacked, http.StateClosed:
		ip, admitted := l.conns[conn]
		if !admitted {
			return
		}
		delete(l.conns, conn)
		if l.countByIP[ip]--; l.countByIP[ip] == 0 {
			delete(l.countByIP, ip)
		}
	}
}

func (l *connLimiter) hasCapacity(ip netip.Addr) bool {
	perIPLimit := l.limits.MaxConnectionsPerIP
	if l.limits.TrustProxy {
		perIPLimit = math.MaxUint64 // every connection has the proxy's address
	}
	return uint64(len(l.conns)) < max(l.limits.MaxConnections, minHTTPConns) && l.countByIP[ip]/httpConnsPerSocket < max(perIPLimit, minHTTPConns)
}
