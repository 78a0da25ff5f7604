package recovery

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/session/api"
	"hotpotato/session/keyring"
)

const (
	// searchBatchSize is the number of indexes in one lookup.
	searchBatchSize = 500
	// unfinishedPollInterval is the time between lookups while only unfinished channels are left.
	unfinishedPollInterval = 5 * time.Minute
)

// Config is what a scan may use. It calls the functions on its own goroutine.
type Config struct {
	Finder
	// Destination is the puzzle hash that receives the sweeps.
	Destination chia.Hash
	// KnownEnd is the index after the last that the profile has used. The gap is counted from no earlier.
	KnownEnd uint32
	// ListLiveIndexes returns the indexes of the sessions that are now live or opening.
	ListLiveIndexes func() (map[uint32]bool, error)
	// OnUnfinished gives, at each pass, each index whose channel is unfinished and has no live session.
	OnUnfinished func(index uint32)
	// OnProgress gives the status without its Summary, and the index after the last that the chain shows as used.
	OnProgress func(status api.RecoveryScan, usedEnd uint32)
}

// A scan is the state of one call of [Scan].
type scan struct {
	Config
	tracer  channelTracer
	status  api.RecoveryScan
	usedEnd uint32
	// keys are those that had coins worth sweeping when they were searched.
	keys map[chia.Hash]sessionKey
	bids map[chia.Hash]fees.Bid // by puzzle hash, as last pushed
	// pushedCoins have been in a sweep.
	pushedCoins map[chia.Coin]bool
}

// Scan searches the session indexes, and sweeps every coin that no channel or live session needs. It
// retries after any error, and waits for unfinished channels. It returns nil once nothing is left to
// sweep, or the error of ctx.
func Scan(ctx context.Context, config Config) error {
	s := &scan{
		Config: config, status: api.RecoveryScan{State: api.ScanSearching},
		tracer: channelTracer{Finder: config.Finder, channelByStake: map[chia.CoinRecord]chia.Hash{}, payouts: map[chia.Hash]bool{config.Destination: true}},
		keys:   map[chia.Hash]sessionKey{}, bids: map[chia.Hash]fees.Bid{}, pushedCoins: map[chia.Coin]bool{},
	}
	for retryPolicy := backoff.NewExponentialBackOff(); ctx.Err() == nil; {
		peak, err := s.runPass(ctx)
		if s.status.Problem = ""; err != nil {
			s.status.Problem = err.Error()
		} else {
			retryPolicy.Reset()
		}
		switch s.OnProgress(s.status, s.usedEnd); {
		case err != nil:
			sleep(ctx, retryPolicy.NextBackOff())
		case s.status.State == api.ScanSweeping:
			_ = chain.WaitForBlock(ctx, s.Source, peak) // the next pass meets the error again
		case s.status.UnfinishedCount > 0:
			sleep(ctx, unfinishedPollInterval)
		default:
			return nil
		}
	}
	return ctx.Err()
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}

func (s *scan) runPass(ctx context.Context) (chain.Peak, error) {
	peak, err := chain.ReadSyncedPeak(ctx, s.Source, s.Network)
	if err == nil {
		err = s.searchIndexes(ctx)
	}
	if err == nil {
		err = s.sweepKeys(ctx, peak)
	}
	return peak, err
}

// searchIndexes continues the search until it has passed [keyring.GapLimit] unused indexes.
func (s *scan) searchIndexes(ctx context.Context) error {
	for {
		start := uint32(s.status.IndexCount)
		end := min(start+searchBatchSize, max(s.KnownEnd, s.usedEnd)+keyring.GapLimit)
		if start >= end {
			return nil
		}
		keys := s.deriveKeys(start, end)
		coins, err := s.fetchCoins(ctx, keys)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for puzzleHash, records := range coins {
			s.usedEnd = max(s.usedEnd, keys[puzzleHash].index+1)
			if len(s.selectSweepable(records)) > 0 {
				s.keys[puzzleHash] = keys[puzzleHash]
			}
		}
		s.status.IndexCount, s.status.SessionCount = int(end), s.status.SessionCount+len(coins)
		s.OnProgress(s.status, s.usedEnd)
	}
}

// selectSweepable returns the unspent coins among records that are not dust.
func (s *scan) selectSweepable(records []chia.CoinRecord) (coins []chia.Coin) {
	for _, record := range records {
		if record.Spent == 0 && !fees.NewSchedule(s.Network, 0).IsDust(record.Amount) {
			coins = append(coins, record.Coin)
		}
	}
	return coins
}

// sweepKeys decides afresh what each key needs at peak. An error in one key delays no other.
func (s *scan) sweepKeys(ctx context.Context, peak chain.Peak) (firstErr error) {
	coinsByKey, err := s.fetchCoins(ctx, s.keys)
	if err != nil {
		return err
	}
	// This is asked second, so that it includes every live session that could have made those coins.
	live, err := s.ListLiveIndexes()
	if err != nil {
		return err
	}
	status := api.RecoveryScan{State: api.ScanDone, IndexCount: s.status.IndexCount, SessionCount: s.status.SessionCount}
	for puzzleHash, key := range s.keys {
		records := coinsByKey[puzzleHash]
		s.addPushedCoins(&status, records, peak)
		coins := s.selectSweepable(records)
		if live[key.index] {
			status.InUse += fees.Sum(coins)
		} else if len(coins) > 0 {
			firstErr = cmp.Or(firstErr, s.sweepKey(ctx, &status, key, records, peak))
		}
	}
	if firstErr != nil {
		status.State = api.ScanSweeping
	}
	s.status = status
	return firstErr
}

// addPushedCoins adds to status those of records that a sweep has spent.
func (s *scan) addPushedCoins(status *api.RecoveryScan, records []chia.CoinRecord, peak chain.Peak) {
	for _, record := range records {
		switch {
		case record.Spent == 0 || !s.pushedCoins[record.Coin]:
		case peak.Height < record.Spent+s.getConfirmationDepth():
			status.State, status.Sweeping = api.ScanSweeping, status.Sweeping+record.Amount
		default:
			status.Swept += record.Amount
		}
	}
}

// sweepKey adds the sweepable coins among records to status, and sweeps them if no channel needs them.
func (s *scan) sweepKey(ctx context.Context, status *api.RecoveryScan, key sessionKey, records []chia.CoinRecord, peak chain.Peak) error {
	coins := s.selectSweepable(records)
	releaseHeight, err := s.tracer.findReleaseHeight(ctx, records, peak.Height)
	if err != nil {
		return fmt.Errorf("following the channel of session index %d: %w", key.index, err)
	}
	if releaseHeight == unfinished {
		status.Unfinished += fees.Sum(coins)
		status.UnfinishedCount++
		s.OnUnfinished(key.index)
		return nil
	}
	status.State, status.Sweeping = api.ScanSweeping, status.Sweeping+fees.Sum(coins)
	if peak.Height < releaseHeight {
		return nil
	}
	if err := s.pushSweep(ctx, key, coins, peak); err != nil {
		return fmt.Errorf("sweeping session index %d: %w", key.index, err)
	}
	return nil
}

// pushSweep pushes at most once for each transaction block. A refusal needs no handling: the next
// block brings a new bundle with a higher fee.
func (s *scan) pushSweep(ctx context.Context, key sessionKey, coins []chia.Coin, peak chain.Peak) error {
	puzzleHash := coins[0].PuzzleHash
	previous, isPushed := s.bids[puzzleHash]
	if isPushed && previous.LastHeight == peak.TxHeight {
		return nil
	}
	rate, _ := s.Source.FeeRate(ctx) // with no estimate, the schedule has the network's minimum
	market := fees.Market{Schedule: fees.NewSchedule(s.Network, rate), TxHeight: peak.TxHeight}
	sweep := fees.PlanSweep(market, fees.Reserve{Puzzle: key.puzzle, Coins: coins}, s.Destination, 0, previous)
	var parts []chia.SpendBundle
	for _, spend := range sweep.Spends {
		parts, s.pushedCoins[spend.Coin] = append(parts, spend.Sign(s.Network, key.secret)), true
	}
	bundle, err := chia.Join(parts...)
	if err == nil {
		_, err = s.Source.Push(ctx, bundle)
	}
	if err == nil {
		s.bids[puzzleHash] = sweep.Bid
	}
	return err
}
