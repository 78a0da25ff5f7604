package session

import (
	"context"
	"time"

	"hotpotato/engine"
	"hotpotato/session/channelbackup"
	"hotpotato/session/store"
	"hotpotato/session/table"
	"hotpotato/tower"
)

// A sessionRestorer starts a session from a channel backup, if the profile has never had that session.
// It never changes a session that has its own records, so no backup can roll one back.
type sessionRestorer struct {
	*services
	sessions *registry

	attempts map[restoreTarget]*restoreAttempt
}

// A restoreAttempt is the search, in this run, for the backup of one session index.
type restoreAttempt struct {
	towerFetch
	// peerBackup is the last authentic backup that has come from the hub, if any.
	peerBackup []byte
	// isFinished says that the session has been restored, or is in the history.
	isFinished bool
}

// A restoreTarget is one session index of a recovery key.
type restoreTarget struct {
	keyScope
	seedIndex uint32
}

func (t restoreTarget) deriveSeed() [32]byte {
	return t.key.DeriveSessionSeed(t.network.Genesis, t.seedIndex)
}

func (t restoreTarget) openBackup(sealed []byte) (channelbackup.Backup, error) {
	return channelbackup.Key(engine.DeriveBackupKey(t.deriveSeed())).OpenBackup(sealed)
}

func (t restoreTarget) openAnyBackup(updates []tower.Update) (channelbackup.Backup, bool) {
	for _, update := range updates {
		if backup, err := t.openBackup(update.Backup); err == nil {
			return backup, true
		}
	}
	return channelbackup.Backup{}, false
}

func newSessionRestorer(s *services, sessions *registry) *sessionRestorer {
	return &sessionRestorer{services: s, sessions: sessions, attempts: map[restoreTarget]*restoreAttempt{}}
}

// handleReturnedBackup takes what anyone on the hub has sent. It drops a backup while the key is locked
// or the wallet is not connected, since the keeper repeats it until we answer.
func (r *sessionRestorer) handleReturnedBackup(senderID string, sealed []byte) {
	for _, d := range r.sessions.byPeerID[senderID] {
		d.edit().AdoptCopies(sealed, nil)
	}
	scope, isReady := r.getKeyScope()
	if !isReady {
		return
	}
	seedIndex, err := channelbackup.ReadSeedIndex(sealed, *r.profile.IdentitySeed)
	if err != nil {
		return
	}
	target := restoreTarget{scope, seedIndex}
	if backup, err := target.openBackup(sealed); err == nil && r.sessions.byID[backup.SessionID] == nil {
		r.addAttempt(target).peerBackup = sealed
		r.startDueAttempts(time.Now())
	}
}

// addAttempt has the towers asked for the backup of target. It returns any attempt that there already is.
func (r *sessionRestorer) addAttempt(target restoreTarget) *restoreAttempt {
	if r.attempts[target] == nil {
		r.attempts[target] = &restoreAttempt{}
	}
	return r.attempts[target]
}

// startDueAttempts asks the towers even when the peer has returned a backup, and before the session
// starts: its first look at the chain could call for a preempt, with no time left to wait.
func (r *sessionRestorer) startDueAttempts(now time.Time) {
	if len(r.attempts) == 0 || r.committer.err != nil {
		return
	}
	scope, _ := r.getKeyScope()
	urls := r.listFetchURLs()
	for target, attempt := range r.attempts {
		peerBackup := attempt.peerBackup
		if target.keyScope != scope || attempt.isFinished || attempt.isRunning || peerBackup == nil && !attempt.isDue(urls, now) {
			continue
		}
		attempt.isRunning = true
		r.loop.workers.Go(func() {
			copies := r.fetchTowerCopies(r.loop.ctx, urls, engine.DeriveTowerKey(target.deriveSeed()))
			copies.updates = append(copies.updates, tower.Update{Backup: peerBackup})
			backup, isFound := target.openAnyBackup(copies.updates)
			isInHistory := isFound && hasSession(r.loop.ctx, r.options.Store.History(), backup.SessionID)
			r.loop.post(r.loop.ctx, func() {
				attempt.finish(copies, time.Now())
				if scope, _ := r.getKeyScope(); isFound && scope == target.keyScope {
					if attempt.isFinished = true; !isInHistory {
						r.startSession(backup, target.seedIndex, copies)
					}
				} else if isFound {
					attempt.answeredURLs = nil // to be asked again once the wallet is back
				}
			})
		})
	}
}

// hasSession is false if history cannot be read: restoring a finished session again costs nothing.
func hasSession(ctx context.Context, history *store.History, sessionID string) bool {
	rows, _ := history.Sessions(ctx, store.Query{Session: sessionID})
	return len(rows) > 0
}

// startSession restores backup, and then the latest of copies.
func (r *sessionRestorer) startSession(backup channelbackup.Backup, seedIndex uint32, copies towerCopies) {
	if r.sessions.byID[backup.SessionID] != nil {
		return
	}
	session, err := table.RestoreBackup(r.tableConfig, backup, seedIndex, r.profile.Wallet, time.Now())
	if err != nil {
		r.views.logf("%v", err)
		return
	}
	session.SetTableNumber(r.sessions.findUnusedTableNumber())
	d := r.sessions.addAtTable(session)
	d.logf("restored from the backup of state %d", session.Status.UpdateCount)
	d.adoptTowerCopies(copies)
}

func (r *registry) findUnusedTableNumber() (tableNumber int) {
	for _, d := range r.drivers {
		if d.atTable {
			tableNumber = max(tableNumber, d.session.TableNumber+1)
		}
	}
	return tableNumber
}
