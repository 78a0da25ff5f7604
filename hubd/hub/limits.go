package hub

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"hotpotato/hubd/hub/lobby"
	"hotpotato/internal/hubwire"
)

// A socket that is throttled for this many consecutive windows is closed.
const maxThrottledWindows = 3

var errStopping = errors.New("the hub is stopping")

// addressState is shared by the sockets of one IP address. Its rate limiters
// are charged for their messages until they name a player.
type addressState struct {
	ip          netip.Addr
	connections uint64
	lastUsed    time.Time
	limiters    [lobby.ConnKindCount]*rateLimiters
	syncLimiter *rate.Limiter // limits cluster syncs to look up unknown relay targets
}

// acquireConnSlot reserves a connection slot for r. Free it with
// releaseConnSlot.
func (s *Server) acquireConnSlot(r *http.Request) (*addressState, error) {
	ip := ClientIP(r, s.config.TrustProxy)
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.addresses[ip]
	switch {
	case s.ctx.Err() != nil:
		return nil, errStopping
	case s.connections >= s.config.MaxConnections:
		return nil, fmt.Errorf("the hub is full: limit is %d connections", s.config.MaxConnections)
	case a == nil:
		a = &addressState{ip: ip, limiters: s.newRateLimiters(), syncLimiter: s.newWindowLimiter(s.config.LobbyMessages)}
		s.addresses[ip] = a
	case a.connections >= s.config.MaxConnectionsPerIP:
		return nil, fmt.Errorf("too many connections from your address: limit is %d", s.config.MaxConnectionsPerIP)
	}
	a.connections++
	s.connections++
	s.running.Add(1)
	return a, nil
}

func (s *Server) releaseConnSlot(a *addressState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a.connections--
	a.lastUsed = time.Now()
	s.connections--
	s.running.Done()
}

// expireAddresses deletes idle addresses whose rate limiters have refilled by
// now.
func (s *Server) expireAddresses(now time.Time) {
	for ip, a := range s.addresses {
		if a.connections == 0 && now.Sub(a.lastUsed) > s.config.rateWindow() {
			delete(s.addresses, ip)
		}
	}
}

// ClientIP returns the address that r is counted against. With trustProxy it is
// the last X-Forwarded-For entry, since the client controls the earlier ones.
func ClientIP(r *http.Request, trustProxy bool) netip.Addr {
	if trustProxy {
		hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		if last, err := netip.ParseAddr(strings.TrimSpace(hops[strings.LastIndex(hops, ",")+1:])); err == nil {
			return maskIPv6(last)
		}
	}
	return RemoteIP(r.RemoteAddr)
}

// RemoteIP is ClientIP for a connection's remote address.
func RemoteIP(address string) netip.Addr {
	remote, _ := netip.ParseAddrPort(address) // a listener without addresses counts as one
	return maskIPv6(remote.Addr())
}

// maskIPv6 reduces an IPv6 ip to its /64, which one subscriber controls.
func maskIPv6(ip netip.Addr) netip.Addr {
	if ip = ip.Unmap(); ip.Is6() {
		return netip.PrefixFrom(ip, 64).Masked().Addr()
	}
	return ip
}

// rateLimiters holds a sender's token buckets. It outlives a socket.
type rateLimiters struct{ messages, bytes *rate.Limiter }

func (s *Server) newRateLimiters() [lobby.ConnKindCount]*rateLimiters {
	c := s.config
	return [lobby.ConnKindCount]*rateLimiters{
		{s.newWindowLimiter(c.LobbyMessages), s.newWindowLimiter(c.LobbyBytes)},
		{s.newWindowLimiter(c.GameMessages), s.newWindowLimiter(c.GameBytes)},
	}
}

func (s *Server) newWindowLimiter(n uint64) *rate.Limiter {
	return rate.NewLimiter(rate.Limit(float64(n)/s.config.rateWindow().Seconds()), clampToInt(n))
}

// reserveTokens takes n tokens from limiter and returns how long the sender
// must wait.
func reserveTokens(limiter *rate.Limiter, n int, now time.Time) (wait time.Duration) {
	for ; n > 0; n -= limiter.Burst() {
		wait = limiter.ReserveN(now, min(n, limiter.Burst())).DelayFrom(now)
	}
	return wait
}

// rateMeter counts what a socket has sent and not yet been charged for.
type rateMeter struct {
	limiters     *rateLimiters
	messages     int
	throttledFor time.Duration // since the last unthrottled read
}

// throttle charges bytes and the pending messages, and suspends reading while
// the sender is over its rate.
func (c *client) throttle(bytes int) {
	m := &c.meter
	if m.messages == 0 && bytes == 0 {
		return
	}
	now := time.Now()
	wait := max(reserveTokens(m.limiters.messages, m.messages, now), reserveTokens(m.limiters.bytes, bytes, now))
	m.messages = 0
	if wait == 0 {
		m.throttledFor = 0
		return
	}
	limit := maxThrottledWindows * c.server.config.rateWindow()
	c.server.sleep(min(wait, limit))
	if m.throttledFor += wait; m.throttledFor > limit {
		c.server.counts.rateLimited.Add(1)
		c.conn.Close(hubwire.CloseRateLimited, "over the rate limit")
	}
}

// usePlayerLimiters switches the socket to the rate limiters of p. The message
// that named p is charged to both the address and p, so that neither
// reconnecting nor inventing tokens resets a limit.
func (c *client) usePlayerLimiters(p *playerState) {
	c.meter.limiters = c.address.limiters[c.kind]
	c.afterReadBurst(0)
	c.meter.limiters = p.limiters[c.kind]
	c.meter.messages++
	c.throttle(0)
}
