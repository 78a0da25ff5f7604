package accounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"hotpotato/chain"
	"hotpotato/chain/failover"
	"hotpotato/chain/retry"
	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/session/wallets"
)

// retryDelay is the pause after a wallet or a chain source has failed.
const retryDelay = 2 * time.Second

var errChainReplaced = errors.New("the practice chain has been replaced")

// followerEvents are called outside the loop.
type followerEvents struct {
	onPrompt   func(prompt, pairingURI string)
	onSlowTask func(task string)
	onHealth   func([]failover.Health)
	onNetwork  func(chia.Network)
	onAccount  func(account)
	onError    func(error)
}

// A follower connects one wallet and reads it at each block, on a goroutine of its own.
type follower struct {
	// playerCtx bounds a payment that the wallet has been given, whose answer outlives the connection.
	playerCtx context.Context
	kind      wallets.Kind
	config    wallets.Config
	source    chain.Source
	events    followerEvents
	// ledgers are as they were when the connection began.
	ledgers []Ledger

	wallet  *wallet.Serial // nil until connected
	poller  chain.BalancePoller
	builtin *wallet.Builtin // nil for any other kind
	// refusalBackoff gives the pauses after errors that wrap [chain.ErrRetryLater].
	refusalBackoff backoff.BackOff
}

// run returns when ctx ends.
func (f *follower) run(ctx context.Context) {
	f.refusalBackoff = retry.NewRefusalPolicy()
	for ctx.Err() == nil {
		// A session can be guarded through the source even while the wallet is unreachable.
		if network, err := f.source.Network(ctx); err == nil {
			f.events.onNetwork(network)
		}
		err := f.connectWallet(ctx)
		if err == nil {
			err = f.followBlocks(ctx)
		}
		if errors.Is(err, chain.ErrWalletDisconnected) {
			f.wallet, f.config.SavedState = nil, nil
		}
		delay := retryDelay
		if errors.Is(err, chain.ErrRetryLater) {
			delay = f.refusalBackoff.NextBackOff()
		}
		f.events.onError(err)
		_ = retry.Sleep(ctx, delay) // the loop checks ctx
	}
}

func (f *follower) connectWallet(ctx context.Context) error {
	if f.wallet != nil {
		return nil
	}
	connected, err := f.kind.Connect(ctx, f.config, f.source, f.events.onPrompt)
	if err != nil {
		return err
	}
	f.wallet = wallet.NewSerial(f.playerCtx, connected, f.events.onSlowTask)
	f.poller, _ = connected.(chain.BalancePoller)
	f.builtin, _ = connected.(*wallet.Builtin)
	f.refusalBackoff.Reset()
	return nil
}

// followBlocks returns only with the error that stopped it.
func (f *follower) followBlocks(ctx context.Context) error {
	a, err := f.identifyAccount(ctx)
	ctx, reread := context.WithCancelCause(ctx)
	defer reread(nil)
	a.reread = reread
	for err == nil {
		previous := a.peak
		if a.peak, err = f.source.Peak(ctx); err != nil {
			break
		}
		if a.peak.Height <= previous.Height && f.isChainReplaced(ctx, a.network) {
			return errChainReplaced
		}
		if err = a.readBalance(ctx); err != nil {
			break
		}
		a.readFeeRate(ctx, f.source)
		f.events.onAccount(a)
		err = chain.WaitForBlock(ctx, f.source, a.peak)
	}
	return cmp.Or(context.Cause(ctx), err)
}

func (f *follower) identifyAccount(ctx context.Context) (account, error) {
	claimed, err := f.wallet.Network(ctx)
	if err != nil {
		return account{}, err
	}
	if source, ok := f.source.(multiNodeSource); ok {
		source.SetExpectedNetwork(claimed, f.events.onHealth)
	}
	network, err := f.source.Network(ctx)
	if err != nil {
		return account{}, err
	}
	if claimed.Genesis != network.Genesis {
		return account{}, fmt.Errorf("the wallet is on %s, but the chain source is on %s", claimed.Name, network.Name)
	}
	address, err := f.wallet.Address(ctx)
	a := account{wallet: f.wallet, poller: f.poller, network: network, address: address, schedule: fees.NewSchedule(network, 0)}
	if a.builtin = f.builtin; a.builtin != nil {
		a.resumeLedger(f.ledgers, network, address)
	}
	return a, err
}

// multiNodeSource is a chain source that chooses among nodes, which may be on different networks.
type multiNodeSource interface {
	SetExpectedNetwork(network chia.Network, report func([]failover.Health))
}

var _ multiNodeSource = (*failover.Source)(nil)

// isChainReplaced reports whether network is a play-money one, and the source now serves another such chain.
func (f *follower) isChainReplaced(ctx context.Context, network chia.Network) bool {
	if network.IsRealMoney() {
		return false
	}
	served, err := f.source.Network(ctx)
	return err == nil && !served.IsRealMoney() && served.Genesis != network.Genesis
}
