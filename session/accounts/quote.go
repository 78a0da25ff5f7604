package accounts

import (
	"errors"
	"fmt"

	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
	"hotpotato/session/keyring"
)

// The JSON names of the fields of [api.QuoteWithdrawal].
const (
	addressField = "address"
	amountField  = "amount"
)

// A Quote is a priced withdrawal that awaits its confirmation.
type Quote struct {
	wallet.Quote
	// All says that it was asked to empty the wallet.
	All bool
}

// A ShortfallError refuses a withdrawal that the available balance does not cover.
type ShortfallError struct {
	wallet.LimitError
	// Balance includes what is reserved for tables, and Limit does not.
	Balance chia.Mojos
}

// QuoteWithdrawal replaces the quote in [AccountStatus]. The fee is at least minFee. An error is an
// [*api.ActionError] or a [*ShortfallError].
func (m *Manager) QuoteWithdrawal(action api.QuoteWithdrawal, minFee chia.Mojos) error {
	m.DiscardQuote()
	if err := m.checkCanWithdraw(); err != nil {
		return err
	}
	c := m.connection
	puzzleHash, err := parseRecipient(action.Address, c.network, c.address)
	switch {
	case err != nil:
		return api.RefuseField(addressField, "%v", err)
	case action.All && action.Amount != 0:
		return api.RefuseField(amountField, "give an amount or all, not both")
	case !action.All && action.Amount == 0:
		return api.RefuseField(amountField, "the amount must be more than zero")
	}
	quote, err := c.builtin.QuoteWithdrawal(c.coins, wallet.WithdrawalRequest{
		PuzzleHash: puzzleHash, Amount: action.Amount, All: action.All, Limit: m.computeAvailable(), ExcludedIDs: m.listHeldInputs(),
		Schedule: c.schedule, MinFee: minFee, Height: c.peak.Height,
	})
	if limitErr, ok := errors.AsType[*wallet.LimitError](err); ok {
		return &ShortfallError{LimitError: *limitErr, Balance: c.ledger.Balance}
	} else if errors.Is(err, wallet.ErrCoinsHeld) {
		return api.RefuseField(amountField, "%v: try again once they have confirmed", err)
	} else if err != nil {
		return api.RefuseField(amountField, "%v", err)
	}
	c.quote = &Quote{Quote: quote, All: action.All}
	m.publish()
	return nil
}

// DiscardQuote does nothing if there is no quote.
func (m *Manager) DiscardQuote() {
	m.connection.quote = nil
	m.publish()
}

func (m *Manager) checkCanWithdraw() error {
	switch c := m.connection; {
	case c.choice.Kind != api.BuiltinWallet:
		return api.Refuse("only the built-in wallet withdraws here, and it is not the chosen wallet")
	case c.link != api.Connected || c.ledger == nil:
		return api.Refuse("the built-in wallet is not connected to its chain source")
	case !c.peak.Synced:
		return api.Refuse("the chain source is still catching up, at height %d", c.peak.Height)
	}
	return nil
}

// listHeldInputs returns the coins that the unconfirmed payments of sessions and the open withdrawals spend.
func (m *Manager) listHeldInputs() []chia.Hash {
	ids, _ := m.funds.listHeldCoins()
	return append(ids, m.connection.listWithdrawalInputs()...)
}

// parseRecipient returns the puzzle hash in text. No error repeats text, which may be a secret.
func parseRecipient(text string, network chia.Network, ownPuzzleHash chia.Hash) (chia.Hash, error) {
	switch _, err := keyring.ParseRecoveryKey(text); {
	case errors.Is(err, keyring.ErrMnemonicPhrase):
		return chia.Hash{}, fmt.Errorf("that looks like a wallet's word phrase: keep it secret. An address starts with %s1", network.Prefix)
	case !errors.Is(err, keyring.ErrWrongPrefix) && !errors.Is(err, keyring.ErrChiaAddress):
		return chia.Hash{}, fmt.Errorf("that is a recovery key: keep it secret. An address starts with %s1", network.Prefix)
	}
	puzzleHash, err := network.ParseAddress(text)
	if err == nil && puzzleHash == ownPuzzleHash {
		return chia.Hash{}, errors.New("that is this wallet's own deposit address: give the address to send to")
	}
	return puzzleHash, err
}
