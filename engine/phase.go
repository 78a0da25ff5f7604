package engine

import (
	"fmt"
	"slices"

	"hotpotato/engine/dispute"
)

// A Phase is a stage of a channel's lifecycle.
type Phase string

// The phases of a channel, roughly in order.
const (
	Handshaking        Phase = "handshaking"
	WaitingForWallet   Phase = "waiting_for_wallet"
	OfferSent          Phase = "offer_sent" // our funding contribution has been sent
	TransactionPending Phase = "transaction_pending"
	Active             Phase = "active"
	ShuttingDown       Phase = "shutting_down"
	ShutdownPending    Phase = "shutdown_pending"
	GoingOnChain       Phase = "going_on_chain"
	Unrolling          Phase = "unrolling"
	ResolvedClean      Phase = "resolved_clean"
	ResolvedUnrolled   Phase = "resolved_unrolled" // games may still be live on chain
	ResolvedStale      Phase = "resolved_stale"    // an old state landed before we could preempt it
	Failed             Phase = "failed"            // the opening ended with no channel
)

// IsOpening reports whether the channel has yet to be funded.
func (p Phase) IsOpening() bool {
	return p == Handshaking || p == WaitingForWallet || p == OfferSent || p == TransactionPending
}

// phaseChanges are the phases that may follow one phase.
type phaseChanges struct {
	// byInput may follow any input. They include those that skip a phase, since one snapshot can
	// cover many blocks.
	byInput []Phase
	// byReorg may follow only a snapshot, which contradicts an earlier one.
	byReorg []Phase
}

// phaseTable lists every legal change of phase.
var phaseTable = func() map[Phase]phaseChanges {
	spent := []Phase{Unrolling, ResolvedClean, ResolvedUnrolled, ResolvedStale}
	unfunded := []Phase{OfferSent, TransactionPending, Failed}
	unspent := slices.Concat(unfunded, []Phase{ShutdownPending, GoingOnChain})
	with := func(group []Phase, others ...Phase) []Phase { return slices.Concat(group, others) }
	return map[Phase]phaseChanges{
		Handshaking:        {byInput: []Phase{WaitingForWallet, OfferSent, Failed}},
		WaitingForWallet:   {byInput: []Phase{OfferSent, TransactionPending, Failed}},
		OfferSent:          {byInput: with(spent, TransactionPending, Active, ShuttingDown, ShutdownPending, GoingOnChain, Failed)},
		TransactionPending: {with(spent, Active, ShuttingDown, ShutdownPending, GoingOnChain, Failed), []Phase{OfferSent}},
		Active:             {with(spent, ShuttingDown, ShutdownPending, GoingOnChain), unfunded},
		// The peer may accept our proposal before it sees that we have cancelled it.
		ShuttingDown:     {with(spent, Active, ShutdownPending, GoingOnChain), unfunded},
		ShutdownPending:  {spent, unfunded},
		GoingOnChain:     {with(spent, ShutdownPending), unfunded},
		Unrolling:        {[]Phase{ResolvedUnrolled, ResolvedStale}, with(unspent, ResolvedClean)},
		ResolvedClean:    {byReorg: with(unspent, Unrolling, ResolvedUnrolled, ResolvedStale)},
		ResolvedUnrolled: {byReorg: with(unspent, Unrolling, ResolvedClean, ResolvedStale)},
		ResolvedStale:    {byReorg: with(unspent, Unrolling, ResolvedClean, ResolvedUnrolled)},
		// The peer can still confirm a funding that we have signed and then cancelled.
		Failed: {with(spent, ShutdownPending, GoingOnChain), []Phase{OfferSent, TransactionPending, Active, ShuttingDown}},
	}
}()

// checkPhaseChange returns an error unless phaseTable allows the change. isSnapshot says that the
// input was a snapshot.
func checkPhaseChange(from, to Phase, isSnapshot bool) error {
	changes := phaseTable[from]
	if from == to || slices.Contains(changes.byInput, to) || isSnapshot && slices.Contains(changes.byReorg, to) {
		return nil
	}
	return fmt.Errorf("unexpected phase change from %s to %s (by a snapshot: %t)", from, to, isSnapshot)
}

// phaseFacts are all that a channel's phase is derived from. The phase itself is not stored, and
// nothing that the channel signs or pushes depends on it.
type phaseFacts struct {
	// These two are from the last snapshot.
	stage    dispute.Stage
	resolved bool

	readyToClose bool

	// Once true, these stay true.
	paymentRequested, hasLocalContribution, hasPeerContribution, funded bool
	closeAgreed, forceCloseRequested, channelCoinSpent                  bool
}

func (f phaseFacts) derivePhase() Phase {
	switch f.stage {
	case dispute.StageUnfunded:
		return f.deriveOpeningPhase()
	case dispute.StageClosed:
		return ResolvedClean
	case dispute.StageUnrolling:
		return Unrolling
	case dispute.StageUnrolled:
		return ResolvedUnrolled
	case dispute.StageStale:
		return ResolvedStale
	}
	switch {
	case f.closeAgreed:
		return ShutdownPending
	case f.forceCloseRequested || f.channelCoinSpent:
		return GoingOnChain
	case f.readyToClose:
		return ShuttingDown
	case f.stage == dispute.StageConfirming:
		return TransactionPending
	}
	return Active
}

func (f phaseFacts) deriveOpeningPhase() Phase {
	switch {
	case f.resolved || f.forceCloseRequested && !f.funded:
		return Failed
	case f.hasLocalContribution && f.hasPeerContribution:
		return TransactionPending
	case f.hasLocalContribution:
		return OfferSent
	case f.paymentRequested:
		return WaitingForWallet
	}
	return Handshaking
}
