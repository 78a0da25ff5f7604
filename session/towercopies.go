package session

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"hotpotato/engine/chia"
	"hotpotato/tower"
)

// towerFetchRetryInterval is the wait before a tower that has not answered is asked again.
const towerFetchRetryInterval = 15 * time.Second

// A towerFetch is the progress, in this run, of asking the player's towers for their copies of one channel.
type towerFetch struct {
	answeredURLs []string
	isRunning    bool
	retryAt      time.Time
}

// listFetchURLs returns the towers that can be asked.
func (s *services) listFetchURLs() []string {
	if s.towers == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(s.listTowerURLs())))
}

func (f *towerFetch) isComplete(urls []string) bool {
	return !slices.ContainsFunc(urls, func(url string) bool { return !slices.Contains(f.answeredURLs, url) })
}

func (f *towerFetch) isDue(urls []string, now time.Time) bool {
	return !f.isRunning && !f.isComplete(urls) && !now.Before(f.retryAt)
}

// towerCopies are the outcome of one request to each tower.
type towerCopies struct {
	updates []tower.Update
	// answeredURLs includes the towers that have no copy.
	answeredURLs []string
}

func (f *towerFetch) finish(copies towerCopies, now time.Time) {
	answeredURLs := slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.answeredURLs, copies.answeredURLs))))
	*f = towerFetch{answeredURLs: answeredURLs, retryAt: now.Add(towerFetchRetryInterval)}
}

// fetchTowerCopies asks all of urls at once. It runs off the loop.
func (s *services) fetchTowerCopies(ctx context.Context, urls []string, towerKey chia.SecretKey) (copies towerCopies) {
	var mutex sync.Mutex
	var requests sync.WaitGroup
	for _, url := range urls {
		requests.Go(func() {
			stored, err := fetchTowerCopy(ctx, s.towers.NewClient(url), towerKey)
			mutex.Lock()
			defer mutex.Unlock()
			if err == nil {
				copies.updates = append(copies.updates, stored.Update)
			}
			if err == nil || errors.Is(err, tower.ErrUnknownChannel) || errors.Is(err, tower.ErrNoTower) {
				copies.answeredURLs = append(copies.answeredURLs, url)
			}
		})
	}
	requests.Wait()
	return copies
}

// fetchTowerCopy returns [tower.ErrNoTower] for a hub that has none, however that refuses the request.
func fetchTowerCopy(ctx context.Context, client *tower.Client, towerKey chia.SecretKey) (tower.Stored, error) {
	if _, err := client.FetchInfo(ctx); err != nil {
		return tower.Stored{}, err
	}
	return client.OpenRecord(towerKey).Fetch(ctx)
}

// startDueTowerFetch asks the towers for their copies of a restored session, until each has answered.
func (d *driver) startDueTowerFetch(now time.Time) {
	if !d.session.IsRestored() || d.session.Status.Resolved {
		return
	}
	urls := d.listFetchURLs()
	if d.towerFetch.isComplete(urls) {
		d.edit().EndTowerWait()
	}
	if !d.towerFetch.isDue(urls, now) {
		return
	}
	d.towerFetch.isRunning = true
	registration, _ := d.session.BuildTowerUpdate()
	d.loop.workers.Go(func() {
		copies := d.fetchTowerCopies(d.loop.ctx, urls, registration.Key)
		d.loop.post(d.loop.ctx, func() { d.adoptTowerCopies(copies) })
	})
}

func (d *driver) adoptTowerCopies(copies towerCopies) {
	d.towerFetch.finish(copies, time.Now())
	if d.session.IsArchived() {
		return
	}
	for _, update := range copies.updates {
		d.edit().AdoptCopies(update.Backup, update.SealedState)
	}
	if d.towerFetch.isComplete(d.listFetchURLs()) {
		d.edit().EndTowerWait()
	}
}
