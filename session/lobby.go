package session

import (
	"encoding/hex"
	"io"
	"maps"
	"slices"
	"time"

	"hotpotato/engine"
	"hotpotato/hubclient"
	"hotpotato/session/api"
	"hotpotato/session/matchmaking"
	"hotpotato/session/table"
)

// A lobby does the input and output of a [matchmaking.Matchmaker], and starts the sessions that it agrees.
type lobby struct {
	*services
	sessions   *registry
	matchmaker *matchmaking.Matchmaker
	seeds      *seedAllocator
	router     *router
}

func newLobby(s *services, sessions *registry) *lobby {
	l := &lobby{services: s, sessions: sessions, seeds: &seedAllocator{services: s, sessions: sessions}}
	l.matchmaker = matchmaking.New(
		matchmaking.Config{Catalog: s.options.Catalog, GetConditions: l.getConditions, NewChoiceID: s.profile.allocateID},
		matchmaking.State{Sent: s.profile.Sent, Accepted: s.profile.Accepted, Offers: s.profile.Offers, Rematches: s.profile.Rematches})
	l.router = newRouter(s, sessions, l.matchmaker)
	s.contacts.onChange = l.publishAllPlayers
	return l
}

func (l *lobby) getConditions() matchmaking.Conditions {
	wallet := l.wallet.Status()
	return matchmaking.Conditions{
		Settings: l.profile.Settings, Contacts: l.contacts.book, HasAlias: l.profile.Alias != "",
		FreeTableCount: l.options.MaxTables - l.sessions.countOccupiedTables(), IsPlaying: l.sessions.isPlaying,
		GuardOnly: l.options.GuardOnly, StorageFailed: l.committer.err != nil,
		WalletLink: wallet.Link, Network: wallet.Network, Synced: wallet.Peak.Synced, Quote: l.quoteFees(),
		Balance:        wallet.Balance.Amount - min(wallet.Balance.Amount, wallet.Reserved),
		BalanceIsFresh: wallet.IsBalanceFresh(time.Now()), BalanceIsPolled: wallet.BalanceIsPolled, CanPay: wallet.CanPay,
		IsLocked: l.keys.key == nil, AwaitsSeedCheck: l.seeds.isWaitingForCheck(),
	}
}

func (l *lobby) isBusy() bool { return l.getConditions().FindBusyReason() != matchmaking.NoObstacle }

// connectHub replaces the connection with one to the profile's hub, if it has one.
func (l *lobby) connectHub() {
	l.hub.disconnect()
	l.views.bus.Replace(api.KindPlayer, nil)
	l.matchmaker.SetHub(nil)
	address, err := hubclient.ParseAddress(l.profile.Hub)
	if err != nil {
		return
	}
	// Each hub gets its own token, so that none can pose as the player at another.
	token := l.profile.deriveSecret("hub token " + address.Origin())
	l.hub.connect(hubclient.Config{
		Address: address, Token: hex.EncodeToString(token[:]), Alias: l.profile.Alias, Busy: l.isBusy(), Protocol: engine.Protocol,
	})
	l.matchmaker.SetHub(l.hub.client)
}

func (l *lobby) handleHubEvent(event hubclient.Event, now time.Time) {
	switch e := event.(type) {
	case hubclient.Frame:
		l.router.routeFrame(e, now)
	case hubclient.DeliveryFailure:
		l.router.routeDeliveryFailure(e.To)
	case hubclient.ChallengeReceived:
		l.matchmaker.HandleHubEvent(e, now)
		l.views.invalidate()
		rematcher{l}.refreshOffers(e.FromID)
	case hubclient.LobbyChanged:
		l.matchmaker.HandleHubEvent(e, now)
		for _, id := range e.Removed {
			l.views.bus.Remove(api.Key{Kind: api.KindPlayer, ID: id})
		}
		for _, player := range e.Added {
			l.router.routeReconnection(player.ID, now)
		}
		l.publishPlayers(slices.Concat(e.Added, e.Updated))
	default:
		l.hub.handleEvent(event)
		l.matchmaker.HandleHubEvent(event, now)
		if _, registered := event.(hubclient.Registered); registered {
			for _, d := range l.sessions.drivers {
				d.edit().Retransmit(now)
			}
		}
	}
	l.applyEffects(now)
}

// applyEffects must follow each input to the matchmaker: the next may be a frame for a new session.
func (l *lobby) applyEffects(now time.Time) {
	l.matchmaker.AdvanceRematches(rematcher{l}.isOffered, now)
	effects := l.matchmaker.TakeEffects()
	if effects.StateChanged {
		record, state := l.profile.edit(), l.matchmaker.State
		record.Sent, record.Accepted, record.Offers, record.Rematches = state.Sent, state.Accepted, state.Offers, state.Rematches
	}
	for _, line := range effects.LogLines {
		l.views.logf("%s", line)
	}
	for _, notice := range effects.Notices {
		l.inbox.add(l.newPresenter().PrepareNotice(notice)) // its cause may include a problem of the wallet
	}
	for _, rejection := range effects.Rejections {
		l.sendReject(rejection.PeerID, rejection.Reject)
	}
	for _, offer := range effects.Starts {
		if err := l.startSession(offer, now); err != nil {
			l.matchmaker.HandleStartFailure(offer, err)
			l.applyEffects(now)
		}
	}
}

func (l *lobby) startSession(offer *matchmaking.Offer, now time.Time) error {
	seed, seedIndex, err := l.seeds.allocateSeed()
	if err != nil {
		return err
	}
	var random [8]byte
	if _, err := io.ReadFull(l.options.Entropy, random[:]); err != nil {
		return err
	}
	id, wallet, conditions := hex.EncodeToString(random[:]), l.wallet.Status(), l.getConditions()
	setup := table.Setup{
		ID: id, Invitation: offer.Invitation, Started: now, Peer: offer.Peer, Side: offer.Side, Terms: offer.Terms,
		Network: wallet.Network, Payout: wallet.Address, MinTimeout: conditions.ComputeMinTimeout(), Wallet: l.profile.Wallet,
		SeedIndex: &seedIndex,
	}
	if offer.Side == engine.Initiator {
		setup.Invitation = id
	}
	funding := table.Funding{
		Reserve: conditions.Quote.ComputeReserve(offer.Terms.MyBuyIn), MinFee: conditions.Settings.Fee, WalletSends: wallet.SendsPayments,
	}
	session, err := table.New(l.tableConfig, setup, seed, funding, offer.First, now)
	if err != nil {
		return err
	}
	session.SetTableNumber(rematcher{l}.chooseTable(offer.Peer.ID))
	d := l.sessions.addAtTable(session)
	d.logf("opening with %s", offer.Peer.ID)
	if offer.Hello != nil {
		d.edit().Deliver(offer.Peer.ID, offer.Hello, now)
	}
	return nil
}

// announcePresence tells the hub of any change in the wallet's network, or in whether the player is busy.
func (l *lobby) announcePresence() {
	hub := l.hub
	if hub.client == nil {
		return
	}
	if wallet := l.wallet.Status(); wallet.Link == api.Connected && wallet.Network != hub.announcedNetwork {
		hub.announcedNetwork = wallet.Network
		hub.client.SetNetwork(matchmaking.FormatNetwork(wallet.Network))
		l.publishAllPlayers()
	}
	if busy := l.isBusy(); busy != hub.announcedBusy {
		hub.announcedBusy = busy
		hub.client.SetBusy(busy)
	}
}

// publishPlayers puts single rows on the bus, since a lobby is too long to rebuild at each change.
func (l *lobby) publishPlayers(players []hubclient.Player) {
	conditions, presenter := l.getConditions(), l.newPresenter()
	for _, player := range players {
		person := conditions.IdentifyPlayer(player.ID, player.Alias)
		l.views.bus.Put(api.LobbyPlayer{
			Person: person, Relation: l.contacts.Classify(person), Status: string(player.Status), Opponent: player.OpponentAlias,
			UnavailableReason: presenter.DescribeObstacle(conditions.FindPeerObstacle(player)), Blocked: conditions.IsBlocked(player.ID),
		})
	}
}

func (l *lobby) publishAllPlayers() {
	l.publishPlayers(slices.Collect(maps.Values(l.matchmaker.Lobby)))
}

// publishPlayer does nothing unless the lobby lists playerID.
func (l *lobby) publishPlayer(playerID string) {
	if player, listed := l.matchmaker.Lobby[playerID]; listed {
		l.publishPlayers([]hubclient.Player{player})
	}
}
