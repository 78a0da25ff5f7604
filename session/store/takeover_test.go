package store

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestATakeOverThatIsIgnoredIsWithdrawn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		holder := mustOpen(t, dir)
		defer holder.Close()
		require.False(t, holder.TakeoverRequested())

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		result := make(chan error)
		go func() { result <- RequestTakeover(ctx, dir) }()
		synctest.Wait()
		require.True(t, holder.TakeoverRequested())
		require.ErrorIs(t, <-result, ErrLocked)
		require.False(t, holder.TakeoverRequested())
	})
}
