package hub

import (
	"slices"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// formatKeySuffix returns the start of person's fingerprint after a separator, or "" if they have none.
func formatKeySuffix(person api.Person) string {
	if person.Fingerprint == "" {
		return ""
	}
	return " · key " + shortenFingerprint(person.Fingerprint)
}

func shortenFingerprint(fingerprint string) string {
	const length = 8
	return fingerprint[:min(length, len(fingerprint))] + "…"
}

// newIdentityLabel says what is known of peer before a session. It is hidden for an ordinary stranger.
func newIdentityLabel(peer api.Person, relation api.Relation) fyne.CanvasObject {
	style, text := theme.Caption, ""
	switch {
	case relation == api.RelationNamesake:
		style, text = style.WithColor(theme.Loss), "A stranger: you know another player as "+peer.Alias+", and this one has not proved that key."
	case peer.Fingerprint != "":
		text = "Nothing is paid unless they prove the key " + shortenFingerprint(peer.Fingerprint)
	}
	label := widgets.NewParagraph(style, text)
	widgets.SetVisible(label, text != "")
	return label
}

// findOpponent returns the player in the lobby who is most likely to be opponent: by key, else by hub id,
// else by alias. Only a key can confirm the last, so it is not tried for an opponent with none.
func findOpponent(c *binding.Client, opponent api.Person) (api.LobbyPlayer, bool) {
	if opponent.Fingerprint == "" {
		return api.Find[api.LobbyPlayer](c.Objects, opponent.ID)
	}
	players := api.All[api.LobbyPlayer](c.Objects)
	for _, matches := range []func(api.LobbyPlayer) bool{
		func(player api.LobbyPlayer) bool { return player.Fingerprint == opponent.Fingerprint },
		func(player api.LobbyPlayer) bool { return player.Fingerprint == "" && player.ID == opponent.ID },
		func(player api.LobbyPlayer) bool { return player.Fingerprint == "" && player.Alias == opponent.Alias },
	} {
		if index := slices.IndexFunc(players, matches); index >= 0 {
			return players[index], true
		}
	}
	return api.LobbyPlayer{}, false
}
