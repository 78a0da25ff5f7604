package tower

import (
	"cmp"
	"context"
	"crypto/hpke"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"sync/atomic"
	"time"

	"hotpotato/chain"
	"hotpotato/chain/retry"
	"hotpotato/chain/rpc"
	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/puzzles"
)

// DefaultMaxChannels is the default of [Options.MaxChannels].
const DefaultMaxChannels = 100_000

const (
	// checkInterval is the longest time between two checks of the chain. A tower is not synced once its
	// last check is maxCheckAge old, or its peak has not changed for maxPeakAge.
	checkInterval = 30 * time.Second
	maxCheckAge   = 2 * time.Minute
	maxPeakAge    = 10 * time.Minute

	// A faucet is asked for faucetGrant when the wallet has less than half of that to spare.
	faucetGrant chia.Mojos = 10e12
)

// Source is the chain as a tower needs it.
type Source interface {
	chain.Source
	chain.BlockReader
}

// Options configure a Server.
type Options struct {
	// Directory holds the records and the wallet's key.
	Directory string
	Source    Source
	// Faucet, if not nil, keeps the wallet funded on a practice chain.
	Faucet func(context.Context, rpc.FaucetRequest) error
	// MaxChannels counts a channel once for each player who registers it.
	MaxChannels int
	Log         *slog.Logger
}

// A Server is a watchtower. It is an [net/http.Handler] for the paths under [PathPrefix], and
// protects nobody until [Server.Run] is called.
type Server struct {
	options         Options
	network         chia.Network
	registrationKey hpke.PrivateKey
	store           *store
	index           *index
	// lookupSlots bounds the node calls that registrations can cause at once.
	lookupSlots chan struct{}

	status                      atomic.Pointer[chainStatus]
	acceptedCount, refusedCount atomic.Uint64

	// The remaining fields belong to Run.
	wallet  *wallet.Builtin
	watcher watcher
	breaker breaker
	// pendingBreaks are by the latch's coin id.
	pendingBreaks map[chia.Hash]latchBreak
	faucetPeak    chain.Peak
}

// chainStatus is the outcome of the latest check. It is immutable.
type chainStatus struct {
	peak                  chain.Peak
	checkedAt, peakSeenAt time.Time
	hasFailed             bool
	schedule              fees.Schedule
	balance               chia.Mojos
	breakCounts           BreakCounts
}

func (c *chainStatus) isSynced() bool {
	return !c.hasFailed && time.Since(c.checkedAt) < maxCheckAge && time.Since(c.peakSeenAt) < max(maxPeakAge, 10*c.peak.BlockTime)
}

// computeReserve returns what is set aside for channelCount channels: one break's fee for each.
func (c *chainStatus) computeReserve(channelCount int) chia.Mojos {
	return chia.Mojos(channelCount) * c.schedule.InitialPrice(breakCost)
}

// Open loads or creates the tower in options.Directory. The node must answer.
func Open(ctx context.Context, options Options) (*Server, error) {
	options.MaxChannels, options.Log = cmp.Or(options.MaxChannels, DefaultMaxChannels), cmp.Or(options.Log, slog.Default())
	network, err := options.Source.Network(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the tower's network: %w", err)
	}
	s := &Server{options: options, network: network, index: newIndex(), lookupSlots: make(chan struct{}, maxConcurrentCalls)}
	if s.store, err = openStore(options.Directory, network.Genesis); err == nil {
		if err = s.load(); err != nil {
			err = errors.Join(err, s.store.close())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("opening the tower in %s: %w", options.Directory, err)
	}
	return s, nil
}

func (s *Server) load() (err error) {
	source, log := s.options.Source, s.options.Log
	if s.registrationKey, err = registrationKEM.GenerateKey(); err != nil {
		return err
	}
	seed, err := loadWalletSeed(s.options.Directory)
	if err != nil {
		return err
	}
	bids, err := s.store.readBids()
	if err != nil {
		return err
	}
	key := chia.NewSecretKey(seed)
	s.wallet = wallet.NewBuiltin(key.Public(), func() ([32]byte, error) { return seed, nil }, source)
	s.breaker = breaker{source: source, network: s.network, key: key, puzzle: puzzles.Keyed{Key: key.Public()}, log: log, bids: bids}
	s.watcher = watcher{source: source, store: s.store, index: s.index, log: log, scanner: scanner{source: source}, solutions: map[chia.Hash]chia.Program{}}
	s.status.Store(&chainStatus{schedule: fees.NewSchedule(s.network, 0)})
	return visitRecords(s.store.reader, func(record storedRecord) {
		_, _ = s.index.add(record, func(int) error { return nil }) // ids are unique in the table
	}, "")
}

// Close closes the database. Call it after Run has returned.
func (s *Server) Close() error { return s.store.close() }

// Address is where an operator sends money for the tower's fees.
func (s *Server) Address() string { return s.network.Address(s.breaker.puzzle.Hash()) }

// Run checks each block until ctx ends.
func (s *Server) Run(ctx context.Context) {
	for policy := retry.NewNodePolicy(); ; {
		err := s.Check(ctx)
		if ctx.Err() != nil {
			return
		}
		timeout := checkInterval
		if err == nil {
			policy.Reset()
		} else {
			s.options.Log.Error("the tower's check of the chain failed", "cause", err)
			timeout = policy.NextBackOff()
		}
		waitCtx, cancel := context.WithTimeout(ctx, timeout)
		if peak := s.status.Load().peak; peak == (chain.Peak{}) {
			<-waitCtx.Done()
		} else {
			_ = chain.WaitForBlock(waitCtx, s.options.Source, peak) // the next check reports any fault
		}
		cancel()
	}
}

// Check brings the tower up to the node's peak, and pushes the breaks that are due. It is for a caller
// that does not use Run, and is not safe for concurrent use.
func (s *Server) Check(ctx context.Context) error {
	status := *s.status.Load()
	defer func() { s.status.Store(&status) }()
	status.hasFailed = true
	peak, err := chain.ReadSyncedPeak(ctx, s.options.Source, s.network)
	if err != nil {
		status.peak = chain.Peak{}
		return err
	}
	if peak.Hash != status.peak.Hash {
		status.peakSeenAt = time.Now()
	}
	status.peak = peak
	found, err := s.watcher.inspect(ctx, peak)
	if err != nil {
		return err
	}
	s.recordBreaks(found, &status.breakCounts)

	// A break goes ahead with the last known rate and coins if these cannot be read.
	rate, rateErr := s.options.Source.FeeRate(ctx)
	if rateErr == nil {
		status.schedule = fees.NewSchedule(s.network, rate)
	}
	_, walletErr := s.wallet.Balance(ctx)
	coins, previousBids := s.wallet.Coins(), s.breaker.bids
	status.balance = coins.Balance()
	market := fees.Market{Schedule: status.schedule, TxHeight: peak.TxHeight}
	pushErr := s.breaker.pushBreaks(ctx, market, coins.ListUnspent(), status.computeReserve(s.index.countRecords()), found.breaks)

	// A fault with one channel, which a cheater might cause, does not make the tower unsynced for the rest.
	status.hasFailed, status.checkedAt = walletErr != nil, time.Now()
	return errors.Join(errors.Join(found.errs...), rateErr, walletErr, pushErr,
		s.saveBids(previousBids, peak), s.watcher.forget(found.finalIDs), s.requestFaucetGrant(ctx, &status))
}

// saveBids keeps each break's fee coins across a restart, since the mempool may still hold them.
func (s *Server) saveBids(previous bidsByCoin, peak chain.Peak) error {
	bids := s.breaker.bids
	for _, bid := range bids {
		s.wallet.WatchInputs(bid.Coins, peak.TxHeight+engine.FinalityDepth)
	}
	if maps.EqualFunc(bids, previous, func(a, b fees.Bid) bool { return reflect.DeepEqual(a, b) }) {
		return nil
	}
	return s.store.writeBids(bids)
}

// recordBreaks logs and counts the breaks that have begun or ended.
func (s *Server) recordBreaks(found finding, counts *BreakCounts) {
	for latchID, pending := range s.pendingBreaks {
		switch u, isSpent := found.spentLatches[latchID]; {
		case isSpent && u.coin.Spent == u.latch.Spent && u.latch.Spent > pending.deadline():
			counts.Missed++
			s.options.Log.Error("a stale state finished before the tower's break", "channel", u.coin.Parent)
		case isSpent:
			counts.Confirmed++
			s.options.Log.Info("a latch is broken", "channel", u.coin.Parent)
		}
	}
	current := make(map[chia.Hash]latchBreak, len(found.breaks))
	for _, pending := range found.breaks {
		if _, isKnown := s.pendingBreaks[pending.coin.ID()]; !isKnown {
			s.options.Log.Warn("a stale state was published", "channel", pending.coin.Parent,
				"state", pending.latch.Sequence, "latest", pending.proof.Sequence, "deadline", pending.deadline())
		}
		current[pending.coin.ID()] = pending
	}
	s.pendingBreaks, counts.Pending = current, len(current)
}

// requestFaucetGrant asks at most once for each transaction block.
func (s *Server) requestFaucetGrant(ctx context.Context, status *chainStatus) error {
	hasRequested := s.faucetPeak != (chain.Peak{}) && s.faucetPeak.TxHeight == status.peak.TxHeight
	if s.options.Faucet == nil || hasRequested || status.balance >= status.computeReserve(s.index.countRecords())+faucetGrant/2 {
		return nil
	}
	s.faucetPeak = status.peak
	return s.options.Faucet(ctx, rpc.FaucetRequest{Address: s.Address(), Amount: faucetGrant})
}

// BreakCounts are about stale unrolls. Confirmed and Missed count from the tower's start.
type BreakCounts struct{ Pending, Confirmed, Missed int }

// Stats are a tower's figures at one time.
type Stats struct {
	ChannelCount   int
	Synced, Funded bool
	// Height is the peak at the last check, or 0 if the node did not give one.
	Height uint32
	// Reserve is the part of Balance that is set aside for breaks.
	Balance, Reserve chia.Mojos
	Breaks           BreakCounts
	// AcceptedCount and RefusedCount are of requests.
	AcceptedCount, RefusedCount uint64
}

// Stats is safe for concurrent use.
func (s *Server) Stats() Stats {
	status, channelCount := s.status.Load(), s.index.countRecords()
	reserve := status.computeReserve(channelCount)
	return Stats{
		ChannelCount: channelCount, Synced: status.isSynced(), Funded: status.balance >= reserve, Height: status.peak.Height,
		Balance: status.balance, Reserve: reserve, Breaks: status.breakCounts,
		AcceptedCount: s.acceptedCount.Load(), RefusedCount: s.refusedCount.Load(),
	}
}
