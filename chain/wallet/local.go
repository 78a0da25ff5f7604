package wallet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
	"hotpotato/engine/chia/consensus"
)

const (
	// A wallet hears of each block a moment after its node, and calls itself unsynced meanwhile.
	catchUpTime = 5 * time.Second
	catchUpPoll = 250 * time.Millisecond
	// maxLag is how many blocks the wallet may still trail the chain source by after that.
	maxLag = 10
)

// Local is Chia's own wallet, over its RPC. Its calls never prompt, so it fails while Chia has another
// key or network open than it first showed. It is not safe for concurrent use.
type Local struct {
	rpc     *rpc.Client
	source  chain.Source
	key     uint32 // a fingerprint
	network chia.Network

	coinCount atomic.Int64
}

var _ interface {
	chain.Wallet
	CoinSelector
} = (*Local)(nil)

// NewLocal returns the wallet at a URL, which is held to the chain that source shows.
func NewLocal(baseURL string, client *http.Client, source chain.Source) *Local {
	return &Local{rpc: rpc.NewClient("wallet", baseURL, client), source: source}
}

func call[Request, Reply any](ctx context.Context, w *Local, method rpc.Method[Request, Reply], request Request) (Reply, error) {
	reply, err := rpc.Call(ctx, w.rpc, method, request)
	if silence, ok := errors.AsType[*rpc.UnreachableError](err); ok {
		err = fmt.Errorf("the Chia wallet is unreachable (%w): open Chia, or run \"chia start wallet\"", silence)
	}
	return reply, err
}

// Network has no signing data, which a wallet does not tell.
func (w *Local) Network(ctx context.Context) (chia.Network, error) {
	info, err := call(ctx, w, rpc.GetNetworkInfo, rpc.Empty{})
	if err != nil {
		return chia.Network{}, err
	}
	network := chia.Network{Name: info.Name, Prefix: info.Prefix, Genesis: info.Genesis.Hash}
	if w.network = cmp.Or(w.network, network); network != w.network {
		return chia.Network{}, changed(w.network.Name, network.Name)
	}
	return network, nil
}

func changed(from, to string) error {
	return fmt.Errorf("the Chia wallet has changed from %s to %s: change back, or disconnect it to use the other", from, to)
}

// Address is the wallet's latest. Asking for a new one at each start would leave a gap that a
// wallet restored from its words might not look past.
func (w *Local) Address(ctx context.Context) (chia.Hash, error) {
	network, err := w.Network(ctx)
	if err != nil {
		return chia.Hash{}, err
	}
	if _, err := w.holdings(ctx); err != nil {
		return chia.Hash{}, err
	}
	reply, err := call(ctx, w, rpc.GetNextAddress, rpc.AddressQuery{Wallet: rpc.XCHWallet})
	if err != nil {
		return chia.Hash{}, err
	}
	return network.ParseAddress(reply.Address)
}

// Balance fails if the wallet is behind.
func (w *Local) Balance(ctx context.Context) (chia.Mojos, error) {
	if err := w.catchUp(ctx); err != nil {
		return 0, err
	}
	return w.holdings(ctx)
}

func (w *Local) holdings(ctx context.Context) (chia.Mojos, error) {
	reply, err := call(ctx, w, rpc.GetWalletBalance, rpc.BalanceQuery{Wallet: rpc.XCHWallet})
	if failure, ok := errors.AsType[*rpc.Failure](err); ok {
		err = fmt.Errorf("the Chia wallet gives no balance (%w): unlock it and choose a key", failure)
	}
	w.coinCount.Store(int64(reply.Balance.CoinCount))
	w.key = cmp.Or(w.key, reply.Balance.Fingerprint)
	switch spendable, key := reply.Balance.Spendable, reply.Balance.Fingerprint; {
	case err != nil:
		return 0, err
	case spendable == nil || spendable.Sign() < 0:
		return 0, errors.New("the Chia wallet's reply holds no balance")
	case key != w.key:
		return 0, changed(fmt.Sprint("key ", w.key), fmt.Sprint("key ", key))
	case spendable.IsUint64():
		return chia.Mojos(spendable.Uint64()), nil
	}
	return math.MaxUint64, nil
}

// catchUp gives the wallet a moment to reach the source's peak.
func (w *Local) catchUp(ctx context.Context) error {
	peak, err := w.source.Peak(ctx)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(catchUpTime); ; {
		status, err := call(ctx, w, rpc.GetSyncStatus, rpc.Empty{})
		if err != nil {
			return err
		}
		info, err := call(ctx, w, rpc.GetHeightInfo, rpc.Empty{})
		lag, late := peak.Height-min(info.Height, peak.Height), time.Now().After(deadline)
		switch {
		case err != nil:
			return err
		case status.Synced && (lag == 0 || late && lag <= maxLag):
			return nil
		case late:
			return fmt.Errorf("the Chia wallet is still syncing: it is at height %d of %d", info.Height, peak.Height)
		}
		select {
		case <-time.After(catchUpPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// SignsOnly implements [chain.Wallet].
func (w *Local) SignsOnly() bool { return true }

// Pay has a payment signed and leaves it unpushed, so every error wraps [chain.ErrNotPaid].
func (w *Local) Pay(ctx context.Context, request chain.PaymentRequest) (chain.Payment, error) {
	return w.PayWith(ctx, request, CoinSelection{})
}

// PayWith implements [CoinSelector]. It never splits the change.
func (w *Local) PayWith(ctx context.Context, request chain.PaymentRequest, selection CoinSelection) (chain.Payment, error) {
	return unpushed(w.pay(ctx, request, selection))
}

// CoinCount implements [CoinSelector].
func (w *Local) CoinCount() int { return int(w.coinCount.Load()) }

func (w *Local) pay(ctx context.Context, request chain.PaymentRequest, selection CoinSelection) (chain.Payment, error) {
	network, err := w.source.Network(ctx)
	if err != nil {
		return chain.Payment{}, err
	}
	excludedAmount, requiredID, err := w.resolveSelection(ctx, selection)
	if err != nil {
		return chain.Payment{}, err
	}
	// The balance is read second, so that a block in between can only cause a needless wait.
	balance, err := w.Balance(ctx)
	if err != nil {
		return chain.Payment{}, err
	}
	if cost := request.Amount + request.Fee; balance >= cost && balance-cost < excludedAmount {
		return chain.Payment{}, ErrCoinsHeld
	}
	reply, err := call(ctx, w, rpc.CreateTransaction, rpc.Transaction{
		Additions: []rpc.Addition{{PuzzleHash: request.PuzzleHash, Amount: request.Amount}},
		Fee:       request.Fee, Expiry: request.Expiry, Sign: true,
		ExcludedCoinIDs: selection.ExcludedIDs, PrimaryCoinID: requiredID,
	})
	if err != nil {
		return chain.Payment{}, err
	}
	bundle := reply.Signed.Bundle
	coin, err := audit(bundle, request, network)
	if err != nil {
		return chain.Payment{}, fmt.Errorf("the Chia wallet's payment %w", err)
	}
	isRequired := func(spend chia.CoinSpend) bool { return spend.Coin.ID() == requiredID }
	if requiredID != (chia.Hash{}) && !slices.ContainsFunc(bundle.Spends, isRequired) {
		return chain.Payment{}, fmt.Errorf("the Chia wallet's payment does not spend the required coin %s", requiredID)
	}
	return chain.Payment{Coin: coin, Bundle: &bundle}, nil
}

// resolveSelection returns the sum of the excluded coins that are unspent, and selection.RequiredID
// unless that coin is spent. Chia refuses a primary coin that is spent.
func (w *Local) resolveSelection(ctx context.Context, selection CoinSelection) (excludedAmount chia.Mojos, requiredID chia.Hash, err error) {
	ids := slices.Clone(selection.ExcludedIDs)
	if requiredID = selection.RequiredID; requiredID != (chia.Hash{}) {
		ids = append(ids, requiredID)
	}
	if len(ids) == 0 {
		return 0, requiredID, nil
	}
	records, err := w.source.CoinsByID(ctx, ids)
	if index := slices.IndexFunc(records, func(r chia.CoinRecord) bool { return r.ID() == requiredID }); index >= 0 {
		if records[index].Spent != 0 {
			requiredID = chia.Hash{}
		}
		records = slices.Delete(records, index, index+1)
	}
	return chain.SumUnspent(records), requiredID, err
}

// audit runs a payment before the peer is given it, and returns the coin that was asked for.
func audit(bundle chia.SpendBundle, request chain.PaymentRequest, network chia.Network) (chia.Coin, error) {
	effects, err := consensus.Validate(bundle, network)
	switch {
	case err != nil:
		return chia.Coin{}, fmt.Errorf("is not valid on %s: %w", network.Name, err)
	case effects.Fee != request.Fee:
		return chia.Coin{}, fmt.Errorf("has a fee of %d mojos, not %d", effects.Fee, request.Fee)
	case effects.Absolute.Height.Before > uint64(request.Expiry):
		return chia.Coin{}, errors.New("does not expire when it should")
	}
	for _, spend := range effects.Spends {
		for _, addition := range spend.Additions {
			if coin := addition.Coin; coin.PuzzleHash == request.PuzzleHash && coin.Amount == request.Amount {
				return coin, nil
			}
		}
	}
	return chia.Coin{}, errors.New("does not make the coin asked for; is automatic clawback on?")
}
