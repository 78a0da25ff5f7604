package store

import (
	"context"
	"time"
)

const (
	// releaseDelay is how long a profile must stay unlocked to count as released. The profile is
	// unlocked for a moment between another program's RequestTakeover and its Open.
	releaseDelay        = 3 * time.Second
	releasePollInterval = 500 * time.Millisecond
)

// WaitUntilReleased returns once no program has held the profile in dir for releaseDelay, or ctx
// has ended. Unlike RequestTakeover, it sends the holder no request.
func WaitUntilReleased(ctx context.Context, dir string) error {
	for lockedAt := time.Now(); time.Since(lockedAt) < releaseDelay; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(releasePollInterval):
		}
		lock := newLock(dir, profileLockName)
		free, err := lock.TryLock()
		lock.Close()
		if err != nil {
			return wrapOpenError(dir, err)
		}
		if !free {
			lockedAt = time.Now()
		}
	}
	return nil
}
