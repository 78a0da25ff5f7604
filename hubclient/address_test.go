package hubclient

import (
	"testing"

	"github.com/stretchr/testify/require"
)

var spellings = map[string][]string{
	"https://hub.example": {
		"hub.example", " HUB.Example\n", "https://hub.example/", "wss://hub.example", "hub.example:443",
		"hub.example.", "wss://hub.example/ws/game", "https://hub.example/?session=x",
	},
	"http://hub.example":       {"http://hub.example", "WS://hub.example:80/"},
	"https://hub.example:8443": {"hub.example:8443"},
	"http://127.0.0.1:5801":    {"127.0.0.1:5801", "http://127.0.0.1:5801/rpc"},
	"http://localhost:5801":    {"LocalHost:5801"},
	"http://[::1]:5801":        {"[0:0::1]:5801"},
	"https://127.0.0.1":        {"https://127.0.0.1"},
}

func TestSpellingsOfOneHubAgree(t *testing.T) {
	for origin, inputs := range spellings {
		for _, text := range inputs {
			address, err := ParseAddress(text)
			require.NoError(t, err, text)
			require.Equal(t, origin, address.Origin(), text)
		}
	}
	address, err := ParseAddress("hub.example")
	require.NoError(t, err)
	require.Equal(t,
		[]string{"wss://hub.example/ws/hub", "wss://hub.example/ws/game", "https://hub.example/rpc"},
		[]string{address.LobbyURL(), address.GameURL(), address.RPCURL()})
}

func TestBadAddressesNameTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		" ": "empty", "ftp://hub.example": "not ftp://", "hub.example/lobby": "no path", "me@hub.example": "user name",
		"hub.example:0": "port", "hub.example:70000": "port", ":5801": "needs a host", "my hub": "not valid",
	} {
		_, err := ParseAddress(text)
		require.ErrorContains(t, err, cause, text)
	}
}

func FuzzParseAddress(f *testing.F) {
	for _, inputs := range spellings {
		for _, text := range inputs {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := ParseAddress(text); err == nil {
			again, err := ParseAddress(address.Origin())
			require.NoError(t, err)
			require.Equal(t, address, again)
		}
	})
}
