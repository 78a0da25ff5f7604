package node

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// lossyConn discards what is written to it once dropWrites is set, as a dead route does.
type lossyConn struct {
	net.Conn
	dropWrites atomic.Bool
}

func (c *lossyConn) Write(data []byte) (int, error) {
	if c.dropWrites.Load() {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

// startSilencedClient returns a client whose one HTTP/2 connection has served a call and then gone silent.
func startSilencedClient(t *testing.T, configure func(*http.HTTP2Config)) (*Client, *connectionPool) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, 2, r.ProtoMajor)
		_, _ = io.WriteString(w, `{"success":true}`)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)

	var latest atomic.Pointer[lossyConn]
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
	base.TLSClientConfig.RootCAs.AddCert(server.Certificate())
	base.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		lossy := &lossyConn{Conn: conn}
		latest.Store(lossy)
		return lossy, nil
	}
	pool := newConnectionPool(base)
	configure(pool.template.HTTP2)
	client := New(server.URL, &http.Client{Transport: pool})
	_, err := client.Peak(t.Context())
	require.NoError(t, err)
	latest.Load().dropWrites.Store(true)
	return client, pool
}

func disablePings(config *http.HTTP2Config) { config.SendPingTimeout = 0 }

func TestASilentConnectionIsReplacedAfterATimeout(t *testing.T) {
	client, _ := startSilencedClient(t, disablePings)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := client.Peak(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	_, err = client.Peak(t.Context())
	require.NoError(t, err)
}

func TestASilentConnectionIsReplacedAfterAReset(t *testing.T) {
	client, pool := startSilencedClient(t, disablePings)
	pool.reset()
	_, err := client.Peak(t.Context())
	require.NoError(t, err)
}

func TestPingsDetectASilentConnectionBeforeTheCallTimesOut(t *testing.T) {
	client, _ := startSilencedClient(t, func(config *http.HTTP2Config) {
		config.SendPingTimeout /= 20
		config.PingTimeout /= 20
	})
	_, err := client.Peak(t.Context())
	require.NotErrorIs(t, err, context.DeadlineExceeded)
	_, err = client.Peak(t.Context())
	require.NoError(t, err)
}
