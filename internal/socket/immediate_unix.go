//go:build unix

package socket

import (
	"net"
	"syscall"
)

// immediateWriter does non-blocking writes. It keeps its arguments in fields so
// that a write allocates nothing.
type immediateWriter struct {
	raw     syscall.RawConn // nil under TLS
	attempt func(fd uintptr) bool
	data    []byte
	sent    int
}

func (w *immediateWriter) attach(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		w.raw, _ = tcp.SyscallConn()
	}
	w.attempt = func(fd uintptr) bool {
		w.sent, _ = syscall.Write(int(fd), w.data)
		return true
	}
}

// write ignores errors: the blocking write of the remainder meets them again.
func (w *immediateWriter) write(data []byte) (sent int) {
	if w.raw == nil {
		return 0
	}
	w.data, w.sent = data, 0
	_ = w.raw.Write(w.attempt)
	w.data = nil
	return max(w.sent, 0)
}
