package enginetest

import (
	"cmp"
	"context"
	"slices"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/fees"
	"hotpotato/engine/puzzles"
)

// A WalletMode is how a player's wallet answers a request.
type WalletMode int

// The ways in which wallets behave.
const (
	// Unpushed returns the signed payment, with the conditions of the Simulator wallet's.
	Unpushed WalletMode = iota
	// Sends pushes the payment itself.
	Sends
	// Prompts does nothing until Approve is called, and refuses every top-up.
	Prompts
	// Mints has the faucet send the payment. The engine cannot tell that from Sends, and it costs no signature.
	Mints
)

const startingBalance chia.Mojos = 1e15

// wallet holds coins under one key. Payouts come to the same key.
type wallet struct {
	walletKey chia.SecretKey
	minted    chia.Mojos
	unsent    bool
	// Request is what the engine asked for, and Payment the last payment made.
	Request *engine.PaymentRequest
	Payment chia.SpendBundle
	// TopUpCount is the number of times that the engine has asked for more fee reserve.
	TopUpCount int
}

func (p *Player) openWallet(seed [32]byte) {
	p.walletKey = chia.NewSecretKey(seed)
	p.Config.PayoutPuzzleHash = puzzles.Keyed{Key: p.walletKey.Public()}.Hash()
	p.table.requestFaucet(p.Config.PayoutPuzzleHash, startingBalance)
}

// Profit is how much the wallet has gained.
func (p *Player) Profit() int64 {
	return int64(p.table.Chain.Balance(p.Config.PayoutPuzzleHash)) - int64(startingBalance+p.minted)
}

func (p *Player) requestPayment(request engine.PaymentRequest) {
	p.Request = &request
	if p.Wallet != Prompts {
		p.HandlePayment(p.pay(request))
	}
}

func (p *Player) topUp(request engine.PaymentRequest) {
	p.TopUpCount++
	if p.Wallet == Prompts {
		p.HandleTopUpFailure(request)
	} else {
		p.HandleTopUpPayment(request, p.pay(request))
	}
}

func (p *Player) pay(request engine.PaymentRequest) engine.Payment {
	switch p.Wallet {
	case Unpushed:
		coin := p.signPayment(request, chia.AssertBeforeHeight(request.Expiry), chia.ReserveFee(request.Fee))
		return engine.Payment{Coin: coin, Bundle: new(p.Payment)}
	case Mints:
		p.table.requestFaucet(request.PuzzleHash, request.Amount)
		p.minted += request.Amount + request.Fee
	default:
		p.signPayment(request)
		p.unsent = true
		p.broadcast()
	}
	return engine.Payment{}
}

// Approve has a wallet that Prompts send this amount in answer to the request.
func (p *Player) Approve(amount chia.Mojos) {
	request := *p.Request
	request.Amount = amount
	p.HandlePayment(p.pay(request))
	p.Step()
}

// SpendWalletCoin has the wallet spend the coin of its last payment in another way, and pay no fee
// that its books would miss.
func (p *Player) SpendWalletCoin() {
	coin := p.Payment.Spends[0].Coin
	spend := puzzles.Keyed{Key: p.walletKey.Public()}.Spend(coin, chia.CreateCoin(coin.PuzzleHash, coin.Amount))
	verdict := p.table.Chain.Submit(p.table.JoinOutsideCoin(spend.Sign(p.Config.Network, p.walletKey), fees.MinRate))
	require.Equal(p.table.t, chain.Accepted, verdict.Status)
}

// broadcast offers the payment until the pool takes it, as a wallet does.
func (p *Player) broadcast() {
	p.unsent = p.unsent && p.table.Chain.Submit(p.Payment).Status != chain.Accepted
}

// signPayment pays from the wallet's largest coin.
func (p *Player) signPayment(request engine.PaymentRequest, conditions ...*clvm.Node) chia.Coin {
	records, err := p.table.Chain.CoinsByPuzzleHash(context.Background(), []chia.Hash{p.Config.PayoutPuzzleHash})
	require.NoError(p.table.t, err)
	records = slices.DeleteFunc(records, func(record chia.CoinRecord) bool { return record.Spent != 0 })
	input := slices.MaxFunc(records, func(a, b chia.CoinRecord) int { return cmp.Compare(a.Amount, b.Amount) }).Coin

	conditions = append(conditions,
		chia.CreateCoin(request.PuzzleHash, request.Amount),
		chia.CreateCoin(p.Config.PayoutPuzzleHash, input.Amount-request.Amount-request.Fee))
	p.Payment = puzzles.Keyed{Key: p.walletKey.Public()}.Spend(input, conditions...).Sign(p.Config.Network, p.walletKey)
	return chia.Coin{Parent: input.ID(), PuzzleHash: request.PuzzleHash, Amount: request.Amount}
}

// countReserveCoins counts the unspent coins under the channel's own key.
func (p *Player) countReserveCoins() int {
	if p.Request == nil {
		return 0
	}
	records, err := p.table.Chain.CoinsByPuzzleHash(context.Background(), []chia.Hash{p.Request.PuzzleHash})
	require.NoError(p.table.t, err)
	return len(slices.DeleteFunc(records, func(record chia.CoinRecord) bool { return record.Spent != 0 }))
}
