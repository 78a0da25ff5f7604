package main

import (
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"sync"
	"time"
)

// certReloader reloads a certificate whenever its file changes, so that a
// renewal needs no restart.
type certReloader struct {
	chainFile, keyFile string

	mu      sync.Mutex
	current *tls.Certificate
	modTime time.Time
}

func withTLS(listener net.Listener, chainFile, keyFile string) (net.Listener, error) {
	c := &certReloader{chainFile: chainFile, keyFile: keyFile}
	if err := c.load(); err != nil {
		return nil, fmt.Errorf("reading the TLS certificate: %w", err)
	}
	return tls.NewListener(listener, &tls.Config{GetCertificate: c.get}), nil
}

func (c *certReloader) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.load() // during a renewal, the old certificate is still served
	return c.current, nil
}

func (c *certReloader) load() error {
	info, err := os.Stat(c.chainFile)
	if err != nil || info.ModTime().Equal(c.modTime) {
		return err
	}
	pair, err := tls.LoadX509KeyPair(c.chainFile, c.keyFile)
	if err == nil {
		c.current, c.modTime = &pair, info.ModTime()
	}
	return err
}
