package hub

import (
	"cmp"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"hotpotato/internal/hubwire"
)

// A broadcast's CPU cost is estimated from its bytes and sockets. Broadcasts
// are limited to one second of cost per second, with a burst of
// broadcastCostBurst.
const (
	costPerByte        = 10 * time.Nanosecond
	costPerSocket      = 50 * time.Microsecond
	maxBroadcastCost   = 5 * time.Second
	broadcastCostBurst = 2 * time.Second

	// minBroadcastInterval is also the quiet period that ends debouncing.
	minBroadcastInterval = 20 * time.Millisecond
	maxDebounceDelay     = time.Second
)

// broadcastPlan is the messages and recipients of one broadcast. Each message
// is encoded once, outside the lock.
type broadcastPlan struct {
	list, changes                    hubwire.LobbyMessage
	listRecipients, changeRecipients []*client
}

func (s *Server) wakeBroadcaster() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *Server) runBroadcaster() {
	costLimiter := rate.NewLimiter(rate.Limit(time.Second.Microseconds()), int(broadcastCostBurst.Microseconds()))
	var cost time.Duration
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.changed:
		}
		s.debounceChanges(min(8*cost, maxDebounceDelay))
		r := s.planBroadcast()
		slices.SortFunc(r.list.Players, func(a, b hubwire.Player) int {
			return cmp.Or(cmp.Compare(a.Alias, b.Alias), cmp.Compare(a.ID, b.ID))
		})
		cost = min(s.sendToAll(r.changes, r.changeRecipients)+s.sendToAll(r.list, r.listRecipients), maxBroadcastCost)
		s.sleep(max(reserveTokens(costLimiter, int(cost.Microseconds()), time.Now()), minBroadcastInterval))
	}
}

// debounceChanges waits up to maxDelay for the lobby to stop changing, so that
// many joins cost a few broadcasts in all.
func (s *Server) debounceChanges(maxDelay time.Duration) {
	for ; maxDelay >= minBroadcastInterval; maxDelay -= minBroadcastInterval {
		s.sleep(minBroadcastInterval)
		select {
		case <-s.changed:
		default:
			return
		}
	}
}

// planBroadcast skips a client with a write backlog and marks it as needing the
// full list, so that outdated lists never accumulate.
func (s *Server) planBroadcast() broadcastPlan {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := broadcastPlan{list: hubwire.LobbyMessage{Type: hubwire.PlayerList}, changes: hubwire.LobbyMessage{Type: hubwire.PlayerChanges}}
	changed := s.lobby.HasChanges()
	r.changes.Players, r.changes.Removed = s.lobby.TakeChanges()
	for _, c := range s.clients {
		switch {
		case !c.subscribed || !changed && !c.needsFullList:
		case c.conn.HasBacklog():
			s.scheduleFullList(c)
		case c.changesOnly.Load() && !c.needsFullList:
			r.changeRecipients = append(r.changeRecipients, c)
		default:
			c.needsFullList = false
			r.listRecipients = append(r.listRecipients, c)
		}
	}
	if len(r.listRecipients) > 0 {
		r.list.Players = s.lobby.Players()
	}
	return r
}

func (s *Server) scheduleFullList(c *client) {
	c.needsFullList = true
	s.wakeBroadcaster()
}

func (s *Server) sendToAll(m hubwire.LobbyMessage, clients []*client) (cost time.Duration) {
	if len(clients) == 0 {
		return 0
	}
	frame := m.Encode()
	for _, c := range clients {
		if c.conn.Queue(nil, frame) {
			c.conn.Flush()
		} else {
			s.withLock(func() { s.scheduleFullList(c) })
		}
	}
	return time.Duration(len(clients)) * (costPerSocket + time.Duration(len(frame))*costPerByte)
}
