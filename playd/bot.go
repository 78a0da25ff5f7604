package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"hotpotato/engine/chia"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
)

// playerFlags select the profile, hub, alias and wallet.
type playerFlags struct {
	profileFlag
	Hub    string   `placeholder:"URL" help:"The hub to join. The profile remembers it."`
	Alias  string   `placeholder:"NAME" help:"The name that others see (default: Bot). The profile remembers it."`
	Towers []string `name:"tower" placeholder:"URL" help:"A watchtower to use in place of the hub's. Repeat it for several."`
	walletFlags
	PeerTimeout time.Duration `name:"patience" default:"5m" help:"How long a silent peer gets before the bot goes on chain; 0 is for ever."`
}

// Validate implements kong.Validatable.
func (c playerFlags) Validate() error {
	if c.PeerTimeout < 0 {
		return fmt.Errorf("--patience cannot be negative, got %v", c.PeerTimeout)
	}
	return c.walletFlags.Validate()
}

type botCommand struct {
	playerFlags
	strategyFlag
	cheatFlag
	policyFlags
	tablesFlag
	Once bool `help:"Exit after one session."`

	Challenge string   `group:"Challenge" and:"order" placeholder:"ALIAS" help:"Find this player, play, cash out and exit."`
	BuyIn     amount   `group:"Challenge" and:"order" placeholder:"N" help:"What each player brings."`
	Game      gameFlag `group:"Challenge" and:"order" placeholder:"G" help:"One of: ${games}."`
	Stake     amount   `group:"Challenge" and:"order" placeholder:"N" help:"The stake of each hand."`
	Hands     int      `group:"Challenge" and:"order" placeholder:"N" help:"How many hands to play."`
}

func (c *botCommand) Run(ctx context.Context) error {
	playerBot, err := c.buildBot()
	if err != nil {
		return err
	}
	dir, err := c.resolveDir()
	if err != nil {
		return err
	}
	maxTables, err := c.resolveMaxTables()
	if err != nil {
		return err
	}
	if maxTables > 1 && (c.Once || c.Challenge != "" || c.Cheat != "") {
		return fmt.Errorf("--tables %d is for a waiting bot: --once, --challenge and --cheat each play one session", maxTables)
	}
	options := session.Options{Dir: dir, MaxTables: maxTables, Towers: c.Towers}
	if role, err := c.buildCheatRole(playerBot.Order); err != nil {
		return err
	} else if role != nil {
		options.Cheat, playerBot.Once = role, true
	}
	return withPlayer(ctx, options, func(player api.Player) error {
		if _, err := unlockWallet(ctx, player); err != nil { // any session needs the recovery key
			return err
		}
		if err := c.connect(ctx, player); err != nil {
			return err
		}
		err := playerBot.Run(ctx, player)
		if errors.Is(err, context.Canceled) && playerBot.Order != nil {
			return errors.New("stopped before the session was done")
		}
		return ignoreCanceled(err)
	})
}

func (c *botCommand) buildBot() (bot.Bot, error) {
	playerBot := newBot(c.Strategy)
	policy, err := c.buildPolicy()
	playerBot.Once, playerBot.KeepDealing, playerBot.PeerTimeout, playerBot.Policy = c.Once, true, c.PeerTimeout, policy
	if err != nil || c.Game.game == nil {
		return playerBot, err
	}
	terms, cost, err := c.Game.buildTerms(c.Stake)
	switch {
	case err != nil:
		return playerBot, err
	case c.Challenge == "":
		return playerBot, errors.New("--challenge needs an alias")
	case c.limitsHands():
		return playerBot, errors.New("--games, --min-stake and --max-stake are for a waiting bot: --challenge plays only its own --game and --stake")
	case c.Hands < 1:
		return playerBot, fmt.Errorf("--hands must be at least 1, got %d", c.Hands)
	case chia.Mojos(c.BuyIn) < cost:
		return playerBot, fmt.Errorf("--buy-in %d does not cover one hand, which takes %d", c.BuyIn, cost)
	}
	playerBot.Order = &bot.Order{Alias: c.Challenge, BuyIn: chia.Mojos(c.BuyIn), Terms: terms, Hands: c.Hands}
	return playerBot, nil
}

func (c playerFlags) connect(ctx context.Context, player api.Player) error {
	saved := api.Current[api.Hub](player)
	hub := api.ConnectHub{Address: cmp.Or(c.Hub, saved.Address), Alias: cmp.Or(c.Alias, saved.Me.Alias, "Bot")}
	if hub.Address == "" {
		return errors.New("name a hub with --hub")
	}
	if err := doWhenWritable(ctx, player, hub); err != nil {
		return err
	}
	return c.connectWallet(ctx, player)
}
