package present

import (
	"cmp"
	"strings"

	"hotpotato/engine"
	"hotpotato/session/api"
	"hotpotato/session/notices"
	"hotpotato/session/table"
	"hotpotato/session/transport"
)

// A noticeTemplate has the placeholders of [Presenter.BuildNotice] in its title and text.
type noticeTemplate struct {
	topic       api.Topic
	isAlarm     bool
	title, text string
}

const (
	noSessionTitle  = "No session with {peer}"
	unguardedTitle  = "Your money is unguarded"
	reserveLowTitle = "The fee reserve is running low"
	topUpText       = "Your wallet is being asked for {amount} more, and what is not used comes back."
)

var noticeTemplates = map[notices.Kind]noticeTemplate{
	notices.NotOpened: {api.TopicChannel, false, "The session with {peer} did not open", "{cause}"},
	notices.FundingUndone: {api.TopicChannel, false, "The session with {peer} was undone",
		"The chain reorganised and dropped its funding. Its hands are cancelled, and each player keeps their buy-in."},
	notices.OnChain: {api.TopicChannel, true, "The session has gone on chain",
		"{cause} The chain referees the rest. Keep this program running until your money is back in your wallet."},
	notices.StaleState: {api.TopicChannel, true, "An old state was paid out",
		"Your opponent published an earlier state, and it was not answered in time. The receipt shows what that cost you."},
	notices.StoppedByTower: {api.TopicAbsence, false, "Your watchtower stopped an old state from {peer}",
		"Your opponent published an earlier state. It was not paid out, and Hot Potato answers it with the latest one."},
	notices.UnrolledWhileAway: {api.TopicAbsence, false, "The session with {peer} went on chain while you were away",
		"Your opponent published a state, and it has been paid out. The receipt shows your part."},
	notices.PossibleDataLoss: {api.TopicProfileError, true, "This profile may be an old copy", dataLossWarning},
	notices.SessionRestored: {api.TopicMoneyFound, false, "Your session with {peer} was restored",
		"It cannot be played on, but it is guarded again, and you can cash out. Keep this program running until your money is back in your wallet."},
	notices.ChainUnreadable: {api.TopicUnguarded, true, unguardedTitle,
		"{cause} Mend it, or name another node in the Wallet tab: a cheat must be answered within {timeout}."},
	notices.CoinMissing: {api.TopicCoinMissing, true, unguardedTitle,
		coinMissingAlarm + " If this lasts, name another node in the Wallet tab: a cheat must be answered within {timeout}."},
	notices.LossLimitReached: {api.TopicSessionOver, false, "Cashing out", "You have reached your loss limit."},
	notices.LocalBalanceLow:  {api.TopicSessionOver, false, "Cashing out", "You have too little left for another hand."},
	notices.RemoteBalanceLow: {api.TopicSessionOver, false, "Cashing out", "Your opponent has too little left for another hand."},
	notices.HandRefused:      {api.TopicHandDeclined, false, "That hand cannot be dealt", "{cause}"},
	notices.ProposalDeclined: {api.TopicHandDeclined, false, "Declined a hand from {peer}", "{decline}"},
	notices.PeerDeclined:     {api.TopicHandDeclined, false, "{peer} declined the hand", "{decline}"},
	notices.GameEndedBadly:   {api.TopicGameEnded, false, "A game ended badly on chain", "{ending}"},
	notices.TopUpRequested:   {api.TopicReserveLow, true, reserveLowTitle, topUpText},
	notices.TopUpPrompted:    {api.TopicReserveLow, true, reserveLowTitle, topUpText + " Approve it there."},
	notices.TopUpLocked: {api.TopicReserveLow, true, reserveLowTitle,
		"Enter your wallet's passphrase now, so that it can add {amount}. What is not used comes back."},
	notices.TopUpFailed: {api.TopicReserveLow, true, reserveLowTitle,
		"It needs {amount} more, and your wallet did not pay. {cause} It is asked again in a few minutes."},

	notices.ChallengeFailed:  {api.TopicChallenge, false, noSessionTitle, "{cause}"},
	notices.ChallengeNotSent: {api.TopicChallenge, false, noSessionTitle, "It could not be sent. {cause}"},
	notices.RefusedByHub:     {api.TopicChallenge, false, noSessionTitle, "{cause}"},
	notices.ChallengeLapsed:  {api.TopicChallenge, false, "The challenge has lapsed", "{cause}"},
	notices.ChallengeInterrupted: {api.TopicChallenge, false, noSessionTitle,
		"The connection to the hub was interrupted. You can challenge them again."},
	notices.ChallengeDeclined: {api.TopicChallenge, false, noSessionTitle, "Your challenge was declined."},
	notices.NoAdvisory:        {api.TopicChallenge, false, noSessionTitle, "The hub did not put you through."},
	notices.RematchExpired:    {api.TopicChallenge, false, noSessionTitle, "The rematch did not start in time. {cause}"},
	notices.NoInvitation:      {api.TopicChallenge, false, noSessionTitle, "Your challenge was accepted, but no session followed."},
	notices.RejectedByUs:      {api.TopicChallenge, false, noSessionTitle, "{our rejection}"},
	notices.RejectedByPeer:    {api.TopicChallenge, false, noSessionTitle, "{their rejection}"},

	notices.MoneyFound: {api.TopicMoneyFound, false, "Money was found in your session with {peer}",
		"That session had finished. Keep this program running until the money is back in your wallet."},
	notices.HistoryDamaged: {api.TopicProfileError, true, "The history is damaged",
		"Your money is not affected, but new hands may go unrecorded. Once it is all home, restore a backup or use a new profile."},
	notices.FilesRewritten: {api.TopicProfileError, true, "The profile's files were removed or replaced",
		"They hold the keys to your money, so they were written again in {directory}. Quit before you move, delete or restore a profile. {archive}"},
	notices.MoneyRecovered: {api.TopicMoneyFound, false, "Money recovered from earlier sessions",
		"The recovery scan has returned {amount}, less fees. It is in your built-in wallet if you have one, and otherwise in the connected wallet."},
	notices.PlainKeyInBackup: {api.TopicWalletKey, true, "An old copy of the key has no passphrase",
		"The profile set aside in {directory} holds the recovery key unencrypted. Delete it once none of its sessions is open."},
	notices.WalletAdopted: {api.TopicWalletKey, false, "Your wallet was kept",
		"This profile has the built-in wallet of the one that it replaced, with the same recovery key and passphrase. " +
			"Choose the built-in wallet to see its money."},
	notices.WalletSetAside: {api.TopicWalletKey, false, "Another wallet was set aside",
		"This directory held the key of another built-in wallet, which may have money. It is now in {directory}: give that directory to --data to open it."},
	notices.KeyFileDamaged: {api.TopicWalletKey, false, "A wallet's key file is damaged",
		"It is now in {directory}. If this profile does not show your built-in wallet, restore it from its recovery key."},
}

// AddSessionDetails copies to notice what its sentences need from s.
func AddSessionDetails(s *table.Session, notice notices.Notice) notices.Notice {
	notice.SessionID, notice.PeerAlias = s.ID, s.Peer.Alias
	switch notice.Kind {
	case notices.NotOpened, notices.OnChain:
		notice.Cause = describeCause(s)
	case notices.ChainUnreadable, notices.CoinMissing:
		notice.TimeoutBlocks, notice.BlockTime = s.Terms.UnrollTimeout, ComputeDuration(s, 1)
	}
	return notice
}

// PrepareNotice returns notice as it is stored: with its Topic, and with Cause in place of Err.
func (p Presenter) PrepareNotice(notice notices.Notice) notices.Notice {
	notice.Topic = noticeTemplates[notice.Kind].topic
	if notice.Err != nil {
		notice.Cause, notice.Err = p.DescribeError(notice.Err).Cause, nil
	}
	return notice
}

// BuildNotice puts a prepared notice into words. Placeholders in its values stay as they are.
func (p Presenter) BuildNotice(n notices.Notice) api.Notice {
	built := api.Notice{
		ID: n.ID, SessionID: n.SessionID, Queue: api.ChannelQueue, Topic: n.Topic,
		Title: n.Title, Text: n.Text, Alarm: n.Alarm, MayBeBusy: n.MayBeBusy(),
	}
	if n.Topic == api.TopicHandDeclined || n.Topic == api.TopicGameEnded {
		built.Queue = api.GameQueue
	}
	template, hasTemplate := noticeTemplates[n.Kind]
	if !hasTemplate {
		return built
	}
	reject, archiveText := transport.Reject{Reason: n.RejectReason, MinUnrollTimeout: n.TimeoutBlocks, Protocol: n.PeerProtocol}, ""
	if n.ArchiveDirectory != "" {
		archiveText = "The files that were there are now in " + n.ArchiveDirectory + "."
	}
	values := strings.NewReplacer(
		"{peer}", n.PeerAlias,
		"{cause}", formatSentence(n.Cause),
		"{amount}", p.FormatAmount(n.Amount),
		"{timeout}", formatBlocks(n.TimeoutBlocks, n.BlockTime),
		"{ending}", endingTexts[n.Ending],
		"{decline}", cmp.Or(formatSentence(n.Cause), describeDecline(n)),
		"{our rejection}", describeReject(reject, "you"),
		"{their rejection}", DescribePeerReject(reject),
		"{directory}", n.Directory,
		"{archive}", archiveText,
	)
	built.Title, built.Text, built.Alarm = values.Replace(template.title), strings.TrimSpace(values.Replace(template.text)), template.isAlarm
	return built
}

func describeDecline(notice notices.Notice) string {
	switch notice.DeclineReason {
	case engine.TimeoutTooShort:
		return "It needs a timeout of at least " + formatCount(int(notice.TimeoutBlocks), "block") + "."
	case engine.Unsupported:
		return "This program does not have that game, or its rules do not allow those terms."
	case engine.CannotPay:
		return "One of you cannot cover the stake."
	}
	return "You can propose other terms, or cash out."
}
