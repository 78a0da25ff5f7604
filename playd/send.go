package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

const (
	// sendRecordName is the UI object that holds a sendRecord.
	sendRecordName = "playd.send"
	// maxSendRounds bounds the withdrawals of one "all", since anyone can add coins to a wallet.
	maxSendRounds = 20
)

type sendCommand struct {
	accountFlags
	Address string     `arg:"" help:"Where to send."`
	Amount  sendAmount `arg:"" help:"What arrives, with the fee on top; or all."`
}

type sendAmount struct {
	amount amount
	isAll  bool
}

func (a *sendAmount) UnmarshalText(text []byte) error {
	if a.isAll = strings.EqualFold(strings.TrimSpace(string(text)), "all"); a.isAll {
		return nil
	}
	return a.amount.UnmarshalText(text)
}

// A sendRecord is stored from before a withdrawal is confirmed until its result has been printed. It
// tells a run that follows a kill from a second run with the same arguments.
type sendRecord struct {
	Request api.QuoteWithdrawal `json:"request"` // with the address as quoted
	Quote   api.WithdrawalQuote `json:"quote"`
}

func (c *sendCommand) Run(ctx context.Context) error {
	request := api.QuoteWithdrawal{Address: c.Address, Amount: chia.Mojos(c.Amount.amount), All: c.Amount.isAll}
	return c.withAccount(ctx, func(client *accountClient) error {
		record, err := client.resumeSend(ctx)
		if err == nil && record.Quote.ID != "" && !record.matches(request) {
			err = client.do(ctx, api.RefreshBalance{}) // for the change of the earlier withdrawal
		}
		if err == nil && !record.matches(request) {
			record, err = client.send(ctx, request)
		}
		for round := 1; err == nil && request.All && record.Quote.Remaining > 0 && round < maxSendRounds; round++ {
			// The rest may be reserved for a table, or cost more to send than it is worth.
			if client.do(ctx, api.RefreshBalance{}) != nil || client.do(ctx, request) != nil {
				break
			}
			record, err = client.send(ctx, request)
		}
		return err
	})
}

func (r sendRecord) matches(request api.QuoteWithdrawal) bool {
	request.Address = chia.NormalizeAddress(request.Address)
	return r.Quote.ID != "" && r.Request == request
}

var errWithdrawalFailed = errors.New("the withdrawal has failed")

// resumeSend finishes the withdrawal of a run that was killed. It returns the zero record if there is
// none, or if it has failed.
func (c *accountClient) resumeSend(ctx context.Context) (record sendRecord, err error) {
	stored, exists := api.Find[api.UI](c.mirror, sendRecordName)
	if !exists {
		return record, nil
	}
	if err := json.Unmarshal([]byte(stored.Value), &record); err != nil {
		return sendRecord{}, fmt.Errorf("reading the record of the last withdrawal: %w", err)
	}
	if _, wasConfirmed := c.findActivity(record.Quote.ID); !wasConfirmed {
		return sendRecord{}, nil
	}
	c.logChange(fmt.Sprintf("Finishing the withdrawal of %d mojos that an earlier run began.", record.Quote.Amount))
	if err = c.finishSend(ctx, record); errors.Is(err, errWithdrawalFailed) {
		c.logChange(err.Error())
		return sendRecord{}, nil
	}
	return record, err
}

// send makes one withdrawal, and prints it once it is in a block.
func (c *accountClient) send(ctx context.Context, request api.QuoteWithdrawal) (record sendRecord, err error) {
	if err := c.do(ctx, request); err != nil {
		return record, err
	}
	quote := c.getAccount().Quote
	if quote == nil {
		return record, errors.New("the wallet's chain has changed: nothing was sent")
	}
	if err := c.unlock(ctx); err != nil {
		return record, err
	}
	request.Address = quote.Address
	record = sendRecord{Request: request, Quote: *quote}
	encoded, err := json.Marshal(record)
	if err != nil {
		return record, err
	}
	if err := c.do(ctx, api.SetUI{Name: sendRecordName, Value: string(encoded)}); err != nil {
		return record, err
	}
	if err := c.do(ctx, api.ConfirmWithdrawal{QuoteID: quote.ID, Passphrase: c.passphrase}); err != nil {
		return record, err
	}
	c.logChange(strings.TrimSpace(fmt.Sprintf("Sending %d mojos to %s, for a fee of %d. %s", quote.Amount, quote.Address, quote.Fee, quote.Note)))
	return record, c.finishSend(ctx, record)
}

// finishSend waits for the withdrawal of record, prints it, and deletes the stored record.
func (c *accountClient) finishSend(ctx context.Context, record sendRecord) error {
	var entry api.Activity
	err := c.mirror.Wait(ctx, func() bool {
		var exists bool
		if entry, exists = c.findActivity(record.Quote.ID); entry.State == api.ActivityPending && entry.Problem != "" {
			c.logChange("The withdrawal is waiting: " + entry.Problem)
		}
		return exists && entry.State != api.ActivityPending
	})
	if err != nil {
		return fmt.Errorf("stopped before the withdrawal confirmed: run the same command again to finish it: %w", err)
	}
	if entry.State == api.ActivityFailed {
		return errors.Join(fmt.Errorf("%w: %s", errWithdrawalFailed, entry.Problem), c.do(ctx, api.SetUI{Name: sendRecordName}))
	}
	if err := printJSONLine(struct {
		Address   string     `json:"address"`
		Amount    chia.Mojos `json:"amount,string"`
		Fee       chia.Mojos `json:"fee,string"`
		Remaining chia.Mojos `json:"remaining,string"`
		Height    uint32     `json:"height"`
	}{entry.Address, entry.Amount, entry.Fee, record.Quote.Remaining, entry.Height}); err != nil {
		return err
	}
	return c.do(ctx, api.SetUI{Name: sendRecordName})
}

// findActivity looks in the account of every network.
func (c *accountClient) findActivity(id string) (api.Activity, bool) {
	for _, account := range api.All[api.WalletAccount](c.mirror) {
		if index := slices.IndexFunc(account.Activity, func(entry api.Activity) bool { return entry.ID == id }); index >= 0 {
			return account.Activity[index], true
		}
	}
	return api.Activity{}, false
}
