package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A process requests a takeover by holding a second lock, so the request ends when that process exits.
const (
	takeoverLockName     = "takeover.lock"
	takeoverPollInterval = 20 * time.Millisecond
)

func newLock(dir, name string) *flock.Flock {
	return flock.New(filepath.Join(dir, name), flock.SetPermissions(0o600))
}

// RequestTakeover asks the process that holds the profile in dir to close it, and waits for that. If ctx
// ends first the error is ErrLocked, and the request is withdrawn.
func RequestTakeover(ctx context.Context, dir string) error {
	for _, name := range []string{takeoverLockName, profileLockName} {
		lock := newLock(dir, name)
		defer lock.Close()
		if _, err := lock.TryLockContext(ctx, takeoverPollInterval); err != nil {
			if errors.Is(err, ctx.Err()) {
				err = fmt.Errorf("%w, and did not release it", ErrLocked)
			}
			return wrapOpenError(dir, err)
		}
	}
	return nil
}

// TakeoverRequested reports whether another program is waiting in RequestTakeover.
func (s *Store) TakeoverRequested() bool {
	if s.writer == nil {
		return false
	}
	takeoverLock := newLock(filepath.Dir(s.lock.Path()), takeoverLockName)
	defer takeoverLock.Close()
	free, err := takeoverLock.TryLock()
	return err == nil && !free
}
