package session

import (
	"context"
	"errors"
	"math"
	"time"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/session/accounts"
	"hotpotato/session/api"
	"hotpotato/session/keyring"
	"hotpotato/session/recovery"
)

const (
	// spareSeedCount is how many checked indexes are kept ready, beyond one for each table.
	spareSeedCount = 8
	// seedCheckTimeout bounds one check, and seedCheckRetryInterval is the wait after one that failed.
	seedCheckTimeout       = 30 * time.Second
	seedCheckRetryInterval = 2 * time.Second
)

// A seedAllocator gives each new session the lowest index that is unused and that no live session
// holds. The profile may be an old copy, so it checks indexes against the chain ahead of need.
type seedAllocator struct {
	*services
	sessions *registry

	// scope is what checkedEnd is valid for. Each index below checkedEnd has no coin, or is marked as used.
	scope      keyScope
	checkedEnd uint32
	// freeCount is at most the number of indexes that allocateSeed can give.
	freeCount int

	isChecking  bool
	afterCheck  callQueue
	nextCheckAt time.Time
}

// A keyScope is an unlocked recovery key on the wallet's network. The zero value is none.
type keyScope struct {
	key     keyring.RecoveryKey
	network chia.Network
}

// getKeyScope reports false while the key is locked, or the wallet is not connected.
func (s *services) getKeyScope() (keyScope, bool) {
	wallet := s.wallet.Status()
	if s.keys.key == nil || wallet.Link != api.Connected {
		return keyScope{}, false
	}
	return keyScope{key: *s.keys.key, network: wallet.Network}, true
}

// openFinder returns a function to call off the loop, which gives a Finder on the wallet's chain source.
func (s *services) openFinder(scope keyScope) (getFinder func() recovery.Finder, err error) {
	source, err := s.wallet.OpenSource(accounts.Choice(s.profile.Wallet))
	return func() recovery.Finder {
		chain.PinNetwork(source, scope.network)
		return recovery.Finder{Source: source, Network: scope.network, Key: scope.key}
	}, err
}

// isWaitingForCheck reports whether all that a new session lacks is a checked index.
func (a *seedAllocator) isWaitingForCheck() bool {
	scope, ok := a.getKeyScope()
	return ok && !a.keys.isNewKey && (scope != a.scope || a.freeCount == 0)
}

// allocateSeed returns the seed of a session that is about to join the registry.
func (a *seedAllocator) allocateSeed() (seed keyring.Seed, index uint32, err error) {
	if err := a.keys.requireUnlocked(); err != nil {
		return seed, 0, err // the consent is from an earlier run
	}
	a.updateScope()
	free := a.listFreeIndexes(1)
	if len(free) == 0 {
		return seed, 0, errors.New("no session index is free and checked against the chain")
	}
	a.freeCount = max(a.freeCount-1, 0)
	return a.scope.key.DeriveSessionSeed(a.scope.network.Genesis, free[0]), free[0], nil
}

// updateScope forgets the checks if the key or the network has changed, and reports whether there is a scope.
func (a *seedAllocator) updateScope() bool {
	scope, ok := a.getKeyScope()
	if ok && scope != a.scope {
		a.scope, a.checkedEnd, a.freeCount, a.nextCheckAt = scope, 0, 0, time.Time{}
		if a.keys.isNewKey {
			a.checkedEnd = math.MaxUint32
		}
	}
	return ok
}

// listFreeIndexes returns the lowest maxCount. It leaves out those that a scan would not reach.
func (a *seedAllocator) listFreeIndexes(maxCount int) (free []uint32) {
	used, live := &a.keys.getNetworkUsage(a.scope.network).UsedIndexes, a.sessions.listLiveIndexes(a.scope.network)
	for index, end := used.FirstUnused, min(a.checkedEnd, used.End()+keyring.GapLimit); index < end && len(free) < maxCount; index++ {
		if !used.Contains(index) && !live[index] {
			free = append(free, index)
		}
	}
	return free
}

// startDueCheck checks further indexes against the chain if too few are ready.
func (a *seedAllocator) startDueCheck(now time.Time) {
	minCount := a.options.MaxTables + spareSeedCount
	if !a.updateScope() || a.keys.isNewKey || a.isChecking || a.freeCount >= minCount || now.Before(a.nextCheckAt) {
		return
	}
	targetCount := minCount + spareSeedCount
	a.setFreeCount(len(a.listFreeIndexes(targetCount)))
	used := &a.keys.getNetworkUsage(a.scope.network).UsedIndexes
	scope, start := a.scope, max(a.checkedEnd, used.FirstUnused)
	end := min(start+uint32(targetCount-a.freeCount), used.End()+keyring.GapLimit)
	if a.freeCount >= minCount {
		return
	}
	getFinder, err := a.openFinder(scope)
	if err != nil || start >= end {
		a.nextCheckAt = now.Add(seedCheckRetryInterval)
		return
	}
	a.isChecking = true
	a.loop.workers.Go(func() {
		ctx, cancel := context.WithTimeout(a.loop.ctx, seedCheckTimeout)
		defer cancel()
		usedIndexes, err := getFinder().FindUsedIndexes(ctx, start, end)
		a.loop.post(a.loop.ctx, func() { a.finishCheck(scope, end, usedIndexes, err) })
	})
}

func (a *seedAllocator) finishCheck(scope keyScope, end uint32, usedIndexes []uint32, err error) {
	a.isChecking = false
	defer a.afterCheck.runAll()
	if a.updateScope(); scope != a.scope {
		return
	}
	if err != nil {
		a.views.logf("checking session indexes below %d against the chain: %v", end, err)
		a.nextCheckAt = time.Now().Add(seedCheckRetryInterval)
		return
	}
	for _, index := range usedIndexes {
		if !a.keys.getNetworkUsage(scope.network).UsedIndexes.Contains(index) {
			usage := a.keys.editNetworkUsage(scope.network)
			usage.UsedIndexes.Add(index)
			if usage.ScannedSerial == a.keys.usage.ScanSerial {
				a.keys.requestScan() // a session that this profile does not know may have left money
			}
		}
	}
	a.checkedEnd = end
	a.setFreeCount(len(a.listFreeIndexes(a.options.MaxTables + 2*spareSeedCount)))
}

func (a *seedAllocator) setFreeCount(count int) {
	if (count == 0) != (a.freeCount == 0) {
		a.views.invalidate()
	}
	a.freeCount = count
}

// applyAfterSeedCheck calls apply at once, unless action agrees to a session and a check is still looking
// for its index, as it may be just after unlocking or connecting. apply is dropped if ctx ends first.
func (l *lobby) applyAfterSeedCheck(ctx context.Context, action api.Action, apply func()) {
	if seeds := l.seeds; l.givesConsent(action) && seeds.isWaitingForCheck() {
		if seeds.startDueCheck(time.Now()); seeds.isChecking {
			seeds.afterCheck.add(func() {
				if ctx.Err() == nil {
					l.applyAfterSeedCheck(ctx, action, apply)
				}
			})
			return
		}
	}
	apply()
}
