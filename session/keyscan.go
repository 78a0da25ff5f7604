package session

import (
	"context"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
	"hotpotato/session/api"
	"hotpotato/session/notices"
	"hotpotato/session/present"
	"hotpotato/session/recovery"
)

// A keyScanner runs the recovery scan on the wallet's network while one is due. Unlike the [scanner],
// it needs no record of a session.
type keyScanner struct {
	*services
	sessions *registry
	restorer *sessionRestorer

	// The running scan. It is replaced if request or walletChoice changes.
	cancel       context.CancelFunc
	request      keyScanRequest
	walletChoice api.WalletChoice

	status api.RecoveryScan // of request
}

type keyScanRequest struct {
	keyScope
	serial      uint32
	destination chia.Hash
}

// isDue reports whether the wallet's network has a scan to finish. While the network is unknown, it
// reports whether none has finished the latest.
func (s *keyScanner) isDue() bool {
	serial := s.keys.usage.ScanSerial
	if wallet := s.wallet.Status(); wallet.Identified {
		return s.keys.getNetworkUsage(wallet.Network).ScannedSerial < serial
	}
	for _, usage := range s.keys.usage.Networks {
		if usage.ScannedSerial == serial {
			return false
		}
	}
	return serial > 0
}

// update stops a scan that is outdated, and starts one that is due if mayStart. Call it only after commit succeeds.
func (s *keyScanner) update(mayStart bool) {
	if s.cancel != nil && (!isSameWallet(s.walletChoice, s.profile.Wallet) || s.request.serial != s.keys.usage.ScanSerial) {
		s.stop()
	}
	if s.keys.usage.ScanSerial == 0 {
		return
	}
	scope, ok := s.getKeyScope()
	if ok && s.cancel != nil && scope != s.request.keyScope {
		s.stop()
	}
	if mayStart && ok && s.cancel == nil && s.isDue() {
		s.start(keyScanRequest{keyScope: scope, serial: s.keys.usage.ScanSerial, destination: s.chooseDestination()})
	}
}

// chooseDestination returns the built-in wallet's puzzle hash, or the connected wallet's if there is none.
func (s *keyScanner) chooseDestination() chia.Hash {
	if publicKey, err := s.keys.shared.PublicKey(); err == nil {
		return puzzles.Keyed{Key: publicKey}.Hash()
	}
	return s.wallet.Status().Address
}

func (s *keyScanner) stop() {
	s.cancel()
	s.cancel = nil
	s.views.invalidate()
}

func (s *keyScanner) start(request keyScanRequest) {
	getFinder, err := s.openFinder(request.keyScope)
	if err != nil {
		return // the wallet reports it
	}
	ctx, cancel := context.WithCancel(s.loop.ctx)
	s.cancel, s.request, s.walletChoice, s.status = cancel, request, s.profile.Wallet, api.RecoveryScan{State: api.ScanSearching}
	s.views.invalidate()
	config := recovery.Config{
		Destination: request.destination, KnownEnd: s.keys.getNetworkUsage(request.network).UsedIndexes.End(),
		ListLiveIndexes: func() (map[uint32]bool, error) {
			return callOnLoop(ctx, s.loop, func(reply func(map[uint32]bool)) { reply(s.sessions.listLiveIndexes(request.network)) })
		},
		OnUnfinished: func(index uint32) {
			s.loop.post(ctx, func() { s.restorer.addAttempt(restoreTarget{request.keyScope, index}) })
		},
		OnProgress: func(status api.RecoveryScan, usedEnd uint32) {
			s.loop.post(ctx, func() { s.handleProgress(status, usedEnd) })
		},
	}
	s.loop.workers.Go(func() {
		config.Finder = getFinder()
		_ = recovery.Scan(ctx, config) // it fails only when ctx ends
	})
}

func (s *keyScanner) handleProgress(status api.RecoveryScan, usedEnd uint32) {
	if s.request.serial != s.keys.usage.ScanSerial {
		return // the key may have been replaced
	}
	network, previous := s.request.network, s.status
	s.status = status
	s.views.invalidate()
	if usedEnd > s.keys.getNetworkUsage(network).UsedIndexes.FirstUnused {
		s.keys.editNetworkUsage(network).UsedIndexes.AddBelow(usedEnd)
	}
	if status.Sweeping+status.Swept > 0 {
		s.wallet.MarkPayout(network, s.request.destination)
	}
	if status.Problem != "" && status.Problem != previous.Problem {
		s.views.logf("recovery scan: %s", status.Problem)
	}
	if status.State != api.ScanDone {
		return
	}
	if previous.State != api.ScanDone && status.Swept > 0 {
		s.inbox.add(notices.Notice{Kind: notices.MoneyRecovered, Amount: status.Swept})
	}
	if status.UnfinishedCount == 0 && status.Problem == "" {
		s.keys.editNetworkUsage(network).ScannedSerial = s.request.serial
		s.stop()
	}
}

// buildStatus returns nil if no scan is due, and none has run on the wallet's network.
func (s *keyScanner) buildStatus(presenter present.Presenter) *api.RecoveryScan {
	status := s.status
	switch {
	case s.cancel != nil:
	case s.isDue():
		status = api.RecoveryScan{State: api.ScanWaiting}
	case status.State != api.ScanDone || s.request.network != s.wallet.Status().Network:
		return nil
	}
	status.Summary = presenter.SummarizeScan(status, s.keys.key == nil)
	return &status
}
