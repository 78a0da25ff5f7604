package wallet

import (
	"context"
	"fmt"
	"time"

	"hotpotato/chain"
	"hotpotato/engine/chia"
)

const (
	// CallTimeout leaves a person time to find their wallet and approve.
	CallTimeout = 10 * time.Minute
	// slowCall is how long a call may take before the player is told of it.
	slowCall = 2 * time.Second
)

// Serial lets one call at a time through to a wallet, and none for longer than [CallTimeout].
type Serial struct {
	life    context.Context
	wallet  chain.Wallet
	turn    chan struct{}
	waiting func(task string)
}

var _ chain.Wallet = (*Serial)(nil)

// NewSerial guards a wallet until life ends. Waiting is told the task of a call that is slow, in
// words that follow "to", and an empty one when that call is over.
func NewSerial(life context.Context, wallet chain.Wallet, waiting func(task string)) *Serial {
	return &Serial{life: life, wallet: wallet, turn: make(chan struct{}, 1), waiting: waiting}
}

// Network implements [chain.Wallet].
func (s *Serial) Network(ctx context.Context) (chia.Network, error) {
	return ask(ctx, s, "name its network", s.wallet.Network)
}

// Address implements [chain.Wallet].
func (s *Serial) Address(ctx context.Context) (chia.Hash, error) {
	return ask(ctx, s, "give an address", s.wallet.Address)
}

// Balance implements [chain.Wallet].
func (s *Serial) Balance(ctx context.Context) (chia.Mojos, error) {
	return ask(ctx, s, "give its balance", s.wallet.Balance)
}

// SignsOnly implements [chain.Wallet].
func (s *Serial) SignsOnly() bool { return s.wallet.SignsOnly() }

// Pay is called off by ctx only while it waits its turn. Once the wallet has the request, its
// answer is awaited, since that is the only way to learn that nothing was paid.
func (s *Serial) Pay(ctx context.Context, request chain.PaymentRequest) (chain.Payment, error) {
	return s.PayWith(ctx, request, CoinSelection{})
}

// CoinCount is zero unless the wallet is a [CoinSelector].
func (s *Serial) CoinCount() int {
	if selector, ok := s.wallet.(CoinSelector); ok {
		return selector.CoinCount()
	}
	return 0
}

// PayWith is Pay under selection, which is ignored unless the wallet is a [CoinSelector].
func (s *Serial) PayWith(ctx context.Context, request chain.PaymentRequest, selection CoinSelection) (chain.Payment, error) {
	if err := s.await(ctx); err != nil {
		return chain.Payment{}, fmt.Errorf("%w: %w", chain.ErrNotPaid, err)
	}
	task := fmt.Sprintf("pay %s XCH", (request.Amount + request.Fee).FormatIn(chia.XCH))
	return takeTurn(s.life, s, task, func(ctx context.Context) (chain.Payment, error) {
		if selector, ok := s.wallet.(CoinSelector); ok && !selection.isZero() {
			return selector.PayWith(ctx, request, selection)
		}
		return s.wallet.Pay(ctx, request)
	})
}

func (s *Serial) await(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	select {
	case s.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func ask[T any](ctx context.Context, s *Serial, task string, call func(context.Context) (T, error)) (answer T, err error) {
	if err := s.await(ctx); err != nil {
		return answer, err
	}
	return takeTurn(ctx, s, task, call)
}

// takeTurn uses up the turn that await has won.
func takeTurn[T any](ctx context.Context, s *Serial, task string, call func(context.Context) (T, error)) (T, error) {
	defer func() { <-s.turn }()
	told := make(chan struct{})
	slow := time.AfterFunc(slowCall, func() {
		s.waiting(task)
		close(told)
	})
	limited, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	answer, err := call(limited)
	if !slow.Stop() {
		<-told
		s.waiting("")
	}
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("the wallet was asked to %s, and did not answer in %.0f minutes: %w", task, CallTimeout.Minutes(), err)
	}
	return answer, err
}
