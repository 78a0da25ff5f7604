//go:build !unix

package socket

import "net"

// immediateWriter leaves all data to the draining goroutine on systems with no
// non-blocking write.
type immediateWriter struct{}

func (*immediateWriter) attach(net.Conn) {}

func (*immediateWriter) write([]byte) (sent int) { return 0 }
