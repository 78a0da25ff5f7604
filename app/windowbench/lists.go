package main

import (
	"fmt"

	"fyne.io/fyne/v2"

	"hotpotato/app/apptest"
	"hotpotato/app/binding"
	"hotpotato/games"
	"hotpotato/hubclient"
	"hotpotato/internal/hubwire"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
	"hotpotato/session/store"
	"hotpotato/session/store/storetest"
)

const roundCount = 5

func (w *window) openTab(number fyne.KeyName) { apptest.ShortcutOn(w.Canvas(), number) }

func (w *window) typeSearch(text string) {
	fields := findVisible[interface{ SetText(string) }](w)
	fields[len(fields)-1].SetText(text)
}

func (w *window) scroll(rows int) {
	lists := findVisible[interface{ ScrollTo(int) }](w)
	lists[len(lists)-1].ScrollTo(rows)
}

// benchmarkHistory repeats the hands that were played in practice.
func benchmarkHistory(w *window, dir string) *window {
	history := must(store.OpenHistory(dir + "/../practice/practice"))
	var played []games.PlayerGame
	for _, record := range must(history.Games(ctx, store.Query{})) {
		played = append(played, games.PlayerGame{Hand: record.Hand, Result: &record.Result})
	}
	check(history.Close())
	check(storetest.CreateProfile(dir, 100_000, played))

	w, _ = w.replace(dir, nil)
	w.waitForText("Start practice")
	w.measure("History/open", func() { w.openTab("4") }, "California Poker for")
	w.waitForText("over 100000 games")
	for i := range roundCount {
		w.measure("History/scroll", func() { w.scroll(150 * (i + 1)) }, "California Poker for")
		w.measure("History/filter", func() { w.typeSearch(fmt.Sprint("nobody", i)) }, "No hand matches")
		w.runOnMain(func() { w.typeSearch("") })
		w.waitForText("over 100000 games")
	}
	return w
}

// largeLobbyHub is a hub that only lists 5,000 players.
type largeLobbyHub struct {
	session.Hub
	events chan hubclient.Event
}

func (c largeLobbyHub) Events() <-chan hubclient.Event { return c.events }

func dialLargeLobby(config hubclient.Config) session.Hub {
	c := largeLobbyHub{Hub: memhub.New().Dial(config), events: make(chan hubclient.Event, 8)}
	var lobby hubclient.LobbyChanged
	for i := range 5000 {
		lobby.Added = append(lobby.Added, hubclient.Player{ID: fmt.Sprintf("%016x", i), Alias: fmt.Sprint("Player ", i), Status: hubwire.Waiting})
	}
	for _, event := range []hubclient.Event{hubclient.Connected, hubclient.Registered{ID: "me"}, hubclient.Joined{ID: "me", Alias: "Me"}, lobby} {
		c.events <- event
	}
	return c
}

func benchmarkLobby(w *window, dir string) *window {
	w, _ = w.replace(dir, func() (api.Player, error) { return session.Open(session.Options{Dir: dir, DialHub: dialLargeLobby}) })
	w.waitForText("Start practice")
	check(w.Player().Do(ctx, api.ConnectHub{Address: memhub.Address, Alias: "Me"}))
	seen := api.Watch(w.Player(), api.KindPlayer)
	check(seen.Wait(ctx, func() bool { return len(api.All[api.LobbyPlayer](seen)) == 5000 }))
	for i := range roundCount {
		w.runOnMain(func() { w.openTab("5") })
		w.waitForText(string(binding.LogTab))
		w.measure("Lobby/open", func() { w.openTab("2") }, "5000 other players")
		w.measure("Lobby/scroll", func() { w.scroll(900 * (i + 1)) }, fmt.Sprint("Player ", 900*(i+1)))
		w.measure("Lobby/filter", func() { w.typeSearch(fmt.Sprint("nobody", i)) }, "Nobody here matches")
		w.runOnMain(func() { w.typeSearch("") })
	}
	return w
}
