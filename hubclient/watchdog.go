package hubclient

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"hotpotato/internal/socket"
)

// checksPerKeepalive is the resolution at which idle time is measured.
const checksPerKeepalive = 3

var errIdleTimeout = errors.New("the hub stopped answering")

// watchdog sends one connection's keepalives and detects when the hub's stop.
type watchdog struct {
	socket *reconnectingSocket
	conn   *socket.Conn

	mu         sync.Mutex
	idleChecks int // checks since the last message
}

// run closes the connection when ctx ends or after redialAfterIntervals without
// a message.
func (w *watchdog) run(ctx context.Context) {
	defer w.conn.Close(websocket.CloseNormalClosure, "")
	ticker := time.NewTicker(w.socket.client.config.keepaliveInterval / checksPerKeepalive)
	defer ticker.Stop()
	for check := 1; ; check++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if check%checksPerKeepalive == 0 {
			w.conn.Send(w.socket.keepaliveFrame)
		}
		// A full event channel blocks the reader, so that time does not count as
		// idle.
		if len(w.socket.client.events) < eventBuffer && w.countIdleCheck() {
			return
		}
	}
}

func (w *watchdog) countIdleCheck() (tooLong bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.idleChecks == inactiveAfterIntervals*checksPerKeepalive {
		w.socket.handler.onLiveness(Inactive)
	}
	w.idleChecks++
	return w.timedOut()
}

func (w *watchdog) timedOut() bool { return w.idleChecks > redialAfterIntervals*checksPerKeepalive }

func (w *watchdog) recordActivity() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.idleChecks > inactiveAfterIntervals*checksPerKeepalive {
		w.socket.handler.onLiveness(Connected)
	}
	w.idleChecks = 0
}

// wrapReadError returns errIdleTimeout if the watchdog closed the connection,
// or else readErr.
func (w *watchdog) wrapReadError(readErr error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timedOut() {
		return errIdleTimeout
	}
	return readErr
}
