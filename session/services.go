package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"hotpotato/session/accounts"
	"hotpotato/session/bus"
	"hotpotato/session/monitor"
	"hotpotato/session/present"
	"hotpotato/session/table"
	"hotpotato/session/towers"
	"hotpotato/session/transport"
)

// services are the parts of a player that know nothing of its sessions.
type services struct {
	options     Options
	tableConfig table.Config

	loop      *loop
	views     *views
	profile   *profile
	keys      *keyStore
	contacts  *contactStore
	inbox     *inbox
	committer *committer
	hub       *hubConnection
	wallet    *accounts.Manager
	monitor   *monitor.Monitor
	// towers is nil if the player uses none.
	towers *towers.Pool
}

func newServices(options Options) *services {
	s := &services{options: options, loop: newLoop(), views: &views{bus: bus.New()}}
	s.profile = &profile{views: s.views}
	s.keys = &keyStore{services: s}
	s.contacts = &contactStore{services: s}
	s.inbox = &inbox{profile: s.profile, views: s.views}
	s.committer = newCommitter(options.Store, s.inbox, s.views, func() { s.keys.needsKeyFile = true })
	s.hub = &hubConnection{dial: options.DialHub, views: s.views}
	if options.usesTowers {
		s.towers = towers.NewPool(towers.Config{Transport: options.TowerTransport, Context: s.loop.ctx, Post: s.loop.post, Go: s.loop.workers.Go})
	}
	s.tableConfig = table.Config{
		Catalog: options.Catalog, Rules: options.Catalog.Rules(), Entropy: options.Entropy, NewEpoch: newEpoch,
		Contacts: s.contacts, Cheat: options.Cheat, GuardOnly: options.GuardOnly,
	}
	if options.Cheat != nil {
		s.tableConfig.Rules = options.Cheat.Catalog(s.tableConfig.Rules)
	}
	return s
}

func newEpoch() transport.Epoch {
	epoch := transport.Epoch{Clock: uint64(time.Now().UnixNano())}
	rand.Read(epoch.Salt[:])
	return epoch
}

func (s *services) newPresenter() present.Presenter {
	return present.Presenter{
		Catalog: s.options.Catalog, Unit: s.profile.Settings.Unit, Now: time.Now(), BalanceProblem: s.wallet.Status().Balance.Problem,
	}
}

// sendReject tells a peer that an opening is over, once that is stored. While nothing can be stored
// it does nothing, or any player could grow the queue. A real peer repeats its invitation.
func (s *services) sendReject(peerID string, reject transport.Reject) {
	if s.committer.err == nil {
		s.loop.afterCommit.add(func() { s.hub.send(peerID, reject.Encode()) })
	}
}

// applyOnLoop runs change on the loop, and check at the end of that turn. It returns the first error.
func (s *services) applyOnLoop(ctx context.Context, change, check func() error) error {
	answer, err := callOnLoop(ctx, s.loop, func(reply func(error)) {
		err := change()
		s.loop.afterPublish.add(func() { reply(cmp.Or(err, check())) })
	})
	return cmp.Or(err, answer)
}
