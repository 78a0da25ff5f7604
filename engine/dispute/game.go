package dispute

import (
	"fmt"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
)

// A Game is what a player holds of one game.
type Game struct {
	Rules   referee.Rules
	Opening referee.Position
	// Hand has the moves made off chain, and the player's latest choice.
	Hand referee.GameState
	// Settled says that the game was settled off chain. The player is asked for no more decisions in it.
	Settled bool
	// Answers are our decisions on chain, by the puzzle hash of the coin that each answers. They
	// outlast a reorg, so that one position is never answered in two ways.
	Answers map[chia.Hash]Answer
	// PendingChoice is nil unless the player has chosen since our last answer.
	PendingChoice *PendingChoice
}

// An Answer is a move or, with none, the acceptance of our share. It is stored.
type Answer struct {
	Move *referee.Move `cbor:"1,keyasint,omitempty"`
}

// A PendingChoice is enough to undo a choice if a reorg changes the moves that it was made for. It is
// stored.
type PendingChoice struct {
	// SeenMoves are those that the player was shown, and Previous is the hand's Choice until then.
	SeenMoves []referee.Move `cbor:"1,keyasint,omitempty"`
	Previous  []byte         `cbor:"2,keyasint,omitempty"`
}

// A GameStatus is what the chain shows of one game, and what to store because of it.
type GameStatus struct {
	// Found is false if the state that landed has no coin for the game. InLaterState then says that
	// this is a close, or a later state than the peer has signed, and so includes our own last batch.
	Found, InLaterState bool
	// CoinID is the game's latest coin, and Deadline the height by which that must be answered.
	CoinID   chia.Hash
	Deadline uint32
	// Moves are the ones to show: those on chain, and any that are known to follow.
	Moves []referee.Move
	// Ending is empty while the game is live. Share is then our part of its coin.
	Ending referee.Ending
	Share  chia.Mojos

	// Choice and PendingChoice replace the game's. NewAnswers are to be added to its Answers.
	Choice        []byte
	PendingChoice *PendingChoice
	NewAnswers    map[chia.Hash]Answer

	firstCoin chia.Coin
}

// A gamePlanner decides what to do with one game's unspent coin.
type gamePlanner struct {
	*planner
	*gameCoinTracker
	index  int
	status GameStatus
}

// planGame follows the game at index through the spends of its coins. firstCoins are the unroll
// coin's children.
func (p *planner) planGame(index int, firstCoins []chia.Coin) (GameStatus, error) {
	game := &p.channel.Games[index]
	tracker, err := newTracker(game, firstCoins)
	if tracker == nil {
		return GameStatus{}, err
	}
	g := &gamePlanner{planner: p, gameCoinTracker: tracker, index: index, status: GameStatus{
		Found: true, Choice: game.Hand.Choice, PendingChoice: game.PendingChoice, firstCoin: tracker.record.Coin,
	}}
	err = g.traceCoins()
	return g.status, err
}

func (g *gamePlanner) traceCoins() (err error) {
	for parent := g.UnrollCoin.Coin; ; parent = g.record.Coin {
		if g.record, err = g.chain.findChild(parent, g.position.Coin.Output()); err != nil {
			return err
		}
		g.status.CoinID, g.status.Moves = g.record.ID(), g.hand.Moves
		if g.record.Spent == 0 {
			return g.planUnspentCoin()
		}
		solution, err := g.readSolution(g.record)
		if err != nil {
			return err
		}
		if kind := solution.Kind; kind != puzzles.KindMove {
			if kind == puzzles.KindTimeout && g.evidence == nil && g.isShareAccepted() {
				kind = puzzles.KindAccept // the timeout has paid the same split
			}
			g.status.Ending, g.status.Share = g.computeResult(kind)
			return nil
		}
		g.applyMove(solution.Claim)
	}
}

func (g *gamePlanner) planUnspentCoin() (err error) {
	coin := g.record.Coin
	g.status.Deadline = g.record.Confirmed + g.position.Coin.Timeout
	g.undoStaleChoice()
	switch {
	case g.ourTurn && g.evidence != nil && coin.Amount > g.channel.Fees.MinPrice(g.costs().Slash(g.game.Rules)):
		spend := g.position.Coin.Slash(coin, g.evidence.state, g.evidence.evidence)
		g.addContestedSpend(PurposeSlash, spend, coin.Amount, coin.Amount-g.computeShare())
		g.setWait(AwaitConfirmation, g.costs().Slash(g.game.Rules))
	case g.isShareAccepted():
		g.claimShare(puzzles.KindAccept)
	case g.chain.TxHeight >= g.status.Deadline:
		g.claimShare(puzzles.KindTimeout)
	case g.ourTurn:
		err = g.planTurn()
	case g.position.IsFinal() && !g.isWorthFee(g.computeShare()):
		g.claimShare(puzzles.KindTimeout)
	default:
		g.setWait(AwaitTheirMove, g.computeGameCost())
	}
	if offChain := g.game.Hand.Moves; g.status.Ending == "" && g.isReplaying() && len(g.status.Moves) < len(offChain) {
		g.status.Moves = offChain // the table does not rewind while the chain catches up
	}
	return err
}

// isShareAccepted reports whether it is our turn and we will not move: the game is over, the player
// has given it up, or the move would cost more than it can bring.
func (g *gamePlanner) isShareAccepted() bool {
	if !g.ourTurn {
		return false
	}
	share := g.computeShare()
	if g.position.IsFinal() || share == g.record.Amount || !g.isWorthFee(g.record.Amount-share) {
		return true
	}
	answer, answered := g.findAnswer()
	if answer.Move == nil {
		return answered
	}
	next, err := g.position.ApplyMove(*answer.Move)
	return err == nil && !g.isWorthFee(g.computeGain(next))
}

// undoStaleChoice has the player choose again if a reorg has changed the moves that they saw.
func (g *gamePlanner) undoStaleChoice() {
	if pending := g.status.PendingChoice; pending != nil && !haveCommonPrefix(pending.SeenMoves, g.hand.Moves) {
		g.status.Choice, g.status.PendingChoice, g.hand.Choice = pending.Previous, nil, pending.Previous
	}
}

// planTurn answers a coin on our turn in an unfinished game.
func (g *gamePlanner) planTurn() error {
	answer, ok := g.findAnswer()
	if !ok {
		var awaited Awaited
		if answer, awaited = g.decideAnswer(); awaited != AwaitNothing {
			g.setWait(awaited, g.computeGameCost())
			return nil
		}
	}
	if answer.Move == nil {
		g.claimShare(puzzles.KindAccept)
		return nil
	}
	next, err := g.position.ApplyMove(*answer.Move)
	if err != nil {
		g.status.NewAnswers = nil
		return fmt.Errorf("invalid local move in game %d: %w", g.position.Coin.ID, err)
	}
	gain := g.computeGain(next)
	if !g.isWorthFee(gain) {
		g.claimShare(puzzles.KindAccept)
		return nil
	}
	g.addContestedSpend(PurposeMove, g.position.Coin.Move(g.record.Coin, next.Coin.Last), gain, gain)
	g.setWait(AwaitConfirmation, g.computeGameCost())
	g.status.Moves = append(slices.Clip(g.status.Moves), *answer.Move)
	return nil
}

// decideAnswer returns a new answer and records it, or returns what it waits for.
func (g *gamePlanner) decideAnswer() (Answer, Awaited) {
	if g.illegalMoveMade {
		return Answer{}, AwaitNothing
	}
	decision, decided := g.position.Decide(g.game.Rules, g.hand)
	switch {
	case !decided && g.game.Settled:
		return Answer{}, AwaitNothing
	case !decided:
		return Answer{}, AwaitOurMove
	case g.chain.Height < g.record.Confirmed+g.channel.ConfirmationDepth:
		return Answer{}, AwaitDepth
	}
	answer := Answer{Move: decision.Move}
	g.status.NewAnswers = map[chia.Hash]Answer{g.record.PuzzleHash: answer}
	g.status.PendingChoice = nil
	if !decision.Settle { // a fold stays chosen, or the table would ask again until it confirms
		g.status.Choice = decision.Choice
	}
	return answer, AwaitNothing
}

// computeGain returns the most that moving to next can bring over accepting our share now.
func (g *gamePlanner) computeGain(next referee.Position) chia.Mojos {
	share := g.computeShare()
	if next.IsFinal() {
		return max(share, next.ShareOf(false)) - share
	}
	return g.record.Amount - share
}

// isWorthFee reports whether amount is more than the fee for a move or a claim. It uses the lowest
// rate, so that no node's estimate can make us give up money.
func (g *gamePlanner) isWorthFee(amount chia.Mojos) bool {
	return g.channel.Fees.AllowsFreeSpends() || amount > g.channel.Fees.MinPrice(g.costs().Move)
}

// claimShare collects a share that can no longer change, or ends the game if the fee would be more.
func (g *gamePlanner) claimShare(kind puzzles.Kind) {
	if !g.isWorthFee(g.computeShare()) {
		g.status.Ending, g.status.Share = g.computeResult(kind)
		g.Unclaimed += g.status.Share
		return
	}
	spend := Spend{Purpose: PurposeTimeout, Spend: g.position.Coin.TimeOut(g.record.Coin), GameIndex: g.index}
	// From V2 on an accept expires at the deadline, from which the timeout pays the same split.
	if kind == puzzles.KindAccept && (g.chain.TxHeight < g.status.Deadline || g.position.Coin.Set.IsV1()) {
		spend.Purpose, spend.Spend = PurposeAccept, g.position.Coin.Accept(g.record.Coin)
	}
	spend.MaxFee = g.computeShare()
	// High fees are waited out for one more timeout. After that, it is worth paying to free the reserve.
	if g.chain.TxHeight >= g.status.Deadline+g.position.Coin.Timeout {
		spend.MaxFee += g.channel.Reserve
	}
	g.Spends = append(g.Spends, spend)
	g.setWait(AwaitConfirmation, g.costs().Move)
}

// addContestedSpend adds a spend that the opponent's timeout can defeat.
func (g *gamePlanner) addContestedSpend(purpose Purpose, spend puzzles.Spend, maxFee, valueAtRisk chia.Mojos) {
	deadline := g.status.Deadline
	g.Spends = append(g.Spends, Spend{
		Purpose: purpose, Spend: spend, GameIndex: g.index,
		MaxFee: maxFee, StartHeight: g.record.Confirmed, Deadline: deadline, ValueAtRisk: valueAtRisk,
		Exclusive: g.chain.TxHeight >= deadline && g.chain.TxHeight < deadline+g.position.Coin.Timeout,
	})
}

// setWait keeps the game live. defenseCost bounds the cost of what is left of it.
func (g *gamePlanner) setWait(what Awaited, defenseCost uint64) {
	g.Resolved = false
	g.LiveGameCount++
	if what != AwaitConfirmation {
		g.IdleGameCount++
	}
	g.DefenseCost += defenseCost
	g.Wait.Await(Wait{What: what, Until: g.status.Deadline})
}

func (g *gamePlanner) computeGameCost() uint64 {
	if g.position.IsFinal() {
		return g.costs().Move
	}
	return g.costs().Game(g.game.Rules, g.hand)
}
