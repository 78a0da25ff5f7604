// Package wallet holds the kinds of [chain.Wallet].
package wallet

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/fees"
	"hotpotato/engine/puzzles"
)

// maxSelectionAttempts allows for a missed spend, and for a block that arrives during a selection.
const maxSelectionAttempts = 3

// ErrLocked marks a payment that can be requested again once the wallet has its spending key.
var ErrLocked = errors.New("the wallet is locked: enter its passphrase")

// Keyed is a wallet whose coins all have one [puzzles.Keyed] puzzle. It ignores dust, stores nothing,
// and reserves nothing: two unpushed payments use the same coin unless a [CoinSelection] excludes it.
type Keyed struct {
	source     chain.Source
	puzzle     puzzles.Keyed
	puzzleHash chia.Hash
	// getKey fails while the wallet is watch-only.
	getKey func() (chia.SecretKey, error)
	// readNetwork may refuse a network. readsHistory has a full scan include spent coins.
	readNetwork  func(context.Context) (chia.Network, error)
	readsHistory bool

	tracker *coinTracker
	network atomic.Pointer[chia.Network] // at the last call of Network
	coins   atomic.Pointer[Coins]        // at the last read
}

var _ interface {
	chain.Wallet
	CoinSelector
} = (*Keyed)(nil)

func newKeyed(publicKey chia.PublicKey, getKey func() (chia.SecretKey, error), source chain.Source) *Keyed {
	puzzle := puzzles.Keyed{Key: publicKey}
	w := &Keyed{source: source, puzzle: puzzle, puzzleHash: puzzle.Hash(), getKey: getKey, readNetwork: source.Network, tracker: newCoinTracker(source)}
	w.coins.Store(&Coins{})
	return w
}

// Network implements [chain.Wallet].
func (w *Keyed) Network(ctx context.Context) (chia.Network, error) {
	network, err := w.readNetwork(ctx)
	if previous := w.network.Load(); err == nil && (previous == nil || *previous != network) {
		minAmount := fees.NewSchedule(network, 0).MinPrice(fees.KeyedSpendCost) + 1 // the least that is not dust
		w.tracker.reset(chain.CoinFilter{PuzzleHash: w.puzzleHash, IncludeSpent: w.readsHistory, MinAmount: minAmount})
		w.network.Store(&network)
	}
	return network, err
}

// Address implements [chain.Wallet].
func (w *Keyed) Address(context.Context) (chia.Hash, error) { return w.puzzleHash, nil }

// SignsOnly implements [chain.Wallet].
func (w *Keyed) SignsOnly() bool { return true }

// Balance implements [chain.Wallet].
func (w *Keyed) Balance(ctx context.Context) (chia.Mojos, error) {
	coins, _, err := w.readCoins(ctx)
	if err != nil {
		return 0, err
	}
	return coins.Balance(), nil
}

// Coins returns the coins at the last call of Balance or Pay. It never blocks.
func (w *Keyed) Coins() *Coins { return w.coins.Load() }

// CoinCount implements [CoinSelector].
func (w *Keyed) CoinCount() int { return len(w.Coins().unspent) }

func (w *Keyed) readCoins(ctx context.Context) (*Coins, chain.Peak, error) {
	if w.network.Load() == nil {
		if _, err := w.Network(ctx); err != nil {
			return nil, chain.Peak{}, err
		}
	}
	coins, peak, err := w.tracker.read(ctx)
	if err == nil {
		w.coins.Store(coins)
	}
	return coins, peak, err
}

// Pay signs a payment and leaves it unpushed, so every error wraps [chain.ErrNotPaid].
func (w *Keyed) Pay(ctx context.Context, request chain.PaymentRequest) (chain.Payment, error) {
	return w.PayWith(ctx, request, CoinSelection{})
}

// PayWith implements [CoinSelector].
func (w *Keyed) PayWith(ctx context.Context, request chain.PaymentRequest, selection CoinSelection) (chain.Payment, error) {
	return unpushed(w.signPayment(ctx, request, selection))
}

// unpushed is the answer of a wallet that only signs.
func unpushed(payment chain.Payment, err error) (chain.Payment, error) {
	if err != nil {
		return chain.Payment{}, fmt.Errorf("%w: %w", chain.ErrNotPaid, err)
	}
	return payment, nil
}

func (w *Keyed) signPayment(ctx context.Context, request chain.PaymentRequest, selection CoinSelection) (chain.Payment, error) {
	switch {
	case request.Amount == 0 || request.Amount+request.Fee < request.Amount:
		return chain.Payment{}, errors.New("the amount is out of range")
	case request.Expiry == 0:
		return chain.Payment{}, errors.New("the payment has no expiry height")
	case request.PuzzleHash == w.puzzleHash:
		return chain.Payment{}, errors.New("the wallet cannot pay itself")
	}
	key, err := w.getKey()
	if err != nil {
		return chain.Payment{}, err
	}
	network, err := w.Network(ctx)
	if err != nil {
		return chain.Payment{}, err
	}
	inputs, change, err := w.selectInputs(ctx, request, selection)
	if err != nil {
		return chain.Payment{}, err
	}
	bundle, err := signSpends(w.buildSpends(inputs, request, change), network, key)
	coin := chia.Coin{Parent: inputs[0].ID(), PuzzleHash: request.PuzzleHash, Amount: request.Amount}
	return chain.Payment{Coin: coin, Bundle: &bundle}, err
}

// selectInputs returns the coins that pay request, and the amounts of the change outputs.
func (w *Keyed) selectInputs(ctx context.Context, request chain.PaymentRequest, selection CoinSelection) ([]chia.Coin, []chia.Mojos, error) {
	cost := request.Amount + request.Fee
	for range maxSelectionAttempts {
		coins, _, err := w.readCoins(ctx)
		if err != nil {
			return nil, nil, err
		}
		inputs, change, err := selectCoins(coins.unspent, cost, selection, maxPaymentInputs)
		if err != nil {
			return nil, nil, err
		}
		switch areUnspent, err := w.tracker.verifyUnspent(ctx, inputs); {
		case err != nil:
			return nil, nil, err
		case areUnspent:
			w.tracker.watchInputs(inputs, request.Expiry)
			return inputs, splitChange(change, countChangeOutputs(coins.unspent, cost, change, selection.OtherPaymentCount)), nil
		}
	}
	return nil, nil, fmt.Errorf("the chain source listed a spent coin as unspent in %d lookups", maxSelectionAttempts)
}

// buildSpends has the first of inputs make the outputs and carry extraConditions. Each input requires
// the next, so none confirms alone.
func (w *Keyed) buildSpends(inputs []chia.Coin, request chain.PaymentRequest, change []chia.Mojos, extraConditions ...*clvm.Node) []puzzles.Spend {
	conditions := []*clvm.Node{chia.CreateCoin(request.PuzzleHash, request.Amount), chia.AssertBeforeHeight(request.Expiry)}
	for _, amount := range change {
		conditions = append(conditions, chia.CreateCoin(w.puzzleHash, amount))
	}
	if request.Fee > 0 {
		conditions = append(conditions, chia.ReserveFee(request.Fee))
	}
	conditions = append(conditions, extraConditions...)
	spends := make([]puzzles.Spend, len(inputs))
	for index, input := range inputs {
		if len(inputs) > 1 {
			conditions = append(conditions, chia.AssertConcurrentSpend(inputs[(index+1)%len(inputs)].ID()))
		}
		spends[index], conditions = w.puzzle.Spend(input, conditions...), nil
	}
	return spends
}

func signSpends(spends []puzzles.Spend, network chia.Network, key chia.SecretKey) (chia.SpendBundle, error) {
	bundles := make([]chia.SpendBundle, len(spends))
	for index, spend := range spends {
		bundles[index] = spend.Sign(network, key)
	}
	return chia.Join(bundles...)
}
