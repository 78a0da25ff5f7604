package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

const diskFullRetryInterval = time.Second

var errStoppedWaiting = errors.New("stopped before the profile could be written")

// openPlayer is [session.Open], but retries while the disk is full. Exiting instead would leave the
// profile's channels unguarded after space is freed.
func openPlayer(ctx context.Context, options session.Options) (*session.Player, error) {
	var logOnce sync.Once
	player, err := backoff.Retry(ctx, func() (*session.Player, error) {
		player, err := session.Open(options)
		if !store.IsDiskFull(err) {
			return player, backoff.Permanent(err)
		}
		logOnce.Do(func() { logUnwritable(err.Error()) })
		return nil, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(diskFullRetryInterval)), backoff.WithMaxElapsedTime(0))
	if err != nil && ctx.Err() != nil {
		return nil, errStoppedWaiting
	}
	return player, err
}

// doWhenWritable performs action. If player refuses it because its last commit failed, it waits
// for a commit to succeed and tries again.
func doWhenWritable(ctx context.Context, player api.Player, action api.Action) error {
	for {
		err := player.Do(ctx, action)
		commitErr := api.Current[api.Safety](player).StorageError
		if err == nil || commitErr == "" {
			return err
		}
		logUnwritable(commitErr)
		mirror := api.Watch(player, api.KindSafety)
		_, err = api.Await(ctx, mirror, func(safety api.Safety) bool { return safety.StorageError == "" })
		mirror.Close()
		if ctx.Err() != nil {
			return errStoppedWaiting
		} else if err != nil {
			return err
		}
	}
}

func logUnwritable(cause string) {
	fmt.Fprintln(os.Stderr, "Waiting until the profile can be written:", cause)
}
