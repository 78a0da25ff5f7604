package sim

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chaintest"
	"hotpotato/engine/chia"
)

// timeNextBlock calls trigger, and returns how long the next block takes.
func timeNextBlock(t *testing.T, n *Node, trigger func()) time.Duration {
	peak, startedAt := n.core.Tip(), time.Now()
	trigger()
	require.NoError(t, chain.WaitForBlock(t.Context(), n, peak))
	return time.Since(startedAt)
}

func TestFarmerBlockIntervals(t *testing.T) {
	for _, interval := range []time.Duration{0, 2 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			n := startNode(t, Options{BlockTime: 10 * time.Second, MinBlockInterval: interval})
			require.Equal(t, 10*time.Second, timeNextBlock(t, n, func() {}))
			require.Equal(t, interval, timeNextBlock(t, n, func() { require.NoError(t, n.Faucet(t.Context(), grantTo(n, chaintest.OpenPuzzleHash))) }))

			coin := n.core.findCoins(n.core.ledger.byPuzzle, []chia.Hash{chaintest.OpenPuzzleHash})[0].Coin
			locked := spendWithFee(coin, 0, chaintest.LockCondition(chia.OpAssertHeightRelative, 1))
			require.Equal(t, 10*time.Second, timeNextBlock(t, n, func() { n.core.Submit(locked) }), "a pending bundle does not shorten the interval")
			time.Sleep(interval)
			synctest.Wait()
			require.Equal(t, testAmount, n.core.Balance(chaintest.OpenPuzzleHash))
			require.EqualValues(t, 4, n.core.Tip().Height)

			n.SetAutoFarming(false)
			time.Sleep(time.Hour)
			require.EqualValues(t, 4, n.core.Tip().Height)
			require.Zero(t, timeNextBlock(t, n, func() { n.SetAutoFarming(true) }))
		})
	}
}

func TestEachChainHasItsOwnGenesis(t *testing.T) {
	require.NotEqual(t, startNode(t, Options{}).core.Net().Genesis, startNode(t, Options{}).core.Net().Genesis)
}

func TestCloseEndsAWait(t *testing.T) {
	n, client := startServedNode(t)
	ended := make(chan error)
	go func() { ended <- client.AwaitBlock(t.Context(), n.core.Tip().Hash) }()
	require.NoError(t, n.Close())
	require.ErrorContains(t, <-ended, errStopped.Error())
}

func TestFaucetLimits(t *testing.T) {
	n, client := startServedNode(t)
	grant := grantTo(n, chaintest.OpenPuzzleHash)
	grant.Once = true
	for range 2 {
		require.NoError(t, client.Faucet(t.Context(), grant))
		require.NoError(t, client.Faucet(t.Context(), grant))
		require.NoError(t, n.Farm(1))
	}
	require.Equal(t, testAmount, n.core.Balance(chaintest.OpenPuzzleHash))

	grant.Once = false
	for range maxGrantsPerBlock {
		require.NoError(t, n.Faucet(t.Context(), grant))
	}
	require.ErrorContains(t, client.Faucet(t.Context(), grant), "limit of 1000 grants is reached")
	grant.Amount = MaxGrant + 1
	require.ErrorContains(t, client.Faucet(t.Context(), grant), "1 000 XCH a call")
	grant.Address = chia.Mainnet.Address(chaintest.OpenPuzzleHash)
	require.ErrorContains(t, client.Faucet(t.Context(), grant), "another network")
}

func TestARestartKeepsTheChain(t *testing.T) {
	options := Options{Dir: filepath.Join(t.TempDir(), "odd ?#% name")}
	n := startNode(t, options)
	n.SetAutoFarming(false)
	coin := n.core.Faucet(chaintest.OpenPuzzleHash, testAmount)
	for fee := range chia.Mojos(2) {
		require.NoError(t, n.Reorg(1, 1))
		require.NoError(t, n.farm(4, false))
		require.Equal(t, acceptedResult, n.core.Submit(spendWithFee(coin, fee)))
		require.NoError(t, n.Farm(1))
	}
	for range 20 {
		require.NoError(t, n.Farm(1))
	}
	_, err := Start(options)
	require.ErrorContains(t, err, "locked")

	var rows int
	require.NoError(t, n.store.db.QueryRow("SELECT count(*) FROM blocks WHERE height > ?", n.core.Tip().Height-20).Scan(&rows))
	require.Zero(t, rows, "idle blocks are not stored")
	require.NoError(t, n.Close())
	require.FileExists(t, filepath.Join(options.Dir, storeFile))
	require.Equal(t, n.core.ledger, startNode(t, options).core.ledger)
}

func TestAnUnreadableChainIsLeftAlone(t *testing.T) {
	dir, text := t.TempDir(), []byte("this is not a database, and must survive")
	require.NoError(t, os.WriteFile(filepath.Join(dir, storeFile), text, 0o600))
	_, err := Start(Options{Dir: dir})
	require.ErrorContains(t, err, dir)
	kept, err := os.ReadFile(filepath.Join(dir, storeFile))
	require.NoError(t, err)
	require.Equal(t, text, kept)

	dir = t.TempDir()
	n := startNode(t, Options{Dir: dir})
	_, err = n.store.db.Exec("PRAGMA user_version = 99")
	require.NoError(t, err)
	require.NoError(t, n.Close())
	_, err = Start(Options{Dir: dir})
	require.ErrorContains(t, err, "format 99")
}

func TestABlockThatCannotBeStoredIsNotSeen(t *testing.T) {
	n := startNode(t, Options{Dir: t.TempDir(), Log: slog.New(slog.DiscardHandler)})
	readOnly := func(on bool) {
		_, err := n.store.db.Exec(fmt.Sprint("PRAGMA query_only = ", on))
		require.NoError(t, err)
	}
	readOnly(true)
	require.NoError(t, n.Faucet(t.Context(), grantTo(n, chaintest.OpenPuzzleHash)))
	require.ErrorContains(t, n.Farm(1), "storing block 1")
	require.Zero(t, n.core.Tip().Height)

	readOnly(false)
	require.NoError(t, n.Farm(1))
	require.Equal(t, testAmount, n.core.Balance(chaintest.OpenPuzzleHash))
}

const farmDirVariable = "HOTPOTATO_TEST_FARM_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(farmDirVariable); dir != "" {
		fmt.Fprintln(os.Stderr, farmUntilKilled(dir))
		os.Exit(1)
	}
	m.Run()
}

// farmUntilKilled puts one grant in each block, and prints each peak once it is visible.
func farmUntilKilled(dir string) error {
	n, err := Start(Options{Dir: dir, BlockTime: time.Hour})
	for err == nil {
		peak := n.core.Tip()
		fmt.Println(peak.Height, peak.Hash)
		if err = n.Faucet(context.Background(), grantTo(n, chaintest.OpenPuzzleHash)); err == nil {
			err = n.AwaitBlock(context.Background(), peak.Hash)
		}
	}
	return err
}

func TestAKillLosesNoBlockThatWasSeen(t *testing.T) {
	dir := t.TempDir()
	for range 3 {
		farmer := exec.CommandContext(t.Context(), os.Args[0])
		farmer.Env, farmer.Stderr = append(os.Environ(), farmDirVariable+"="+dir), os.Stderr
		out, err := farmer.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, farmer.Start())
		var peaks []string
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if peaks = append(peaks, lines.Text()); len(peaks) == 5 {
				require.NoError(t, farmer.Process.Kill())
			}
		}
		require.Error(t, farmer.Wait())
		require.GreaterOrEqual(t, len(peaks), 5)

		var height uint32
		var seen string
		_, err = fmt.Sscan(peaks[len(peaks)-1], &height, &seen)
		require.NoError(t, err)
		n := startNode(t, Options{Dir: dir})
		hash, err := n.BlockHash(t.Context(), height)
		require.NoError(t, err)
		require.Equal(t, seen, hash.String())
		require.Equal(t, chia.Mojos(n.core.Tip().Height)*testAmount, n.core.Balance(chaintest.OpenPuzzleHash))
		require.NoError(t, n.Close())
	}
}
