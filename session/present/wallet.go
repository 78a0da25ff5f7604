package present

import (
	"strings"
	"time"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session/accounts"
	"hotpotato/session/api"
)

// BuildWallet describes the wallet's state. The caller adds the kinds on offer and the one chosen.
// minTimeout is the shortest that the player accepts on the wallet's network.
func (p Presenter) BuildWallet(status accounts.Status, quote api.FeeQuote, minTimeout uint32) api.Wallet {
	shown := api.Wallet{
		Link: status.Link, Problem: status.Problem, Prompt: describePrompt(status), PairingURI: status.PairingURI,
		NeedsPassphrase: status.NeedsPassphrase, Fees: quote, Overhead: quote.ComputeOverhead(0),
	}
	for _, source := range status.Sources {
		shown.Sources = append(shown.Sources, api.Source(source))
	}
	if !status.Identified {
		return shown
	}
	network := status.Network
	if shown.Window = "Off on a simulator"; network.HasMainnetRules() {
		shown.Window = formatBlocks(minTimeout, ChooseBlockTime(network, status.Peak.BlockTime))
	}
	shown.DefaultTimeout, shown.MinTimeout = engine.DefaultTimeout(network), minTimeout
	shown.Network, shown.PlayMoney, shown.RealMoney = network.Name, !network.IsRealMoney(), network.Prefix == chia.Mainnet.Prefix
	shown.Address, shown.PuzzleHash = network.Address(status.Address), status.Address
	shown.Balance, shown.Height, shown.Synced = status.Balance.Amount, status.Peak.Height, status.Peak.Synced
	shown.BalanceReadAt, shown.BalanceNote = status.Balance.ReadAt, p.describeBalance(status)
	return shown
}

// describePrompt says what the wallet is being waited for, and where to approve it.
func describePrompt(status accounts.Status) string {
	switch {
	case status.NeedsPassphrase:
		return "Enter your wallet's passphrase, so that it can pay."
	case status.Prompt != "" || status.SlowTask == "":
		return status.Prompt
	case status.Identified && !status.SendsPayments:
		return "Waiting for your wallet to " + status.SlowTask + "."
	}
	return "Waiting for your wallet to " + status.SlowTask + ". If it is asking you, approve it there."
}

// DescribeWalletDelay says why the wallet has not paid yet, or is empty.
func DescribeWalletDelay(status accounts.Status) string {
	if prompt := describePrompt(status); prompt != "" || status.Problem == "" {
		return prompt
	}
	return "Waiting to reach your wallet. " + formatSentence(status.Problem)
}

// describeBalance gives the age of a polled balance, and any problem with it.
func (p Presenter) describeBalance(status accounts.Status) string {
	var text string
	switch age := p.Now.Sub(status.Balance.ReadAt); {
	case !status.BalanceIsPolled:
	case status.Balance.ReadAt.IsZero():
		text = "The wallet has not given its balance yet."
	case age < time.Minute:
		text = "The balance was read less than a minute ago."
	case age < 2*time.Hour:
		text = "The balance was read " + formatCount(int(age.Minutes()), "minute") + " ago."
	default:
		text = "The balance was read " + formatCount(int(age.Hours()), "hour") + " ago."
	}
	return strings.TrimSpace(text + " " + formatSentence(status.Balance.Problem))
}
