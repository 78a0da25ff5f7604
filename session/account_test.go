package session_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/keyring"
	"hotpotato/session/wallets"
)

const accountPassphrase = "correct horse"

var (
	connectBuiltin      = api.ConnectWallet{Kind: api.BuiltinWallet, Fields: map[string]string{api.NodeField: api.HubNode}}
	recipientPuzzleHash = chia.Hash{0xee}
)

// A lossySource drops every push while dropsPushes is set.
type lossySource struct {
	*sim.Node
	dropsPushes atomic.Bool
}

func (s *lossySource) Push(ctx context.Context, bundle chia.SpendBundle) (chain.PushResult, error) {
	if s.dropsPushes.Load() {
		return chain.PushResult{}, errors.New("connection reset")
	}
	return s.Node.Push(ctx, bundle)
}

// A builtinPlayer has the built-in wallet, with a passphrase.
type builtinPlayer struct {
	*testPlayer
	source      *lossySource
	recoveryKey api.Secret
}

func (w *world) openBuiltinPlayer(alias string, options session.Options) *builtinPlayer {
	source := &lossySource{Node: w.chain}
	options.Dir, options.KDFParams = w.t.TempDir(), keyring.MinKDFParams()
	options.Wallets = []wallets.Kind{wallets.Builtin{HubSource: source}, wallets.Simulator{Source: w.chain}}
	return &builtinPlayer{testPlayer: w.openPlayer(alias, options), source: source}
}

// joinWithDeposits creates the wallet, and deposits one coin of each amount.
func (w *world) joinWithDeposits(options session.Options, amounts ...chia.Mojos) *builtinPlayer {
	const alias = "Ann"
	p := w.openBuiltinPlayer(alias, options)
	p.do(api.ConnectHub{Address: w.address, Alias: alias})
	p.do(connectBuiltin)
	p.do(api.CreateWallet{NewPassphrase: accountPassphrase})
	require.Empty(w.t, listObjects[api.WalletAccount](p.testPlayer), "the address precedes the confirmation of the key")
	var err error
	p.recoveryKey, err = p.RevealRecoveryKey(w.ctx, accountPassphrase)
	require.NoError(w.t, err)
	p.do(api.Current[api.Keyring](p).NewConfirmation(p.recoveryKey))
	p.deposit(amounts...)
	p.id = p.awaitFree().Me.ID
	return p
}

func (p *builtinPlayer) awaitAccount(match func(api.WalletAccount) bool) api.WalletAccount {
	p.t.Helper()
	return await(p.testPlayer, match)
}

func (p *builtinPlayer) readAccount() api.WalletAccount {
	p.t.Helper()
	accounts := listObjects[api.WalletAccount](p.testPlayer)
	require.Len(p.t, accounts, 1)
	return accounts[0]
}

func (p *builtinPlayer) deposit(amounts ...chia.Mojos) {
	account := p.awaitAccount(nil)
	for _, amount := range amounts {
		require.NoError(p.t, p.chain.Faucet(p.ctx, rpc.FaucetRequest{Address: account.Address, Amount: amount}))
	}
	p.farmTransactionBlock()
}

// farmTransactionBlock farms three blocks, of which one carries transactions under mainnet rules.
func (p *builtinPlayer) farmTransactionBlock() {
	require.NoError(p.t, p.chain.Farm(3))
	synctest.Wait()
}

func (p *builtinPlayer) formatAddress(puzzleHash chia.Hash) string {
	network, err := p.chain.Network(p.ctx)
	require.NoError(p.t, err)
	return network.Address(puzzleHash)
}

// quoteWithdrawal takes an amount of zero as all.
func (p *builtinPlayer) quoteWithdrawal(amount chia.Mojos) api.WithdrawalQuote {
	p.t.Helper()
	p.do(api.QuoteWithdrawal{Address: p.formatAddress(recipientPuzzleHash), Amount: amount, All: amount == 0})
	return *p.readAccount().Quote
}

func (p *builtinPlayer) confirmQuote(quote api.WithdrawalQuote) error {
	return p.try(api.ConfirmWithdrawal{QuoteID: quote.ID, Passphrase: accountPassphrase})
}

func (p *builtinPlayer) awaitActivityState(id string, state api.ActivityState) {
	p.t.Helper()
	p.awaitAccount(func(account api.WalletAccount) bool {
		return slices.ContainsFunc(account.Activity, func(entry api.Activity) bool { return entry.ID == id && entry.State == state })
	})
}

func (w *world) sumReceived() chia.Mojos {
	records, err := w.chain.CoinsByPuzzleHash(w.ctx, []chia.Hash{recipientPuzzleHash})
	require.NoError(w.t, err)
	return chain.SumUnspent(records)
}

// requireActivityAddsUp checks that the list explains the balance, and returns its kinds, oldest first.
func requireActivityAddsUp(t *testing.T, account api.WalletAccount) (kinds []api.ActivityKind) {
	t.Helper()
	var sum chia.Mojos
	for _, entry := range slices.Backward(account.Activity) {
		switch kinds = append(kinds, entry.Kind); {
		case entry.State == api.ActivityFailed:
		case entry.Kind.IsIncoming():
			sum += entry.Amount
		default:
			sum -= entry.Amount + entry.Fee
		}
	}
	require.Equal(t, account.Balance, sum)
	return kinds
}

func TestBuiltinWalletDepositsPlaysAndWithdraws(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		const deposit, dust = 3e12, 52_000_000
		ann, bob := w.joinWithDeposits(session.Options{}, deposit, dust), w.join("Bob", session.Options{})
		require.EqualValues(t, deposit, ann.readAccount().Balance)
		openSession(ann.testPlayer, bob, nil)
		account := ann.readAccount()
		require.Greater(t, account.AtTables, w.buyIn)
		require.InDelta(t, deposit, float64(account.Balance+account.AtTables), float64(getOldest[api.Wallet](bob).Fees.SessionFees))
		startHand(ann.testPlayer, bob)
		play(hands(1), ann.testPlayer, bob)
		require.Equal(t, getOldest[api.Safety](ann.testPlayer).AtRisk+account.AtTables-w.buyIn, ann.readAccount().AtTables)
		ann.press(api.CashOut)
		await(ann.testPlayer, hasFundsReturned)
		receipt := ann.dashboard().Receipt
		account = ann.readAccount()
		require.Equal(t, deposit+receipt.Payout-receipt.BuyIn-receipt.Fees, account.Balance)
		require.Zero(t, account.AtTables+account.PendingIn)

		quote := ann.quoteWithdrawal(0)
		require.Equal(t, account.Balance, quote.Amount+quote.Fee)
		require.NoError(t, ann.confirmQuote(quote))
		ann.awaitActivityState(quote.ID, api.ActivityFinal)
		require.Equal(t, quote.Amount, w.sumReceived())
		account = ann.readAccount()
		// The reserve returns as a second payout only if the opponent has paid for the close.
		require.Equal(t, []api.ActivityKind{api.ActivityDeposit, api.ActivityBuyIn, api.ActivityPayout, api.ActivityWithdrawal},
			slices.Compact(requireActivityAddsUp(t, account)))

		ann.restart()
		require.Equal(t, account.Activity, ann.readAccount().Activity)
		restored := w.openBuiltinPlayer("Restored", session.Options{})
		restored.do(api.RestoreWallet{RecoveryKey: ann.recoveryKey, NoPassphrase: true})
		restored.do(connectBuiltin)
		require.Equal(t, account.Activity, restored.readAccount().Activity)
	})
}

func TestWithdrawalRefusalsNameTheCause(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		ann := w.joinWithDeposits(session.Options{}, 2e12)
		address := ann.formatAddress(recipientPuzzleHash)
		for expectedCause, action := range map[string]api.QuoteWithdrawal{
			"address: typing mistake":        {Address: address[:20] + "qq" + address[21:], Amount: 1},
			"address: another network":       {Address: chia.Mainnet.Address(recipientPuzzleHash), Amount: 1},
			"address: is a recovery key":     {Address: string(ann.recoveryKey), Amount: 1},
			"address: word phrase":           {Address: strings.Repeat("abandon ", 24), Amount: 1},
			"address: own deposit address":   {Address: ann.readAccount().Address, Amount: 1},
			"address: not a Chia address":    {Amount: 1},
			"amount: more than zero":         {Address: address},
			"amount: not both":               {Address: address, Amount: 1, All: true},
			"amount: more than the balance":  {Address: address, Amount: 1<<64 - 1},
			"amount: too little for the fee": {Address: address, Amount: 2e12},
		} {
			field, cause, _ := strings.Cut(expectedCause, ": ")
			err := ann.try(action)
			requireField(t, field, err)
			require.ErrorContains(t, err, cause)
			require.NotContains(t, err.Error(), string(ann.recoveryKey[7:13]))
		}

		ann.do(api.QuoteWithdrawal{Address: " " + strings.ToUpper(address[:30]) + "\r\n" + address[30:] + " ", Amount: 1e12})
		quote := *ann.readAccount().Quote
		require.Equal(t, address, quote.Address)
		for _, passphrase := range []api.Secret{"", "wrong"} {
			require.True(t, api.NeedsPassphrase(ann.try(api.ConfirmWithdrawal{QuoteID: quote.ID, Passphrase: passphrase})))
		}
		w.chain.SetCongestion(50)
		ann.farmTransactionBlock()
		require.ErrorContains(t, ann.confirmQuote(quote), "fees have risen")
		require.Greater(t, ann.quoteWithdrawal(1e12).Fee, quote.Fee)
		require.ErrorContains(t, ann.confirmQuote(quote), "get a new quote")
		require.Zero(t, ann.readAccount().PendingOut)
	})
}

func TestWithdrawalIsSentOnceDespiteRestartsAndReorgs(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		ann := w.joinWithDeposits(session.Options{}, 3e12, 2e12)
		quote := ann.quoteWithdrawal(1e12)
		ann.source.dropsPushes.Store(true)
		var confirmations errgroup.Group
		for range 3 {
			confirmations.Go(func() error { return ann.confirmQuote(quote) })
		}
		require.NoError(t, confirmations.Wait())
		ann.restart()
		require.NoError(t, ann.confirmQuote(quote))
		account := ann.readAccount()
		require.Equal(t, [2]chia.Mojos{quote.Remaining, quote.Amount + quote.Fee}, [2]chia.Mojos{account.Balance, account.PendingOut})
		require.Contains(t, account.Activity[0].Problem, "connection reset")

		// Neither another wallet nor a fresh start hides the account or stops its withdrawal.
		ann.do(api.ConnectWallet{Kind: api.SimulatorWallet})
		ann.do(api.StartOver{})
		ann.restart()
		require.False(t, ann.readAccount().InUse)
		ann.source.dropsPushes.Store(false)
		ann.awaitActivityState(quote.ID, api.ActivityConfirmed)
		ann.do(api.ConnectWallet{Kind: api.BuiltinWallet, Fields: ann.readAccount().Fields})

		ann.source.dropsPushes.Store(true)
		require.NoError(t, w.chain.Reorg(ann.readAccount().Height-ann.readAccount().Activity[0].Height+1, 1))
		ann.awaitActivityState(quote.ID, api.ActivityPending)
		require.Zero(t, w.sumReceived())
		require.NoError(t, ann.confirmQuote(quote))
		ann.source.dropsPushes.Store(false)
		ann.awaitActivityState(quote.ID, api.ActivityFinal)
		require.NoError(t, ann.confirmQuote(quote))
		ann.farmTransactionBlock()
		require.Equal(t, quote.Amount, w.sumReceived())
		require.Equal(t, quote.Remaining, ann.readAccount().Balance)
		require.Len(t, requireActivityAddsUp(t, ann.readAccount()), 3)
	})
}

func TestExpiredWithdrawalReturnsToTheBalance(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		ann := w.joinWithDeposits(session.Options{}, 2e12)
		quote := ann.quoteWithdrawal(0)
		ann.source.dropsPushes.Store(true)
		require.NoError(t, ann.confirmQuote(quote))
		require.ErrorContains(t, ann.try(api.QuoteWithdrawal{Address: quote.Address, All: true}), "nothing to withdraw")
		ann.do(api.DisconnectWallet{})
		ann.awaitActivityState(quote.ID, api.ActivityFailed)
		require.EqualValues(t, 2e12, ann.readAccount().Balance)

		ann.source.dropsPushes.Store(false)
		ann.do(connectBuiltin)
		require.ErrorContains(t, ann.confirmQuote(quote), "get a new quote")
		synctest.Wait()
		quote = ann.quoteWithdrawal(0)
		require.NoError(t, ann.confirmQuote(quote))
		ann.awaitActivityState(quote.ID, api.ActivityFinal)
		require.Equal(t, quote.Amount, w.sumReceived())
		ann.do(api.DisconnectWallet{})
		require.Empty(t, listObjects[api.WalletAccount](ann.testPlayer), "an empty account stays listed")
	})
}

func TestWithdrawalsAndBuyInsKeepOffEachOthersMoney(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		ann, bob := w.joinWithDeposits(session.Options{}, 5e12, 2e12), w.join("Bob", session.Options{})
		ann.source.dropsPushes.Store(true)
		first := ann.quoteWithdrawal(3e12)
		require.NoError(t, ann.confirmQuote(first))
		stale := ann.quoteWithdrawal(15e11)

		w.chain.SetAutoFarming(false)
		ann.challenge(bob, api.SessionTerms{MyBuyIn: w.buyIn}, nil)
		bob.do(api.AnswerChallenge{ID: bob.awaitIncomingChallenge().ID, Accept: true})
		account := ann.awaitAccount(func(account api.WalletAccount) bool { return len(account.Activity) == 4 })
		require.Less(t, account.Available, account.Balance-w.buyIn)
		require.ErrorContains(t, ann.confirmQuote(stale), "get a new quote")
		require.ErrorContains(t, ann.try(api.QuoteWithdrawal{Address: first.Address, Amount: account.Available + 1}), "reserved for a table")
		require.ErrorContains(t, ann.try(api.QuoteWithdrawal{Address: first.Address, All: true}), "unconfirmed payments")

		w.chain.SetAutoFarming(true)
		ann.awaitPhase(engine.Active)
		ann.source.dropsPushes.Store(false)
		ann.awaitActivityState(first.ID, api.ActivityConfirmed)
		require.Equal(t, first.Amount, w.sumReceived())
		requireActivityAddsUp(t, ann.readAccount())
		require.Contains(t, ann.quoteWithdrawal(0).Note, "top up a fee reserve")
	})
}

func TestBuiltinWalletFundsSeveralTablesFromSmallCoins(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		const coinCount, coinAmount = 70, 3e10 // each buy-in takes 34 or more
		ann := w.joinWithDeposits(session.Options{MaxTables: 2}, slices.Repeat([]chia.Mojos{coinAmount}, coinCount)...)
		opponents := []*testPlayer{w.join("Bob", session.Options{}), w.join("Cat", session.Options{})}
		w.chain.SetAutoFarming(false)
		for _, opponent := range opponents {
			ann.challenge(opponent, api.SessionTerms{MyBuyIn: w.buyIn}, nil)
			opponent.do(api.AnswerChallenge{ID: opponent.awaitIncomingChallenge().ID, Accept: true})
			opponent.awaitPhase(engine.TransactionPending)
		}
		synctest.Wait() // for the pushes
		ann.farmTransactionBlock()
		account := ann.readAccount()
		require.Greater(t, account.AtTables, 2*w.buyIn, "both buy-ins confirm in one block: %+v", account)
		require.Equal(t, account.Balance, account.Available)
		requireActivityAddsUp(t, account)
	})
}

func TestPayoutToAnUnchosenWalletKeepsItListed(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		ann, bob := w.joinWithDeposits(session.Options{}, 2e12), w.join("Bob", session.Options{})
		openSession(ann.testPlayer, bob, nil)
		quote := ann.quoteWithdrawal(0)
		require.NoError(t, ann.confirmQuote(quote))
		ann.awaitActivityState(quote.ID, api.ActivityFinal)
		ann.do(api.DisconnectWallet{})
		ann.press(api.CashOut)
		await(ann.testPlayer, hasFundsReturned)
		require.False(t, ann.readAccount().InUse)
		time.Sleep(time.Hour)
		ann.do(api.StartOver{})
		ann.restart()
		require.False(t, ann.readAccount().InUse)
	})
}

func TestSweepToAnUnchosenWalletListsIt(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		ann := w.openBuiltinPlayer("Ann", session.Options{})
		key := ann.createWallet("")
		ann.do(connectBuiltin)
		ann.awaitAccount(nil)
		ann.do(api.ConnectWallet{Kind: api.SimulatorWallet})
		require.Empty(t, listObjects[api.WalletAccount](ann.testPlayer))
		w.payTo(w.deriveSessionPuzzleHash(key, 0), 1e12)
		ann.do(api.Rescan{})
		require.Contains(t, ann.awaitNotice(api.TopicMoneyFound).Text, "built-in wallet")
		require.False(t, ann.readAccount().InUse)
	})
}

func TestTopUpOfALockedWalletFollowsTheUnlock(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		ann, bob := w.joinWithDeposits(session.Options{}, 3e12), w.join("Bob", session.Options{})
		openSession(ann.testPlayer, bob, nil)
		startHand(ann.testPlayer, bob)
		ann.awaitAsked()
		require.NoError(t, bob.Close())
		ann.restart()
		w.chain.SetCongestion(100)
		ann.do(api.Press{Session: ann.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})

		notice := ann.awaitNotice(api.TopicReserveLow)
		require.True(t, notice.Alarm)
		require.Contains(t, notice.Text, "passphrase")
		await(ann.testPlayer, func(wallet api.Wallet) bool { return wallet.NeedsPassphrase })
		ann.do(api.UnlockWallet{Passphrase: accountPassphrase})
		unlockedAt := time.Now()
		topUp := ann.awaitAccount(func(account api.WalletAccount) bool { return account.Activity[0].Kind == api.ActivityTopUp }).Activity[0]
		require.LessOrEqual(t, time.Since(unlockedAt), time.Second)
		require.False(t, api.Current[api.Wallet](ann).NeedsPassphrase)
		ann.awaitActivityState(topUp.ID, api.ActivityConfirmed)
		require.Contains(t, requireActivityAddsUp(t, ann.readAccount()), api.ActivityTopUp)
	})
}

func TestTopUpTakesTheCoinOfAnExpiredWithdrawal(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		ann, bob := w.joinWithDeposits(session.Options{}, 3e12), w.join("Bob", session.Options{})
		openSession(ann.testPlayer, bob, nil)
		startHand(ann.testPlayer, bob)
		ann.awaitAsked()
		require.NoError(t, bob.Close())
		quote := ann.quoteWithdrawal(1e9)
		require.Contains(t, quote.Note, "top up a fee reserve")
		ann.source.dropsPushes.Store(true)
		require.NoError(t, ann.confirmQuote(quote))
		require.NoError(t, w.chain.Farm(70))
		ann.farmTransactionBlock()
		ann.source.dropsPushes.Store(false)

		w.chain.SetCongestion(100)
		ann.do(api.Press{Session: ann.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
		account := ann.awaitAccount(func(account api.WalletAccount) bool {
			return slices.ContainsFunc(account.Activity, func(entry api.Activity) bool { return entry.Kind == api.ActivityTopUp })
		})
		require.False(t, slices.ContainsFunc(account.Activity, func(entry api.Activity) bool { return entry.State == api.ActivityFailed }),
			"the top-up has waited for the withdrawal to fail")
		ann.awaitActivityState(quote.ID, api.ActivityFailed)
		require.Zero(t, w.sumReceived())
		require.Contains(t, requireActivityAddsUp(t, ann.readAccount()), api.ActivityTopUp)
	})
}

func TestNetworksKeepSeparateAccounts(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		ann := w.joinWithDeposits(session.Options{}, 2e12)
		otherChain := newWorld(t, time.Hour).chain
		ann.options.Wallets = []wallets.Kind{wallets.Builtin{HubSource: otherChain}}
		ann.do(api.DisconnectWallet{})
		ann.do(api.ConnectHub{Address: "other.invalid"})
		ann.restart()
		ann.do(connectBuiltin)
		accounts := listObjects[api.WalletAccount](ann.testPlayer)
		require.Len(t, accounts, 2)
		for _, account := range accounts {
			require.Equal(t, account.InUse, account.Balance == 0)
			require.Equal(t, account.InUse, len(account.Activity) == 0)
		}
	})
}
