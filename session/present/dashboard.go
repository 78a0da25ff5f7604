package present

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hotpotato/chain/failover"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/session/api"
	"hotpotato/session/table"
)

// Connections are what a session's description needs to know of the world outside it.
type Connections struct {
	HubConnected bool
	// WalletDelay is DescribeWalletDelay.
	WalletDelay string
	// Sources are the session's chain sources, if it has several. ChainBusy is api.ChainWait's Busy.
	Sources   []failover.Health
	ChainBusy bool
	// UsesTowers is false in practice.
	UsesTowers bool
}

// A progress is a phase's label, and its step in opening or closing.
type progress struct {
	label           string
	step, stepCount int
}

var progressByPhase = map[engine.Phase]progress{
	engine.Handshaking:        {"Connecting", 1, 4},
	engine.WaitingForWallet:   {"Funding", 2, 4},
	engine.OfferSent:          {"Funding", 3, 4},
	engine.TransactionPending: {"Confirming", 4, 4},
	engine.Active:             {"Active", 0, 0},
	engine.ShuttingDown:       {"Cashing out", 1, 2},
	engine.ShutdownPending:    {"Cashing out", 2, 2},
	engine.GoingOnChain:       {"Going on chain", 1, 3},
	engine.Unrolling:          {"Unrolling", 2, 3},
	engine.ResolvedClean:      {"Cashed out", 0, 0},
	engine.ResolvedUnrolled:   {"On chain", 3, 3},
	engine.ResolvedStale:      {"Old state paid", 0, 0},
	engine.Failed:             {"Not opened", 0, 0},
}

var awaitedTexts = map[engine.Awaited]string{
	engine.AwaitPeer:         "Waiting for your opponent",
	engine.AwaitWallet:       "Waiting for your wallet to pay the buy-in",
	engine.AwaitPayment:      "Waiting for the buy-in to confirm",
	engine.AwaitConfirmation: "Waiting for the chain to confirm",
	engine.AwaitUnroll:       "Waiting out the time allowed for objections",
	engine.AwaitPreempt:      "Answering the state that your opponent published with the latest one",
	engine.AwaitConsent:      "Waiting for you to agree to the state that your opponent published",
	engine.AwaitOurMove:      "Make your move on chain, or lose by timeout",
	engine.AwaitTheirMove:    "Waiting for your opponent to move or time out",
	engine.AwaitDepth:        "Letting your opponent's move settle before answering it",
	engine.AwaitFinality:     "You are paid. The fee reserve follows once that is final",
	engine.AwaitSweep:        "Returning the rest of your money to your wallet",
	engine.AwaitExpiry:       "Your buy-in has not left your wallet. Watching until your opponent can no longer send it",
}

// BuildDashboard describes a session at a table.
func (p Presenter) BuildDashboard(s *table.Session, connections Connections) api.Dashboard {
	status, stage := &s.Status, findProgress(s)
	shown := api.Dashboard{
		Session: s.ID, TableNumber: s.TableNumber, Peer: s.Peer, Relation: s.PeerRelation,
		Liveness: s.PeerLiveness(p.Now), Terms: s.Terms, PlayMoney: !s.Network.IsRealMoney(),
		Phase: status.Phase, Label: stage.label, StatusText: p.describeWait(s), Step: stage.step, StepCount: stage.stepCount,
		Deadline: buildDeadline(s, status.Wait.Until), ChainWait: buildChainWait(s, connections),
		Alarm: p.describeAlarm(s, connections), PossibleDataLoss: status.PossibleDataLoss, CloseOffer: s.FindCloseOffer(),
		LocalBalance: status.LocalBalance, RemoteBalance: status.RemoteBalance, InPlay: status.InPlay, Profit: s.Hands.ComputeProfit(), FeeReserve: status.ReserveBalance,
		Potato: status.HasPotato, Hands: s.CountValidHands(), Updates: status.UpdateCount, LossLeft: s.ComputeLossLeft(),
		Buttons: listButtons(s, p.Now), KeepDealing: s.Intent.KeepDealing, Leaving: s.Intent.Leaving,
		Coins: listCoins(s), Games: listGameRows(s), Receipt: buildReceipt(s),
	}
	shown.DefaultTimeout, shown.MinTimeout = engine.DefaultTimeout(s.Network), s.MinTimeout
	if connections.WalletDelay != "" && status.Wait.What == engine.AwaitWallet {
		shown.StatusText = connections.WalletDelay
	}
	if connections.UsesTowers {
		shown.Coverage = p.buildCoverage(s)
	}
	if s.AwaitsPeer() {
		shown.WaitingSince, shown.Stalled = s.ProgressAt, s.IsStalled(p.Now)
	}
	isGone := s.Allows(api.Discard, p.Now)
	if shown.Stalled && s.Allows(api.GoOnChain, p.Now) && !isGone {
		shown.ForceCloseText = p.describeGoingOnChain(s)
	}
	switch {
	case !s.IsActive() || status.PossibleDataLoss || isGone:
	case !connections.HubConnected:
		shown.StatusText = "Play waits until you are back on the hub."
	case shown.Liveness == api.PeerDegraded:
		shown.StatusText = "Your opponent seems to be offline."
	}
	if shown.Receipt != nil {
		shown.Profit = shown.Receipt.Won
	}
	return shown
}

// BuildBackgroundSession describes a session that has left its table.
func (p Presenter) BuildBackgroundSession(s *table.Session, connections Connections) api.BackgroundSession {
	return api.BackgroundSession{
		Session: s.ID, Peer: s.Peer, Phase: s.Status.Phase, StatusText: cmp.Or(p.describeAlarm(s, connections), p.describeWait(s)),
		AtRisk: s.ComputeExposure().Locked, Receipt: buildReceipt(s), ChainWait: buildChainWait(s, connections),
		CanDiscard: s.Allows(api.Discard, p.Now),
	}
}

func findProgress(s *table.Session) progress {
	switch {
	case s.IsActive() && s.Status.Closing:
		return progressByPhase[engine.ShuttingDown]
	case s.Status.Phase == engine.ResolvedUnrolled && s.Status.Resolved:
		return progress{label: "Settled on chain"}
	}
	return progressByPhase[s.Status.Phase]
}

func buildChainWait(s *table.Session, connections Connections) api.ChainWait {
	if s.Status.FundsReturned {
		return api.ChainWait{}
	}
	return api.ChainWait{Height: s.Chain.Height, Awaited: s.Status.Wait.What, Busy: connections.ChainBusy}
}

// describeWait says what is awaited, and for how long.
func (p Presenter) describeWait(s *table.Session) string {
	status := &s.Status
	text, isWaiting := awaitedTexts[status.Wait.What]
	switch {
	case s.Allows(api.Discard, p.Now):
		return "This session cannot go on."
	case s.IsActive():
		return describeActiveWait(s)
	case status.Phase == engine.Failed && !isWaiting:
		return strings.TrimSpace(describeCause(s) + " Nothing is at stake.")
	case status.FundsReturned && s.IsPayoutReversible():
		return "Your money is back in your wallet, and is guarded until that is final."
	case status.FundsReturned:
		return "Your money is back in your wallet."
	case !isWaiting && status.Phase == engine.Handshaking:
		text = awaitedTexts[engine.AwaitPeer]
	case !isWaiting:
		text = awaitedTexts[engine.AwaitConfirmation]
	}
	if deadline := buildDeadline(s, status.Wait.Until); deadline != nil {
		text += ": up to " + formatSessionBlocks(s, deadline.Blocks)
	}
	if status.SafeToLeave {
		text += ". For this session it is safe to close Hot Potato: its money returns when it next runs"
	}
	return text + "."
}

func describeActiveWait(s *table.Session) string {
	switch {
	case s.Status.PossibleDataLoss:
		return "Play has stopped."
	case s.Status.Closing:
		return "Waiting for your opponent to sign the final balances."
	case s.AwaitsPeer():
		return "Waiting for your opponent."
	case s.Hands.Current.IsLive():
		return "Your turn."
	case s.HasChainProblem():
		return "No new hand starts until the chain can be read."
	case s.FindRemoteProposal() != nil:
		return "Your opponent has proposed a hand."
	}
	return "Ready for a hand."
}

// describeAlarm names the worst danger to the session's money, or is empty.
func (p Presenter) describeAlarm(s *table.Session, connections Connections) string {
	switch {
	case s.Allows(api.Discard, p.Now):
		return table.ChainGoneCause + " Only play money was in it. You can discard the session."
	case !s.ComputeExposure().NeedsGuard:
		return ""
	case s.Chain.Problem != "":
		return "Your money is unguarded while the chain cannot be read: " + s.Chain.Problem
	case s.Status.CoinMissing:
		return coinMissingAlarm
	case s.Status.Wait.What == engine.AwaitConsent:
		return fmt.Sprintf(consentAlarm, p.FormatAmount(s.Status.PublishedBalance))
	case s.Status.LatchBroken && !s.Status.PeerUnrolled:
		return latchBrokenAlarm
	case s.Status.ReserveLow:
		return "The fee reserve does not cover the rest of this dispute at present fees. Keep your wallet connected, so that it can be topped up."
	case s.Status.PossibleDataLoss && s.IsActive():
		return describeDataLoss(s)
	case s.Status.FeeUnderpaid:
		return "A transaction pays a lower fee than the chain is asking, and may confirm late."
	}
	return DescribeFallback(connections.Sources)
}

// DescribeFallback says why the first of sources is not the one in use, or is empty.
func DescribeFallback(sources []failover.Health) string {
	if index := slices.IndexFunc(sources, func(source failover.Health) bool { return source.InUse }); index > 0 {
		return fmt.Sprintf("Your money is guarded through %s, because %s is %s.", sources[index].Name, sources[0].Name, sources[0].Problem)
	}
	return ""
}

// describeGoingOnChain says what that takes, costs and leaves.
func (p Presenter) describeGoingOnChain(s *table.Session) string {
	text := fmt.Sprintf("Going on chain ends the session without your opponent's help, and takes %s. "+
		"You keep your %s, and any fees come out of your reserve of %s.",
		formatSessionBlocks(s, s.Terms.UnrollTimeout), p.FormatAmount(s.Status.LocalBalance), p.FormatAmount(s.Status.ReserveBalance))
	if hand := s.Hands.Current; hand.IsLive() {
		text += fmt.Sprintf(" The %s in play is then played for on chain, where a player who takes more than %s over a move loses by timeout.",
			p.FormatAmount(s.Status.InPlay), formatSessionBlocks(s, hand.Terms().Timeout))
	}
	if s.Status.PossibleDataLoss {
		text += " " + describeDataLoss(s)
		if s.HasLatch() {
			text += " " + latchWarning
		}
	}
	return text
}

func listCoins(s *table.Session) []api.Coin {
	coins := []api.Coin{{Label: "Channel", ID: s.Status.ChannelCoin}, {Label: "Unroll", ID: s.Status.UnrollCoin}}
	if hand := s.Hands.Current; hand != nil {
		for _, game := range hand.Games {
			coins = append(coins, api.Coin{Label: "Game", ID: game.Coin})
		}
	}
	return slices.DeleteFunc(coins, func(coin api.Coin) bool { return coin.ID == chia.Hash{} })
}

func listGameRows(s *table.Session) (rows []api.GameRow) {
	if s.Hands.Current == nil || s.Status.Phase != engine.ResolvedUnrolled && s.Status.Phase != engine.ResolvedStale {
		return nil
	}
	for _, game := range s.Hands.Current.Games {
		row := api.GameRow{Game: game.ID, Sentence: "Their move."}
		switch {
		case game.Result != nil && game.Result.Ending == referee.Accepted:
			continue // it was settled before the session went on chain
		case game.Result != nil:
			row.End, row.Sentence = game.Result.Ending, endingTexts[game.Result.Ending]
		case game.Hand.IsOurTurn():
			row.Sentence = "Your move."
		}
		rows = append(rows, row)
	}
	return rows
}
