package socket

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

// Buffer sizes are powers of two, so the charged size equals the allocated
// size.
const (
	// smallBuffer is the minimum size and is not charged, so a game move gets
	// through even when the Budget is exhausted.
	smallBuffer = 1 << 10
	// Buffers larger than mediumBuffer must leave a quarter of the Budget free.
	mediumBuffer = 128 << 10
	// The pooled size classes reach 1 MiB. Larger buffers go to the garbage
	// collector.
	pooledSizeClasses = 11
)

// Budget bounds the memory that a set of sockets holds in queues and in
// half-read messages.
type Budget struct {
	limit int64
	used  atomic.Int64
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int) *Budget { return &Budget{limit: int64(limit)} }

// Used returns the number of bytes charged.
func (b *Budget) Used() int64 { return b.used.Load() }

// account is one socket's part of a Budget.
type account struct {
	budget *Budget
	used   atomic.Int64
}

// canAllocate reports whether the budget allows a buffer of size bytes.
func (a *account) canAllocate(size int) bool {
	limit := a.budget.limit
	if size > mediumBuffer {
		limit -= limit / 4
	}
	return size <= smallBuffer || a.budget.Used()+smallBuffer<<sizeClass(size) <= limit
}

// grow returns a buffer of at least size bytes with the contents of old, which
// may be nil, and frees old.
func (a *account) grow(old *buffer, size int) *buffer {
	b := getBuffer(size)
	a.charge(b, 1)
	if old != nil {
		b.data = append(b.data, old.data...)
		a.free(old)
	}
	return b
}

func (a *account) free(b *buffer) {
	if b != nil {
		a.charge(b, -1)
		b.recycle()
	}
}

func (a *account) charge(b *buffer, sign int64) {
	if size := int64(cap(b.data)); size > smallBuffer {
		a.used.Add(sign * size)
		a.budget.used.Add(sign * size)
	}
}

type buffer struct{ data []byte }

var pools [pooledSizeClasses]sync.Pool

func sizeClass(size int) int { return bits.Len(uint(max(size, 1)-1) / smallBuffer) }

func getBuffer(size int) *buffer {
	class := sizeClass(size)
	if class < pooledSizeClasses {
		if b, ok := pools[class].Get().(*buffer); ok {
			return b
		}
	}
	return &buffer{make([]byte, 0, smallBuffer<<class)}
}

func (b *buffer) recycle() {
	if class := sizeClass(cap(b.data)); class < pooledSizeClasses {
		b.data = b.data[:0]
		pools[class].Put(b)
	}
}

func (b *buffer) len() int {
	if b == nil {
		return 0
	}
	return len(b.data)
}
