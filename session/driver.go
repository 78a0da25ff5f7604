package session

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hotpotato/engine"
	"hotpotato/games"
	"hotpotato/session/history"
	"hotpotato/session/matchmaking"
	"hotpotato/session/notices"
	"hotpotato/session/present"
	"hotpotato/session/store"
	"hotpotato/session/table"
	"hotpotato/session/towers"
	"hotpotato/session/transport"
)

// maxNamesakes bounds the players who are tried when the peer's id has gone from the hub.
const maxNamesakes = 4

// A driver does the input and output of one [table.Session].
type driver struct {
	*services
	// session is for reading. Input goes through edit.
	session *table.Session
	// resumed says that the session was in the profile when the program started.
	atTable, resumed bool
	indexedPeerID    string

	isDirty    bool
	markDirty  func()
	chain      chainSubscription
	buyIn      buyInPayment
	published  publishedSession
	towerFetch towerFetch
	// uploader is nil if the player uses no watchtower.
	uploader *towers.Uploader[table.TowerRevision]
}

// edit returns the session for an input, whose outcome is stored and sent at the end of the turn.
func (d *driver) edit() *table.Session {
	if !d.isDirty {
		d.isDirty = true
		d.markDirty()
	}
	return d.session
}

func (d *driver) start() {
	d.subscribe()
	d.updateReservation()
	d.selectTowers()
}

func (d *driver) occupiesTable() bool { return d.atTable && !d.session.Status.Resolved }

func (d *driver) isFinished() bool { return !d.atTable && d.session.IsArchived() }

func (d *driver) logf(format string, args ...any) {
	d.views.logf("session %s: %s", d.session.ID, fmt.Sprintf(format, args...))
}

func (d *driver) notify(notice notices.Notice) {
	d.inbox.add(present.AddSessionDetails(d.session, notice))
}

// advance runs the session, and stages what has changed.
func (d *driver) advance(now time.Time) {
	s := d.session
	s.Advance(now)
	d.updateSeedIndex()
	d.updateBuyIn(now)
	effects := s.TakeEffects()
	d.report(effects)
	d.contacts.applyEffects(s, effects, now)
	d.stageHistory(effects, now)
	d.committer.putSessionRecords(s.ID, s.TakeRecords())
	if effects.CancelInvitation {
		d.sendReject(s.Peer.ID, transport.Reject{ID: s.Invitation, Reason: transport.Cancelled})
	}
	if s.Status.Resolved && !s.IsArchived() || effects.Archived != nil {
		d.wallet.MarkPayout(s.Network, s.Payout)
	}
	if effects.Archived != nil {
		d.archive(effects.Archived)
		d.unsubscribe()
	}
	if s.IsArchived() {
		return
	}
	d.updateWatch(effects.RecheckChain)
	for _, request := range effects.TopUps {
		d.requestTopUp(request)
	}
	if effects.Search != nil {
		d.loop.afterCommit.add(func() { d.startGameSearch(effects.Search) })
	}
}

func (d *driver) report(effects table.Effects) {
	for _, line := range effects.LogLines {
		d.logf("%s", line)
	}
	for _, notice := range effects.Notices {
		if notice.Kind == notices.Retracted {
			d.inbox.retract(d.session.ID, notice.Topic)
		} else {
			d.notify(notice)
		}
	}
}

func (d *driver) stageHistory(effects table.Effects, now time.Time) {
	batch := &d.committer.batch
	if effects.HistoryChanged {
		batch.Sessions = append(batch.Sessions, history.ToStoredSession(present.BuildSessionRecord(d.session)))
	}
	for _, game := range effects.FinishedGames {
		row := store.Game{Session: d.session.ID, ID: game.ID, Number: game.HandNumber, Time: now, Hand: game.Hand, Result: *game.Result}
		if d.options.Dir != "" { // a profile with no directory keeps no history to search
			row.Summary = d.newPresenter().SummarizeGame(games.PlayerGame{Hand: row.Hand, Result: &row.Result})
		}
		batch.Games = append(batch.Games, row)
	}
}

// sendOutbox must follow a successful commit.
func (d *driver) sendOutbox(players matchmaking.Lobby) {
	s := d.session
	outbox := s.TakeOutbox()
	d.push(outbox.Pushes)
	if outbox.RepeatInvitation {
		invitation := transport.Proposal{
			ID: s.Invitation, Alias: d.profile.Alias, Protocol: outbox.Protocol, Network: matchmaking.FormatNetwork(s.Network),
			ProposerAmount: s.Terms.MyBuyIn, ResponderAmount: s.Terms.TheirBuyIn,
			ChannelTimeout: s.Terms.ChannelTimeout, UnrollTimeout: s.Terms.UnrollTimeout,
		}
		outbox.Frames = slices.Insert(outbox.Frames, 0, invitation.Encode())
	}
	d.hub.send(s.Peer.ID, outbox.Frames...)
	// A hub that restarts may give both players new ids. The frames are sealed, so only the real peer can answer.
	if outbox.SeekPeer {
		for _, id := range players.ListNamesakes(s.Peer.Alias, s.Peer.ID, maxNamesakes) {
			d.hub.send(id, outbox.Frames...)
		}
	}
}

// startGameSearch gives search the session's history, because an earlier state has put a game on chain
// that the channel no longer holds.
func (d *driver) startGameSearch(search *engine.GameSearch) {
	sessionID := d.session.ID
	d.loop.workers.Go(func() {
		err := searchHistory(d.loop.ctx, d.options.Store.History(), sessionID, search)
		d.loop.post(d.loop.ctx, func() {
			if err != nil {
				d.logf("the history could not be searched for a game on chain: %v", err)
			}
			if !d.session.IsArchived() {
				d.edit().FinishGameSearch(search)
			}
		})
	})
}

// searchHistory adds a session's games to search, newest first, until that is done.
func searchHistory(ctx context.Context, history *store.History, sessionID string, search *engine.GameSearch) error {
	for query := (store.Query{Session: sessionID}); ; {
		records, err := history.Games(ctx, query)
		if err != nil || len(records) == 0 {
			return err
		}
		for _, record := range records {
			if search.Add(record.ID, record.Hand) {
				return nil
			}
			query.After = record.Row
		}
	}
}
