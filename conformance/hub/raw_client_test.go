//go:build conformance && linux

package hub

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/gorilla/websocket"

	"hotpotato/internal/hubwire"
)

// A rawClient opens sockets from one loopback address. After an error it does
// nothing until closeAll.
type rawClient struct {
	ctx       context.Context
	host      string
	lastOctet byte

	closers []func()
	err     error
}

func (c *rawClient) dial(ctx context.Context, network, address string) (net.Conn, error) {
	return (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, c.lastOctet)}}).DialContext(ctx, network, address)
}

// postRPC posts request to method of the practice chain, and never reads the
// reply.
func (c *rawClient) postRPC(method string, request any) {
	var conn net.Conn
	if c.err == nil {
		conn, c.err = c.dial(c.ctx, "tcp", c.host)
	}
	if c.err == nil {
		c.closers = append(c.closers, func() { conn.Close() })
		body, _ := json.Marshal(request)
		_, c.err = fmt.Fprintf(conn, "POST %s/%s HTTP/1.1\r\nHost: hub\r\nContent-Length: %d\r\n\r\n%s", hubwire.RPCPath, method, len(body), body)
	}
}

func (c *rawClient) open(path string) *websocket.Conn {
	if c.err != nil {
		return nil
	}
	dialer := websocket.Dialer{NetDialContext: c.dial}
	ws, _, err := dialer.DialContext(c.ctx, "ws://"+c.host+path, nil) //nolint:bodyclose // the dialer owns the body
	if c.err = err; err == nil {
		stop := context.AfterFunc(c.ctx, func() { ws.Close() })
		c.closers = append(c.closers, func() { stop(); ws.Close() })
	}
	return ws
}

func (c *rawClient) send(ws *websocket.Conn, parts ...[]byte) {
	if c.err == nil {
		c.err = ws.WriteMessage(websocket.BinaryMessage, slices.Concat(parts...))
	}
}

// sendPartialFrame sends a frame header of length claimed, and only sent bytes
// of its payload.
func (c *rawClient) sendPartialFrame(ws *websocket.Conn, claimed uint64, sent int) {
	if c.err == nil {
		_, c.err = ws.NetConn().Write(append(binary.BigEndian.AppendUint64([]byte{0x82, 0xff}, claimed), make([]byte, sent)...))
	}
}

// receive returns the next frame that is not a keepalive.
func (c *rawClient) receive(ws *websocket.Conn) (frame []byte) {
	for c.err == nil {
		_ = ws.SetReadDeadline(time.Now().Add(time.Minute)) // the read reports a closed socket
		_, frame, c.err = ws.ReadMessage()
		if m, _ := hubwire.DecodeGameMessage(frame); m.Type != hubwire.Keepalive {
			break
		}
	}
	return frame
}

func (c *rawClient) identify(token string) (game *websocket.Conn, id string) {
	game = c.open(hubwire.GamePath)
	c.send(game, hubwire.GameMessage{Type: hubwire.Identify, Token: token}.Encode())
	m, _ := hubwire.DecodeGameMessage(c.receive(game))
	return game, m.PlayerID
}

func (c *rawClient) join() (lobby *websocket.Conn, id string) {
	token := rand.Text()
	_, id = c.identify(token)
	lobby = c.open(hubwire.LobbyPath)
	c.send(lobby, hubwire.LobbyRequest{Type: hubwire.Join, Token: token, Alias: token}.Encode())
	return lobby, id
}

func (c *rawClient) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-c.ctx.Done():
	}
}

func (c *rawClient) closeAll() {
	for _, closeSocket := range c.closers {
		closeSocket()
	}
	c.closers, c.err = nil, nil
}

func (c *rawClient) repeat(abuse func(*rawClient)) {
	for c.ctx.Err() == nil {
		abuse(c)
		c.closeAll()
		c.sleep(20 * time.Millisecond)
	}
}

// exchangeFrames relays numbered frames in both directions with no
// retransmission, so a lost frame fails it.
func (c *rawClient) exchangeFrames(until context.Context) (exchanged uint64, err error) {
	var sockets [2]*websocket.Conn
	var ids [2]string
	for i := range sockets {
		sockets[i], ids[i] = c.identify(rand.Text())
	}
	for ; until.Err() == nil && c.err == nil; exchanged++ {
		from, to := exchanged%2, 1-exchanged%2
		sent := binary.BigEndian.AppendUint64(make([]byte, 300+exchanged%8*1000), exchanged)
		c.send(sockets[from], hubwire.AddressedHeader(ids[to]), sent)
		frame := c.receive(sockets[to])
		if _, _, actual, _ := hubwire.SplitRelayed(frame); c.err == nil && !slices.Equal(actual, sent) {
			return exchanged, fmt.Errorf("frame %d was received as %.80q", exchanged, frame)
		}
		c.sleep(10 * time.Millisecond)
	}
	return exchanged, c.err
}
