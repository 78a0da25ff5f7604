package chia

import (
	"crypto/sha256"
	"sync"
	"sync/atomic"

	blst "github.com/supranational/blst/bindings/go"
)

// maxCachedSignatures bounds the memory of a signatureCache, which is emptied when it is full.
const maxCachedSignatures = 1 << 14

// A signatureCache holds the signatures that this process has made. Its methods accept a nil cache.
type signatureCache struct {
	mu sync.Mutex
	// points is keyed by the hash of the public key and the message.
	points map[Hash]*blst.P2Affine
}

var activeSignatureCache atomic.Pointer[signatureCache]

// EnableSignatureCache speeds up a process that both signs and verifies, such as a simulation, until
// disable is called. It changes no result: a BLS signature is unique, so an aggregate is valid exactly
// if it is the sum of the signatures on its messages, and [Verify] then needs no pairing.
func EnableSignatureCache() (disable func()) {
	activeSignatureCache.Store(&signatureCache{points: map[Hash]*blst.P2Affine{}})
	return func() { activeSignatureCache.Store(nil) }
}

// find returns nil unless augmented, which is a public key and a message, has been signed.
func (c *signatureCache) find(augmented []byte) *blst.P2Affine {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.points[sha256.Sum256(augmented)]
}

func (c *signatureCache) add(augmented []byte, point *blst.P2Affine) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.points) >= maxCachedSignatures {
		clear(c.points)
	}
	c.points[sha256.Sum256(augmented)] = point
}

// sum returns the only valid aggregate for messages, if each of them has been signed.
func (c *signatureCache) sum(messages []blst.Message) (Signature, bool) {
	var sum blst.P2Aggregate
	for _, message := range messages {
		point := c.find(message)
		if point == nil {
			return Signature{}, false
		}
		sum.Add(point, false)
	}
	return Signature(sum.ToAffine().Compress()), true
}
