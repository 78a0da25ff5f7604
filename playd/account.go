package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"hotpotato/engine"
	"hotpotato/session/api"
)

// scanTimeoutBlocks bounds the wait for a recovery scan. It covers the finality of an unrolled channel and
// the confirmation of its sweep.
const scanTimeoutBlocks = 2 * engine.FinalityDepth

// An accountClient follows the built-in wallet of a player.
type accountClient struct {
	player api.Player
	mirror *api.Cache

	passphrase  api.Secret // empty until unlock has needed one
	lastLogLine string
}

// getAccount returns the zero account until the wallet has been read.
func (c *accountClient) getAccount() api.WalletAccount {
	for _, account := range api.All[api.WalletAccount](c.mirror) {
		if account.InUse {
			return account
		}
	}
	return api.WalletAccount{}
}

// unlock asks for the passphrase at most once.
func (c *accountClient) unlock(ctx context.Context) (err error) {
	if c.passphrase == "" {
		c.passphrase, err = unlockWallet(ctx, c.player)
	}
	return err
}

// logChange prints line unless it is empty or was the last one.
func (c *accountClient) logChange(line string) {
	if line != "" && line != c.lastLogLine {
		c.lastLogLine = line
		fmt.Fprintln(os.Stderr, line)
	}
}

// waitUntilReady fails at the chain source's first error, and then waits for the end of any recovery scan.
func (c *accountClient) waitUntilReady(ctx context.Context) error {
	wallet, err := api.Await(ctx, c.mirror, func(wallet api.Wallet) bool { return wallet.Link == api.Connected || wallet.Problem != "" })
	switch {
	case err != nil:
		return err
	case wallet.Link != api.Connected:
		return errors.New(wallet.Problem)
	}
	if state, _ := api.Get[api.Keyring](c.mirror); state.Scan == nil {
		return nil
	}
	if err := c.unlock(ctx); err != nil {
		return fmt.Errorf("the recovery scan cannot run: %w", err)
	}
	if err := c.waitForScan(ctx); err != nil {
		return err
	}
	return c.do(ctx, api.RefreshBalance{}) // the scan may have seen the last sweep before the wallet has
}

// waitForScan gives up after scanTimeoutBlocks, so that a sweep that cannot confirm blocks no withdrawal.
func (c *accountClient) waitForScan(ctx context.Context) error {
	timeoutHeight := c.getAccount().Height + scanTimeoutBlocks
	return c.mirror.Wait(ctx, func() bool {
		state, _ := api.Get[api.Keyring](c.mirror)
		scan := state.Scan
		if scan == nil {
			return true
		}
		c.logChange(scan.Summary)
		if isStalled := scan.State == api.ScanSweeping || scan.Problem != ""; isStalled && c.getAccount().Height >= timeoutHeight {
			c.logChange(fmt.Sprintf("The recovery scan has not finished in %d blocks. It resumes when this profile next runs.", scanTimeoutBlocks))
			return true
		}
		return scan.State == api.ScanDone
	})
}

// do returns once c.mirror shows the result of action.
func (c *accountClient) do(ctx context.Context, action api.Action) error {
	if err := c.player.Do(ctx, action); err != nil {
		return err
	}
	return c.mirror.Wait(ctx, func() bool { return true })
}
