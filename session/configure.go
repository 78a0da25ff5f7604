package session

import (
	"slices"

	"hotpotato/hubclient"
	"hotpotato/internal/hubwire"
	"hotpotato/session/accounts"
	"hotpotato/session/api"
)

const maxSavedHubs = 20

// A configurator applies the actions that change the profile's hub, wallet, alias and settings.
type configurator struct{ *lobby }

func (c configurator) chooseHub(action api.ConnectHub) error {
	address, err := hubclient.ParseAddress(action.Address)
	if err != nil {
		return api.RefuseField("address", "%v", err)
	}
	if action.Alias != "" {
		if err := c.setAlias(action.Alias); err != nil {
			return err
		}
	}
	origin := address.Origin()
	if origin == c.profile.Hub {
		return nil
	}
	c.matchmaker.CancelAll()
	c.forgetHub(origin)
	record := c.profile.edit()
	record.Hub, record.Hubs = origin, append([]string{origin}, record.Hubs[:min(len(record.Hubs), maxSavedHubs-1)]...)
	c.setWallet(api.WalletChoice(accounts.Choice(record.Wallet).WithHub(origin)))
	c.connectHub()
	c.selectTowers()
	return nil
}

func (c configurator) forgetHub(text string) {
	if address, err := hubclient.ParseAddress(text); err == nil {
		c.profile.edit().Hubs = slices.DeleteFunc(slices.Clone(c.profile.Hubs), func(saved string) bool { return saved == address.Origin() })
	}
}

func (c configurator) leaveHub(confirmed bool) {
	if !confirmed && c.sessions.countOccupiedTables() > 0 {
		c.inbox.askQuestion(api.TopicDisconnect, "")
		return
	}
	c.matchmaker.CancelAll()
	c.profile.edit().Hub = ""
	c.connectHub()
	c.selectTowers()
}

func (c configurator) selectTowers() {
	for _, d := range c.sessions.drivers {
		d.selectTowers()
	}
}

func (c configurator) setAlias(text string) error {
	alias := hubwire.CleanAlias(text)
	if alias == "" {
		return api.RefuseField("alias", "an alias needs at least one visible character")
	}
	c.profile.edit().Alias = alias
	if c.hub.client != nil {
		c.hub.client.SetAlias(alias)
	}
	return nil
}

func (c configurator) chooseWallet(action api.ConnectWallet) error {
	choice, err := c.wallet.ParseChoice(action, accounts.Choice(c.profile.Wallet), c.profile.Hub)
	if err == nil {
		c.setWallet(api.WalletChoice(choice))
	}
	return err
}

func isSameWallet(a, b api.WalletChoice) bool { return accounts.Choice(a).Equal(accounts.Choice(b)) }

func (c configurator) setWallet(choice api.WalletChoice) {
	if isSameWallet(choice, c.profile.Wallet) {
		return
	}
	c.matchmaker.CancelAll() // the player consented with the old wallet's kind of money
	record := c.profile.edit()
	record.Wallet, record.WalletMemory = choice, nil
	c.wallet.Connect(accounts.Choice(choice), nil)
}

func (c configurator) setSettings(settings api.Settings) error {
	if err := checkSettings(settings, c.newPresenter()); err != nil {
		return err
	}
	settings.Blocked = slices.Clone(settings.Blocked)
	var err error
	if settings.Towers, err = parseTowerURLs(settings.Towers); err != nil {
		return err
	}
	c.profile.edit().Settings = settings
	c.selectTowers()
	for _, d := range c.sessions.drivers {
		d.edit().SetLossLimit(settings.LossLimit)
	}
	c.publishAllPlayers()
	c.matchmaker.DeclineUnwelcome()
	return nil
}

func (c configurator) startOver() {
	c.matchmaker.CancelAll()
	for _, d := range c.sessions.drivers {
		c.sessions.clearTable(d)
	}
	record := c.profile.edit()
	record.Notices, record.Question = nil, nil
	c.profile.clearUIObjects()
}
