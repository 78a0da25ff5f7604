package app_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
)

const (
	passphrase    = "correct horse"
	hubSourceName = "The hub's practice chain"
)

func fillNewPassphrase(w *apptest.Window, label, text string) {
	w.Fill(label, text)
	w.Fill("The same again", text)
}

// confirmRecoveryKey goes from the dialog that shows the key to the cashier, and returns the key.
func confirmRecoveryKey(t *testing.T, w *apptest.Window) string {
	w.Tap("Copy key")
	key := fyne.CurrentApp().Clipboard().Content()
	groups := strings.Split(key, "-")
	require.Subset(t, w.Texts(), groups)
	w.Shot("wallet-recovery-key")
	w.Tap("I have written it down")
	w.Tap("Confirm")
	w.See("does not match the recovery key")
	for _, number := range api.Current[api.Keyring](w.Player()).ConfirmGroups {
		w.Fill(fmt.Sprint("Group ", number), strings.ToUpper(groups[number-1]))
	}
	w.Shot("wallet-confirm-key")
	w.Tap("Confirm")
	chooseHubSource(t, w)
	return key
}

func chooseHubSource(t *testing.T, w *apptest.Window) {
	w.Tap("Coinset (mainnet)")
	w.See("You trust Coinset")
	w.Shot("wallet-source")
	require.Empty(t, api.Current[api.Wallet](w.Player()).Kind, "nothing is contacted before the choice")
	w.Tap(hubSourceName)
	w.See("Play money, on a chain that the hub controls.")
	w.Tap("Use this source")
	w.Find("Copy address")
}

func deposit(t *testing.T, room *apptest.Room, w *apptest.Window, amount chia.Mojos) {
	w.Tap("Copy address")
	require.NoError(t, room.Chain.Faucet(t.Context(), rpc.FaucetRequest{Address: fyne.CurrentApp().Clipboard().Content(), Amount: amount}))
	w.See("Deposit +" + amount.FormatIn(chia.XCH) + " XCH")
}

func requireNoSecretStored(t *testing.T, dir string, secrets ...string) {
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, secret := range secrets {
			require.False(t, bytes.Contains(bytes.ToLower(content), []byte(secret)), "%s holds a secret", path)
		}
	}
}

func TestANewPlayerDepositsPlaysAndWithdraws(t *testing.T) {
	apptest.InMainnetRoom(t, func(t *testing.T, room *apptest.Room) {
		dir, bob := t.TempDir(), room.Join("Bob")
		w := room.Launch(dir)
		w.Shot("welcome")
		w.Tap("Play someone")
		w.Fill("Hub address", memhub.Address)
		w.Fill("Your alias", "Alice")
		w.Tap("Join")
		w.Tap("Challenge")
		w.Tap("Create wallet")
		w.Tap("Create")
		w.See("Enter a passphrase, or choose to have none.")
		w.Fill("Passphrase", passphrase)
		w.Tap("Create")
		w.See("The two passphrases differ.")
		w.Shot("wallet-create")
		require.False(t, w.Shows(passphrase))
		w.Fill("The same again", passphrase)
		w.Tap("Create")
		key := confirmRecoveryKey(t, w)
		w.Tap("Hub")
		w.Tap("Deposit")
		w.Shot("wallet-empty")
		deposit(t, room, w, 3e12)

		w = w.Restart()
		room.SendChallenge(w, bob, poker)
		w.Fill("Passphrase", "incorrect horse")
		w.Tap("Unlock")
		w.See("passphrase is wrong")
		w.Shot("wallet-unlock")
		w.Fill("Passphrase", passphrase)
		w.Tap("Unlock")
		bob.Tap("Accept")
		bob.Tap("Deal")
		giveFirstFour(w)
		giveFirstFour(bob)
		w.Find("Play again")
		w.Tap("Wallet")
		w.See("Buy-in and fee reserve –1.017")
		require.False(t, w.Shows("At tables: 0 XCH"))
		w.Tap("Game")
		w.Tap("Cash out")
		w.See("To your wallet Confirmed")
		w.Tap("Wallet")
		w.See("At tables: 0 XCH")
		w.See("Payout +")
		w.Shot("wallet-cashier")

		before := api.Current[api.Wallet](bob.Player())
		w.Tap("Withdraw")
		w.Fill("To this address", before.Address[:len(before.Address)-1])
		w.Fill("Amount, in XCH", "100")
		w.Tap("Review")
		w.See("address")
		w.Shot("wallet-withdraw")
		w.Fill("To this address", strings.ToUpper(before.Address))
		w.Tap("Withdraw everything")
		w.Tap("Review")
		quote := apptest.Await(w, func(account api.WalletAccount) bool { return account.Quote != nil }).Quote
		w.See(fmt.Sprintf("Amount %s XCH Fee %s XCH Left in your wallet 0 XCH", quote.Amount.FormatIn(chia.XCH), quote.Fee.FormatIn(chia.XCH)))
		require.Contains(t, strings.Join(w.Texts(), ""), before.Address)
		w.Shot("wallet-withdraw-confirm")
		w.Fill("Passphrase", "incorrect horse")
		w.Tap("Send")
		w.See("passphrase is wrong")
		w.Fill("Passphrase", passphrase)
		w.Tap("Send")
		w.See("Withdrawal –" + quote.Amount.FormatIn(chia.XCH))
		w.Tap("Show all")
		w.See("Deposit +3 XCH")
		w.Shot("wallet-activity")
		w.Tap("Withdrawal")
		require.Contains(t, strings.Join(w.Texts(), ""), before.Address)
		room.Pass(time.Minute)
		require.Equal(t, before.Balance+quote.Amount, api.Current[api.Wallet](bob.Player()).Balance)
		w.Quit()
		requireNoSecretStored(t, dir, append(strings.Split(key, "-")[1:10], "horse")...)
	})
}

func TestAWalletIsRestoredAndItsPassphraseChanged(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		tallSize := fyne.NewSize(1100, 1400) // so that nothing needs scrolling
		w := room.Launch(t.TempDir())
		w.Tap("Set up a wallet")
		w.Shot("wallet-choices-builtin")
		w.Tap("Create wallet")
		w.Tap("Use no passphrase")
		w.See("can then spend your money")
		w.Tap("Create")
		w.Tap("Later")
		w = w.Restart()
		require.False(t, w.Shows("Copy address"))
		w.Tap("Confirm your recovery key")
		w.Tap("Show")
		key := confirmRecoveryKey(t, w)
		deposit(t, room, w, 2e12)
		w.Resize(tallSize)
		w.Tap("Disconnect")
		w.See("Your built-in wallet had 2 XCH on")
		w.Tap("Switch to it")
		w.Find("Withdraw")
		w.Quit()

		w = room.Launch(t.TempDir())
		w.Resize(tallSize)
		w.Tap("Set up a wallet")
		w.Tap("Restore from a recovery key")
		w.Fill("Recovery key", strings.Repeat("abandon ", 24))
		fillNewPassphrase(w, "New passphrase", passphrase)
		w.Tap("Restore")
		w.See("This is not a Chia wallet")
		w.Shot("wallet-restore")
		w.Fill("Recovery key", strings.ToUpper(strings.ReplaceAll(key, "-", " ")))
		w.Tap("Restore")
		chooseHubSource(t, w)
		w.See("2 XCH Play money")

		w.Tap("Change passphrase")
		w.Fill("Current passphrase", "incorrect horse")
		fillNewPassphrase(w, "New passphrase", "battery staple")
		w.Tap("Save")
		w.See("passphrase is wrong")
		w.Shot("wallet-change-passphrase")
		w.Fill("Current passphrase", passphrase)
		w.Tap("Save")
		w.Tap("Show recovery key")
		w.Fill("Passphrase", "battery staple")
		w.Tap("Show")
		w.See("Your recovery key Write it down")
		require.Subset(t, w.Texts(), strings.Split(key, "-"))
		w.Tap("Close")

		w.Tap("Change passphrase")
		w.Tap("I have forgotten it")
		w.Fill("Recovery key", key)
		w.Tap("Use no passphrase")
		w.Tap("Restore")
		w.See("It has no passphrase.")
	})
}

func TestARematchThatWaitsForThePassphraseOffersToUnlock(t *testing.T) {
	apptest.InRoom(t, func(_ *testing.T, room *apptest.Room) {
		alice, bob := playOneHand(room)
		alice.Do(api.CreateWallet{NewPassphrase: passphrase})
		alice.Tap("Cash out")
		alice.Tap("Rematch")
		bob.See("Alice wants a rematch")
		alice = alice.Restart()
		alice.See("A rematch is waiting for your passphrase.")
		alice.Tap("Unlock")
		alice.Fill("Passphrase", passphrase)
		alice.Tap("Unlock")
		bob.Tap("Rematch")
		alice.See("Pick 4 cards")
	})
}
