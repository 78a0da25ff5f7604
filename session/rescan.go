package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/session/accounts"
	"hotpotato/session/api"
	"hotpotato/session/notices"
	"hotpotato/session/store"
	"hotpotato/session/table"
)

const (
	// archivePollInterval is the time between lookups for sessions that a late payment could reach.
	archivePollInterval = time.Hour
	// archiveLookupTimeout bounds the calls to one chain source in one scan.
	archiveLookupTimeout = 5 * time.Minute
)

// A scanner looks for money that belongs to archived sessions. At most one scan runs at a time.
type scanner struct {
	*services
	sessions *registry

	running       bool
	fullRequested bool
	nextPollAt    time.Time         // on the wall clock, which keeps running during a suspend
	status        *api.RescanStatus // nil until a scan has had something to report
}

// A networkScan is the lookup for all scanned sessions of one network.
type networkScan struct {
	network  chia.Network
	sessions []table.Archived // newest first
	sources  []scanSource     // in order of preference

	// The result: the sessions with money to recover and the wallet whose source showed it, or err.
	recoverable []table.Archived
	wallet      api.WalletChoice
	err         error
}

type scanSource struct {
	chain.Source
	wallet api.WalletChoice
}

func (s *scanner) requestFullScan() {
	s.fullRequested = true
	s.setStatus(api.RescanStatus{Running: true, Full: true})
}

func (s *scanner) setStatus(status api.RescanStatus) {
	s.status = &status
	s.views.invalidate()
}

// startDueScan starts the requested full scan, or else the hourly one if that is due. Call it only
// after commit succeeds, so that the store's archive is current.
func (s *scanner) startDueScan(now time.Time) {
	now, full := now.Round(0), s.fullRequested
	if s.running || !full && now.Before(s.nextPollAt) {
		return
	}
	s.fullRequested, s.nextPollAt = false, now.Add(archivePollInterval)
	status := api.RescanStatus{Running: true, Full: full}
	scans, loadErr := s.planScans(&status)
	if !full && status.SessionCount == 0 && loadErr == nil {
		return
	}
	s.running = true
	s.setStatus(status)
	s.loop.workers.Go(func() {
		for _, scan := range scans {
			scan.run(s.loop.ctx)
		}
		s.loop.post(s.loop.ctx, func() { s.finishScan(status, scans, loadErr) })
	})
}

// planScans groups the archived sessions by network, and counts them in status. It skips those that
// are live again. With an error it still returns the scans of the sessions that could be read.
func (s *scanner) planScans(status *api.RescanStatus) (scans []*networkScan, err error) {
	filter := store.PolledEntries
	if status.Full {
		filter = store.AllEntries
	}
	entries, err := s.options.Store.LoadArchive(filter)
	var sessions []table.Archived
	for _, entry := range entries {
		if s.sessions.isLive(entry.Session) {
			continue
		}
		status.SessionCount++
		var archived table.Archived
		if decoder.Unmarshal(entry.Body, &archived) != nil {
			status.UncheckedCount++
			err = cmp.Or(err, fmt.Errorf("the archive entry of session %s is damaged", entry.Session))
			continue
		}
		sessions = append(sessions, archived)
	}
	slices.SortFunc(sessions, func(a, b table.Archived) int { return b.Setup.Started.Compare(a.Setup.Started) })
	byNetwork := map[chia.Network]*networkScan{}
	for _, archived := range sessions {
		network := archived.Setup.Network
		if byNetwork[network] == nil {
			byNetwork[network] = s.newNetworkScan(network, archived.Setup.Wallet)
			scans = append(scans, byNetwork[network])
		}
		byNetwork[network].sessions = append(byNetwork[network].sessions, archived)
	}
	return scans, err
}

// newNetworkScan prefers the source of the profile's wallet to that of lastWallet, which the
// network's newest session used.
func (s *scanner) newNetworkScan(network chia.Network, lastWallet api.WalletChoice) *networkScan {
	scan := &networkScan{network: network}
	for _, wallet := range slices.CompactFunc([]api.WalletChoice{s.profile.Wallet, lastWallet}, isSameWallet) {
		source, err := s.wallet.OpenSource(accounts.Choice(wallet))
		if scan.err = err; err != nil {
			continue
		}
		chain.PinNetwork(source, network)
		scan.sources = append(scan.sources, scanSource{source, wallet})
	}
	return scan
}

// run uses the first source that answers. It runs outside the loop.
func (s *networkScan) run(ctx context.Context) {
	for _, source := range s.sources {
		limited, cancel := context.WithTimeout(ctx, archiveLookupTimeout)
		s.recoverable, s.err = findRecoverable(limited, source, s.network, s.sessions)
		cancel()
		if s.err == nil {
			s.wallet = source.wallet
			return
		}
	}
}

func (s *scanner) finishScan(status api.RescanStatus, scans []*networkScan, firstErr error) {
	for _, scan := range scans {
		if scan.err != nil {
			status.UncheckedCount += len(scan.sessions)
			firstErr = cmp.Or(firstErr, scan.describeError())
		}
		for _, archived := range scan.recoverable {
			if err := s.sessions.revive(archived, scan.wallet); err != nil {
				status.UncheckedCount++
				firstErr = cmp.Or(firstErr, err)
				continue
			}
			status.RevivedCount++
			s.inbox.add(notices.Notice{Kind: notices.MoneyFound, PeerAlias: archived.Setup.Peer.Alias})
		}
	}
	if firstErr != nil {
		status.Problem = firstErr.Error()
		s.views.logf("scanning the archive: %v", firstErr)
	}
	s.running, status.Running = false, false
	if !s.fullRequested {
		s.setStatus(status)
	}
}

func (s *networkScan) describeError() error {
	if errors.Is(s.err, chain.ErrWrongNetwork) {
		return fmt.Errorf("no chain source serves the %s chain that they were played on", s.network.Name)
	}
	return fmt.Errorf("the %s chain cannot be read: %w", s.network.Name, s.err)
}
