package main

import (
	"os"
	"regexp"
	"strconv"
	"time"

	"fyne.io/fyne/v2"

	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/internal/cputime"
	"hotpotato/session/api"
)

func residentMB() float64 {
	status := must(os.ReadFile("/proc/self/status"))
	return must(strconv.ParseFloat(string(regexp.MustCompile(`VmRSS:\s+(\d+)`).FindSubmatch(status)[1]), 64)) / 1000
}

// benchmarkPractice starts Practice as a new player would, sits idle, plays on, and resumes.
func benchmarkPractice(w *window) *window {
	w.waitForText("Pick an opponent", fyne.KeyReturn)
	w.waitForText("Your turn", "1")
	report("FirstCard", time.Since(started), "ns/op")

	const rest, idle = 2 * time.Second, 20 * time.Second
	time.Sleep(rest)
	before := cputime.Used()
	time.Sleep(idle)
	report("Idle", 100*float64(cputime.Used()-before)/float64(idle), "percent")
	report("Memory", residentMB(), "first-MB")

	playHands(w, 1000)
	report("Memory", residentMB(), "last-MB")

	w, began := w.replace(w.dir, nil)
	w.waitForText("Welcome back")
	report("Resume", time.Since(began), "ns/op")
	return w
}

// playHands waits for every tenth hand to be painted, and stops in the middle of one more.
func playHands(w *window, hands int) {
	player := w.Player()
	settings := api.Current[api.Settings](player)
	settings.Motion = "off"
	check(player.Do(ctx, api.SetSettings{Settings: settings}))
	seen := api.Watch(player, api.KindTable, api.KindBetweenHands)
	defer seen.Close()
	for number := 1; ; number++ {
		table := must(api.Await(ctx, seen, func(t api.Table) bool { return t.Number == number && t.ActionRequired }))
		if number%10 == 1 {
			w.waitForText("Your turn")
		}
		if number > hands {
			return
		}
		game := must(catalog.Standard().Find(table.Game))
		check(player.Do(ctx, api.Play{State: table.State, Action: game.ChooseBotAction(games.Fixed, table.Table, nil)}))
		if number%10 == 1 {
			w.waitForText("Play again")
		}
		between := must(api.Await(ctx, seen, func(b api.BetweenHands) bool { return b.RepeatTerms != nil && b.LocalProposal == nil }))
		check(player.Do(ctx, api.Propose{State: between.State, Terms: api.HandTerms{Game: table.Game, Stake: 1000}}))
	}
}
