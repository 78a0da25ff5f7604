package dispute

import (
	"errors"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/puzzles"
)

// An Exit is the way in which a player wants an unspent channel coin to be spent.
type Exit uint8

// The exits.
const (
	ExitNone Exit = iota
	ExitClose
	ExitUnroll
)

// A Channel is what one player holds.
type Channel struct {
	Puzzle puzzles.Channel
	// Side is the player's index in Puzzle.Players.
	Side int
	// PeerSignedState is the latest state that the peer has signed.
	PeerSignedState puzzles.SignedState
	// Sequence is that of the latest state that either player is known to have signed.
	Sequence uint64
	// PossiblyOld says that there may be later states than these, which the player has lost.
	PossiblyOld bool
	// ConsentedCoinID is the unroll coin whose state the player has consented to, or zero.
	ConsentedCoinID chia.Hash
	// Games are those in PeerSignedState or in any later state.
	Games []Game

	Exit Exit
	// CloseOutputs are the payouts that both players have signed, with ExitClose.
	CloseOutputs []puzzles.Output

	// MaxPayout is the most that the channel can still pay us, and Reserve is the part of the fee
	// reserve that is worth spending in order to resolve the channel, which holds it until then.
	MaxPayout, Reserve chia.Mojos
	Fees               fees.Schedule
	// ConfirmationDepth is the number of blocks after which the funding is played on, and a move is
	// answered. An answer reveals secrets, so a reorg must not undo the move that it answers.
	ConfirmationDepth uint32
}

// A planner builds one Plan.
type planner struct {
	Plan
	chain   Chain
	channel Channel
}

// MakePlan follows channel from its coin's record. With an error, only the plan's Spends, its
// DefenseCost, its counts and its Games are valid, and they may be incomplete.
func MakePlan(chain Chain, channel Channel, record chia.CoinRecord) (Plan, error) {
	p := &planner{chain: chain, channel: channel}
	err := p.planChannel(record)
	return p.Plan, err
}

func (p *planner) planChannel(record chia.CoinRecord) error {
	if record.Spent == 0 {
		p.planExit(record)
		return nil
	}
	p.Payout = p.chain.sumPayouts(p.payoutPuzzleHash(), record.Coin)
	solution, err := p.readSolution(record)
	if err != nil {
		return err
	}
	if solution.Kind == puzzles.KindClose {
		p.Stage, p.Resolved = StageClosed, true
		for range p.channel.Games {
			p.Games = append(p.Games, &GameStatus{InLaterState: true})
		}
		return nil
	}
	unroll := puzzles.Unroll{Channel: p.channel.Puzzle, Publisher: solution.Publisher, State: solution.State}
	child, err := p.chain.findChild(record.Coin, unroll.Output())
	if err != nil {
		return err
	}
	p.UnrollCoin, p.PeerUnrolled = &child, unroll.Publisher != p.channel.Side
	if child.Spent == 0 {
		return p.planUnroll(unroll, child)
	}
	return p.planUnrolled(unroll, child)
}

// planExit handles an unspent channel coin.
func (p *planner) planExit(record chia.CoinRecord) {
	channel := &p.channel
	// Until an agreed close confirms, the peer can still unroll to any state.
	p.Stage, p.DefenseCost = StageOpen, p.costs().Exit()+p.sumOffChainGameCosts()
	switch deepHeight := record.Confirmed + channel.ConfirmationDepth; {
	case channel.Exit == ExitClose:
		p.addChannelSpend(PurposeClose, channel.Puzzle.Close(record.Coin, channel.CloseOutputs), fees.Terms{})
		p.Wait = Wait{What: AwaitConfirmation}
	case channel.Exit == ExitUnroll:
		p.addChannelSpend(PurposeUnroll, channel.Puzzle.Unroll(record.Coin, channel.Side, channel.PeerSignedState), fees.Terms{})
		p.Wait, p.LiveGameCount = Wait{What: AwaitConfirmation}, len(channel.Games)
	case p.chain.Height < deepHeight:
		p.Stage, p.Wait = StageConfirming, Wait{What: AwaitConfirmation, Until: deepHeight}
	}
}

// addChannelSpend adds a spend of the channel or unroll coin, which frees the reserve as well.
func (p *planner) addChannelSpend(purpose Purpose, spend puzzles.Spend, terms fees.Terms) {
	terms.MaxFee = p.channel.MaxPayout + p.channel.Reserve
	p.Spends = append(p.Spends, Spend{Purpose: purpose, Spend: spend, Terms: terms})
}

// planUnrolled follows the games of the state that landed. An error in one delays no other.
func (p *planner) planUnrolled(unroll puzzles.Unroll, record chia.CoinRecord) error {
	solution, err := p.readSolution(record)
	if err != nil {
		return err
	}
	landed := unroll.State
	if solution.Kind == puzzles.KindPreempt {
		landed = solution.State
	}
	p.Stage, p.Resolved = StageUnrolled, true
	// An honest publisher may have signed one later state, and not yet had our answer to it.
	if landed.Sequence+1 < p.channel.PeerSignedState.Sequence {
		p.Stage = StageStale
	}

	gameCoins := p.listGameCoins(record.Coin, landed)
	p.Games = make([]*GameStatus, len(p.channel.Games))
	var errs []error
	for i := range p.channel.Games {
		status, err := p.planGame(i, gameCoins)
		if err == nil {
			status.InLaterState = !status.Found && landed.Sequence > p.channel.PeerSignedState.Sequence
			p.Games[i] = &status
		}
		errs = append(errs, err)
		gameCoins = slices.DeleteFunc(gameCoins, func(coin chia.Coin) bool { return coin == status.firstCoin })
	}
	p.UnknownGameCoins = slices.DeleteFunc(gameCoins, p.isPaidOut)
	return errors.Join(errs...)
}

// listGameCoins returns the children of unrollCoin that are not payouts.
func (p *planner) listGameCoins(unrollCoin chia.Coin, landed puzzles.State) (coins []chia.Coin) {
	players := p.channel.Puzzle.Players
	for _, output := range landed.Outputs {
		if output.PuzzleHash != players[0].Payout && output.PuzzleHash != players[1].Payout {
			coins = append(coins, output.ChildOf(unrollCoin))
		}
	}
	return coins
}

// isPaidOut reports whether all of coin's amount has reached the two players.
func (p *planner) isPaidOut(coin chia.Coin) bool {
	players := p.channel.Puzzle.Players
	return p.chain.sumPayouts(players[0].Payout, coin)+p.chain.sumPayouts(players[1].Payout, coin) == coin.Amount
}

func (p *planner) sumOffChainGameCosts() (cost uint64) {
	for _, game := range p.channel.Games {
		if game.Settled {
			cost += p.costs().Move
		} else {
			cost += p.costs().Game(game.Rules, game.Hand)
		}
	}
	return cost
}

func (p *planner) costs() fees.Costs { return p.channel.Fees.Costs() }

func (p *planner) payoutPuzzleHash() chia.Hash {
	return p.channel.Puzzle.Players[p.channel.Side].Payout
}

// readSolution also records that the results rest on this spend.
func (p *planner) readSolution(record chia.CoinRecord) (puzzles.Solution, error) {
	p.LastSpendHeight = max(p.LastSpendHeight, record.Spent)
	return p.chain.readSolution(record)
}
