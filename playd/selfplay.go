package main

import (
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/games"
	"hotpotato/practice"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
)

// defaultStake applies on a chain with no fees.
const defaultStake chia.Mojos = 1000

// cheatPeerTimeout is player a's peer timeout under --cheat, where b may stop responding.
const cheatPeerTimeout = 2 * time.Second

// mainnetSchedule has the fees of an idle chain under mainnet rules.
var mainnetSchedule = fees.NewSchedule(chia.Mainnet, 0)

type selfplayCommand struct {
	Game  gameFlag  `required:"" placeholder:"G" help:"One of: ${games}."`
	Hands int       `required:"" placeholder:"N" help:"How many hands to play."`
	Stake *amount   `placeholder:"N" help:"The stake of each hand (default: 1000, or under mainnet rules the least that can be enforced)."`
	Rules sim.Rules `placeholder:"free|mainnet" help:"free (the default) confirms spends with no fee; mainnet needs fees and confirmations as Chia does."`
	strategyFlag
	cheatFlag
	Seed     *uint64 `placeholder:"N" help:"Repeat a run: the same seed gives the same deals and the same play."`
	Data     string  `xor:"storage" placeholder:"DIR" type:"path" help:"Keep the two profiles, as DIR/a and DIR/b."`
	InMemory bool    `xor:"storage" help:"Leave out sockets and disk, to time the engine."`
}

type selfplayResult struct {
	A           api.Receipt `json:"a"`
	B           api.Receipt `json:"b"`
	WallSeconds float64     `json:"play_wall_s"`
	CPUSeconds  float64     `json:"play_cpu_s"`
	PeerBytes   uint64      `json:"peer_bytes"`
}

// A selfplayPlayer is one of the two players, with its on-chain balance before the session.
type selfplayPlayer struct {
	name           string
	player         *session.Player
	initialBalance chia.Mojos
	receipt        api.Receipt
}

func (c *selfplayCommand) Run(ctx context.Context) (err error) {
	order, err := c.buildOrder()
	if err != nil {
		return err
	}
	role, err := c.buildCheatRole(order)
	if err != nil {
		return err
	}
	if c.Data == "" && !c.InMemory {
		if c.Data, err = os.MkdirTemp("", "playd-"); err != nil {
			return err
		}
		defer os.RemoveAll(c.Data)
	}
	environment, err := c.openEnvironment()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, environment.Close()) }()

	a, b := &selfplayPlayer{name: "a"}, &selfplayPlayer{name: "b"}
	for _, p := range []*selfplayPlayer{a, b} {
		options := session.Options{Dir: c.profileDir(p.name), Entropy: rand.NewChaCha8(c.deriveSeed(p.name, "entropy"))}
		if p == b && role != nil {
			options.Cheat = role
		}
		if p.player, err = environment.OpenPlayer(ctx, p.name, options); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, p.player.Close()) }()
		if p.initialBalance, err = waitForInitialBalance(ctx, p.player, environment.Chain); err != nil {
			return err
		}
	}
	timer := &playTimer{handCount: c.Hands}
	if err := c.play(ctx, environment, order, timer, a, b); err != nil {
		return err
	}
	if err := verifyPayouts(ctx, environment.Chain, a, b); err != nil {
		return err
	}
	if role == nil {
		err = verifyCleanClose(c.Hands, a, b)
	} else if !role.Cheated() {
		err = fmt.Errorf("b had no opportunity for --cheat %s in %d hands: increase --hands", c.Cheat, c.Hands)
	}
	if err != nil {
		return err
	}
	return printJSONLine(selfplayResult{
		A: a.receipt, B: b.receipt, WallSeconds: timer.wall.Seconds(), CPUSeconds: timer.cpu.Seconds(),
		PeerBytes: a.player.PeerBytes() + b.player.PeerBytes(),
	})
}

// buildOrder returns player a's challenge, with a buy-in that covers losing every hand.
func (c *selfplayCommand) buildOrder() (*bot.Order, error) {
	stake, err := c.selectStake()
	if err != nil {
		return nil, err
	}
	terms, cost, err := c.Game.buildTerms(amount(stake))
	if err != nil {
		return nil, err
	}
	// Half the wallet leaves ample room for the fee reserve.
	if maxHands := wallet.StartingBalance / 2 / cost; c.Hands < 1 || chia.Mojos(c.Hands) > maxHands {
		return nil, fmt.Errorf("--hands must be at least 1, and a practice wallet covers %d at this stake: got %d", maxHands, c.Hands)
	}
	return &bot.Order{Alias: "b", BuyIn: cost * chia.Mojos(c.Hands), Terms: terms, Hands: c.Hands}, nil
}

// selectStake returns --stake, or its default. It refuses a stake that cannot be enforced under --rules.
func (c *selfplayCommand) selectStake() (chia.Mojos, error) {
	if c.Rules == sim.FreeRules {
		return chia.Mojos(*cmp.Or(c.Stake, new(amount(defaultStake)))), nil
	}
	minTerms := games.MinTerms(c.Game.game, mainnetSchedule)
	stake := chia.Mojos(*cmp.Or(c.Stake, new(amount(minTerms.Stake))))
	if stake < minTerms.Stake {
		return 0, fmt.Errorf("--stake %d would cost more to claim on chain than it brings: under mainnet rules the least for %s is %d",
			stake, minTerms.Game, minTerms.Stake)
	}
	return stake, nil
}

func (c *selfplayCommand) openEnvironment() (*practice.Environment, error) {
	// The genesis enters the channel id, on which the deals depend.
	chainOptions := sim.Options{Rules: c.Rules, Genesis: c.deriveSeed("chain", "genesis")}
	if c.InMemory {
		return practice.OpenEnvironmentInMemory(chainOptions)
	}
	// Each run has a chain of its own, on which an earlier run's profile would be lost.
	for _, name := range []string{"a", "b"} {
		if _, err := os.Stat(c.profileDir(name)); err == nil {
			return nil, fmt.Errorf("%s already exists: give --data a new directory", c.profileDir(name))
		}
	}
	return practice.OpenEnvironment(chainOptions)
}

func (c *selfplayCommand) profileDir(name string) string {
	if c.InMemory {
		return ""
	}
	return filepath.Join(c.Data, name)
}

func (c *selfplayCommand) deriveSeed(name, purpose string) (seed [32]byte) {
	if c.Seed == nil {
		cryptorand.Read(seed[:])
		return seed
	}
	return sha256.Sum256(fmt.Appendf(nil, "%d %s %s", *c.Seed, name, purpose))
}

func (c *selfplayCommand) play(ctx context.Context, environment *practice.Environment, order *bot.Order, timer *playTimer, a, b *selfplayPlayer) error {
	defer timer.finish()
	var peerTimeout time.Duration
	if c.Cheat != "" {
		peerTimeout = cheatPeerTimeout
	}
	if c.Cheat != "" || c.Rules == sim.MainnetRules { // otherwise nothing waits for a height
		farmCtx, stop := context.WithCancel(ctx)
		var farmer sync.WaitGroup
		defer farmer.Wait()
		defer stop()
		farmer.Go(func() { _ = environment.FastForwardChain(farmCtx, a.player, b.player) }) // without it, the waits only take longer
	}
	group, playCtx := errgroup.WithContext(ctx)
	for p, order := range map[*selfplayPlayer]*bot.Order{a: order, b: nil} {
		playerBot := bot.Bot{
			Strategy: c.Strategy, Seed: c.deriveSeed(p.name, "play"), Order: order, Once: true, KeepDealing: true,
			Watch:  timer.observe,
			Report: func(result bot.Result) error { p.receipt = result.Receipt; return nil },
		}
		if p == a {
			playerBot.PeerTimeout = peerTimeout
			playerBot.Watch = func(dashboard api.Dashboard) {
				timer.observe(dashboard)
				// After a false ack, a stays off chain. The cheater's own money is locked too.
				if dashboard.PossibleDataLoss && dashboard.Phase == engine.Active {
					b.goOnChain(playCtx)
				}
			}
		}
		group.Go(func() error {
			// A failed opening is an expected outcome of some cheats.
			if err := playerBot.Run(playCtx, p.player); err != nil && (c.Cheat == "" || p.receipt.End != engine.Failed) {
				return fmt.Errorf("player %s: %w", p.name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (p *selfplayPlayer) goOnChain(ctx context.Context) {
	press := api.Press{Session: api.Current[api.Dashboard](p.player).Session, Button: api.GoOnChain, Confirmed: true}
	_ = p.player.Do(ctx, press) // a repeat is stale, and any other error also ends this player's bot
}

func waitForInitialBalance(ctx context.Context, player api.Player, source chain.Source) (chia.Mojos, error) {
	walletView := api.Watch(player, api.KindWallet)
	defer walletView.Close()
	funded, err := api.Await(ctx, walletView, func(w api.Wallet) bool { return w.Balance > 0 })
	if err != nil {
		return 0, err
	}
	return fetchBalance(ctx, source, funded.PuzzleHash)
}

func fetchBalance(ctx context.Context, source chain.Source, puzzleHash chia.Hash) (chia.Mojos, error) {
	coins, err := source.CoinsByPuzzleHash(ctx, []chia.Hash{puzzleHash})
	return chain.SumUnspent(coins), err
}

// verifyPayouts checks that the receipts agree with each other and with the balances in source.
func verifyPayouts(ctx context.Context, source chain.Source, a, b *selfplayPlayer) error {
	totalBuyIn, totalPayout, unclaimed := a.receipt.BuyIn+b.receipt.BuyIn, a.receipt.Payout+b.receipt.Payout, a.receipt.Unclaimed+b.receipt.Unclaimed
	if totalBuyIn != totalPayout+unclaimed {
		return fmt.Errorf("%d mojos went into the channel, %d were left unclaimed, and %d came out", totalBuyIn, unclaimed, totalPayout)
	}
	for _, p := range []*selfplayPlayer{a, b} {
		r := p.receipt
		actual, err := fetchBalance(ctx, source, r.PayoutPuzzleHash)
		switch expected := p.initialBalance - r.BuyIn + r.Payout - r.Fees; {
		case err != nil:
			return err
		case actual != expected:
			return fmt.Errorf("the chain holds %d mojos for player %s, who is due %d", actual, p.name, expected)
		}
	}
	return nil
}

// verifyCleanClose returns an error unless every player closed cleanly after handCount hands.
func verifyCleanClose(handCount int, players ...*selfplayPlayer) error {
	for _, p := range players {
		if r := p.receipt; r.End != engine.ResolvedClean || r.Hands != handCount {
			return fmt.Errorf("player %s ended %s after %d of %d hands. %s", p.name, r.End, r.Hands, handCount, r.Cause)
		}
	}
	return nil
}
