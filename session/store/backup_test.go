package store

import (
	"errors"
	"testing"
)

func FuzzCheckHeader(f *testing.F) {
	f.Add([]byte(headerMagic), int64(len(headerMagic)))
	f.Add(append([]byte(headerMagic), make([]byte, headerSize)...), int64(pageSize))
	f.Fuzz(func(t *testing.T, header []byte, size int64) {
		err := checkHeader(header, size)
		if err == nil && len(header) < headerSize || err != nil && !errors.Is(err, ErrNotBackup) && !errors.Is(err, ErrDamaged) {
			t.Fatalf("checkHeader of %d bytes returned %v", len(header), err)
		}
	})
}
