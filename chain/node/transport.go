package node

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"sync"
	"time"
)

// An HTTP/2 connection is pinged after pingInterval without a frame, and closed if no
// acknowledgement arrives within pingTimeout. Their sum is less than a call's timeout.
const (
	pingInterval = 10 * time.Second
	pingTimeout  = 5 * time.Second
)

// sharedPool holds the connections of every client made by [NewRemote].
var sharedPool = newConnectionPool(http.DefaultTransport.(*http.Transport))

// NewRemote is [New] for a node reached over the network. Its connections are shared within the
// process, checked with pings, and replaced after a timeout or [ResetConnections].
func NewRemote(baseURL string) *Client { return New(baseURL, &http.Client{Transport: sharedPool}) }

// ResetConnections makes the next call of every client from [NewRemote] dial a new connection.
// Call it after a system suspend, which kills connections without closing them.
func ResetConnections() { sharedPool.reset() }

// connectionPool is an [http.RoundTripper] that can abandon the connections to a host. An
// [http.Transport] cannot: it keeps using an HTTP/2 connection on which requests time out.
type connectionPool struct {
	template *http.Transport

	mutex      sync.Mutex
	transports map[string]*http.Transport // by host
}

func newConnectionPool(base *http.Transport) *connectionPool {
	template := base.Clone()
	template.HTTP2 = &http.HTTP2Config{SendPingTimeout: pingInterval, PingTimeout: pingTimeout}
	return &connectionPool{template: template, transports: map[string]*http.Transport{}}
}

func (p *connectionPool) RoundTrip(request *http.Request) (*http.Response, error) {
	transport := p.acquireTransport(request.URL.Host)
	response, err := transport.RoundTrip(request)
	if errors.Is(err, context.DeadlineExceeded) {
		p.discardTransport(request.URL.Host, transport)
	}
	return response, err
}

func (p *connectionPool) acquireTransport(host string) *http.Transport {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.transports[host] == nil {
		p.transports[host] = p.template.Clone()
	}
	return p.transports[host]
}

// discardTransport lets requests in flight finish. Their connections then close by idle timeout.
func (p *connectionPool) discardTransport(host string, transport *http.Transport) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.transports[host] == transport {
		delete(p.transports, host)
		go transport.CloseIdleConnections() // closing TLS writes to the socket, and so can block
	}
}

func (p *connectionPool) reset() {
	p.mutex.Lock()
	transports := maps.Clone(p.transports)
	p.mutex.Unlock()
	for host, transport := range transports {
		p.discardTransport(host, transport)
	}
}
