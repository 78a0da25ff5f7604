package session

import (
	"cmp"
	"slices"
	"time"

	"hotpotato/engine"
	"hotpotato/session/api"
	"hotpotato/session/present"
	"hotpotato/session/table"
	"hotpotato/session/wallets"
)

// A publisher rebuilds the objects that may have changed, in the same way whether the state was just
// played or just restored. The bus sends only the differences.
type publisher struct {
	*services
	sessions   *registry
	lobby      *lobby
	scanner    *scanner
	keyScanner *keyScanner

	connections present.Connections // as the sessions were last built
	choiceKeys  []api.Key           // of the consents and the question
}

// publishedSession is what a publisher remembers of one session.
type publishedSession struct {
	proposalKey api.Key
	standing    sessionStanding
	guard       sessionGuard
	funds       present.SessionFunds
}

// A sessionStanding is what the objects of the player as a whole take from a session, apart from [api.Safety].
type sessionStanding struct {
	phase         engine.Phase
	occupiesTable bool
	fundsReturned bool
}

// A sessionGuard is what [api.Safety] takes from a session. It changes with every hand.
type sessionGuard struct {
	table.Exposure
	blockTime time.Duration
}

func (p *publisher) publish(now time.Time) {
	drivers := p.sessions.dirty
	connections := present.Connections{HubConnected: p.hub.link == api.Connected, WalletDelay: present.DescribeWalletDelay(p.wallet.Status())}
	if connections.HubConnected != p.connections.HubConnected || connections.WalletDelay != p.connections.WalletDelay {
		p.connections, drivers = connections, slices.Concat(drivers, p.sessions.drivers)
	}
	p.build(drivers, p.views.bus.HasSubscriber, now)
	p.views.bus.Publish()
}

// subscribe first builds kinds, since those that nobody watches are not kept up to date.
func (p *publisher) subscribe(kinds []api.Kind) api.Subscription {
	p.views.invalidate()
	p.build(p.sessions.drivers, func(kind api.Kind) bool { return slices.Contains(kinds, kind) || p.views.bus.HasSubscriber(kind) }, time.Now())
	return p.views.bus.Subscribe(kinds)
}

func (p *publisher) build(drivers []*driver, isWatched func(api.Kind) bool, now time.Time) {
	presenter := p.newPresenter()
	presenter.Now = now
	isSafetyOutdated, isAccountOutdated := false, false
	for _, d := range drivers {
		s := d.session
		if standing := (sessionStanding{s.Status.Phase, d.occupiesTable(), s.Status.FundsReturned}); standing != d.published.standing {
			d.published.standing = standing
			p.views.invalidate()
			p.lobby.publishPlayer(s.Peer.ID)
		}
		if guard := (sessionGuard{s.ComputeExposure(), s.Chain.BlockTime}); guard != d.published.guard {
			d.published.guard, isSafetyOutdated = guard, true
		}
		if funds := d.computeFunds(); funds != d.published.funds {
			d.published.funds, isAccountOutdated = funds, true
		}
	}
	if isSafetyOutdated && isWatched(api.KindSafety) {
		p.views.bus.Replace(api.KindSafety, p.buildSafety(presenter))
	}
	if isAccountOutdated && isWatched(api.KindWalletAccount) {
		p.views.bus.Replace(api.KindWalletAccount, p.buildWalletAccounts(presenter))
	}
	if p.views.isOutdated {
		p.views.isOutdated = false
		for _, kind := range api.Kinds {
			if build := objectBuilders[kind]; build != nil && isWatched(kind) {
				p.views.bus.Replace(kind, build(p, presenter))
			}
		}
		p.buildChoices(presenter)
	}
	for _, d := range drivers {
		p.buildSession(d, presenter, isWatched)
	}
}

func (p *publisher) buildSession(d *driver, presenter present.Presenter, isWatched func(api.Kind) bool) {
	s, bus, connections := d.session, p.views.bus, p.connections
	connections.Sources, connections.ChainBusy = d.chain.sources, d.chain.isBusy
	connections.UsesTowers = p.towers != nil
	update := func(kind api.Kind, applies bool, build func() (api.Object, bool)) {
		if applies && isWatched(kind) {
			if object, exists := build(); exists {
				bus.Put(object)
				return
			}
		}
		bus.Remove(api.Key{Kind: kind, ID: s.ID})
	}
	update(api.KindDashboard, d.atTable, func() (api.Object, bool) {
		dashboard := presenter.BuildDashboard(s, connections)
		dashboard.Rematch = rematcher{p.lobby}.buildOffer(s, presenter)
		return dashboard, true
	})
	update(api.KindBackgroundSession, !d.atTable, func() (api.Object, bool) { return presenter.BuildBackgroundSession(s, connections), !s.IsArchived() })
	update(api.KindTable, d.atTable, func() (api.Object, bool) { return present.BuildTable(s) })
	update(api.KindBetweenHands, d.atTable, func() (api.Object, bool) { return presenter.BuildBetweenHands(s) })

	var key api.Key
	choice, exists := presenter.BuildProposalChoice(s)
	if !exists {
		choice, exists = presenter.BuildCloseOfferChoice(s)
	}
	if exists && d.atTable {
		key = choice.Key()
		bus.Put(choice)
	}
	if key != d.published.proposalKey {
		bus.Remove(d.published.proposalKey)
		d.published.proposalKey = key
	}
}

// buildChoices builds all choices but the peers' proposals. One that no longer applies goes by itself.
func (p *publisher) buildChoices(presenter present.Presenter) {
	var keys []api.Key
	put := func(choice api.Choice) {
		keys = append(keys, choice.Key())
		p.views.bus.Put(choice)
	}
	for _, offer := range p.lobby.matchmaker.Offers {
		wallet := p.wallet.Status()
		put(presenter.BuildConsentChoice(offer, p.quoteFees(), present.ChooseBlockTime(wallet.Network, wallet.Peak.BlockTime)))
	}
	if q, d := p.sessions.findOpenQuestion(presenter.Now); d != nil {
		put(presenter.BuildConfirmation(d.session, q.ID, q.Topic))
	} else if q != nil {
		put(present.BuildDisconnectConfirmation(q.ID))
	}
	for _, key := range p.choiceKeys {
		if !slices.Contains(keys, key) {
			p.views.bus.Remove(key)
		}
	}
	p.choiceKeys = keys
}

// objectBuilders has the kinds that belong to the player as a whole. Lobby players, UI objects and log
// lines are instead put on the bus as they come.
var objectBuilders = map[api.Kind]func(*publisher, present.Presenter) []api.Object{
	api.KindWallet:        (*publisher).buildWallet,
	api.KindKeyring:       (*publisher).buildKeyring,
	api.KindWalletAccount: (*publisher).buildWalletAccounts,
	api.KindHub:           (*publisher).buildHub,
	api.KindSafety:        (*publisher).buildSafety,
	api.KindChallenge: func(p *publisher, _ present.Presenter) []api.Object {
		return toObjects(p.lobby.matchmaker.ListChallenges()...)
	},
	api.KindSettings: func(p *publisher, _ present.Presenter) []api.Object { return toObjects(p.profile.Settings) },
	api.KindNotice:   (*publisher).buildNotices,
	api.KindRescan: func(p *publisher, _ present.Presenter) []api.Object {
		if p.scanner.status == nil {
			return nil
		}
		return toObjects(*p.scanner.status)
	},
}

func toObjects[T api.Object](values ...T) []api.Object {
	objects := make([]api.Object, len(values))
	for i, value := range values {
		objects[i] = value
	}
	return objects
}

func (p *publisher) buildWallet(presenter present.Presenter) []api.Object {
	conditions := p.lobby.getConditions()
	shown := presenter.BuildWallet(p.wallet.Status(), conditions.Quote, conditions.ComputeMinTimeout())
	shown.Kind, shown.Fields = p.profile.Wallet.Kind, wallets.RedactFields(p.profile.Wallet.Fields)
	for _, kind := range p.options.Wallets {
		shown.Options = append(shown.Options, kind.Option())
	}
	return toObjects(shown)
}

func (p *publisher) buildHub(presenter present.Presenter) []api.Object {
	return toObjects(api.Hub{
		Address: p.profile.Hub, Saved: p.profile.Hubs, Link: p.hub.link, Problem: p.hub.problem,
		Me:                api.Person{ID: p.hub.playerID, Alias: p.profile.Alias, Fingerprint: p.contacts.computeLocalFingerprint()},
		UnavailableReason: presenter.DescribeObstacle(p.lobby.matchmaker.FindObstacle()),
	})
}

func (p *publisher) buildNotices(presenter present.Presenter) (objects []api.Object) {
	for _, notice := range p.profile.Notices {
		objects = append(objects, presenter.BuildNotice(notice))
	}
	return objects
}

func (p *publisher) buildSafety(present.Presenter) []api.Object {
	var shown api.Safety
	var hasUncovered bool
	if err := p.committer.err; err != nil {
		shown.StorageError = err.Error()
	}
	for _, d := range p.sessions.drivers {
		shown.Resumed = shown.Resumed || d.resumed && d.occupiesTable()
		exposure := d.published.guard.Exposure
		if !exposure.NeedsGuard {
			continue
		}
		isFirst := shown.GuardedCount == 0
		if maxOffline := present.ComputeDuration(d.session, exposure.MaxOfflineBlocks); isFirst || maxOffline < shown.MaxOfflineDuration {
			shown.MaxOfflineDuration = maxOffline
		}
		shown.SafeToLeave = exposure.SafeToLeave && (isFirst || shown.SafeToLeave)
		shown.GuardedCount++
		hasUncovered = hasUncovered || !exposure.Covered && !exposure.SafeToLeave
		if duration := present.ComputeDuration(d.session, table.MaxCoveredBlocks); exposure.Covered || exposure.CoveredAmount > 0 {
			shown.MaxCoveredDuration = min(cmp.Or(shown.MaxCoveredDuration, duration), duration)
		}
		shown.CoveredAmount += exposure.CoveredAmount
		shown.AtRisk += exposure.Locked
		shown.Reversible += exposure.Reversible
	}
	shown.Covered = shown.MaxCoveredDuration > 0 && !hasUncovered
	return toObjects(shown)
}
