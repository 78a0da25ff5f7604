//go:build conformance && linux

package hub

import (
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"hotpotato/chain/chaintest"
	"hotpotato/chain/rpc"
	"hotpotato/internal/bencodex"
	"hotpotato/internal/hubwire"
)

var abusePatterns = []func(*rawClient){stallReaders, sendUnfinishedFrames, sendOversizedFrames, sendWrongTypes, churnConnections, floodChallenges, pushCostlyBundles}

func stallReaders(c *rawClient) {
	sender, _ := c.identify(rand.Text())
	for range 4 {
		_, stuck := c.join()
		for range 200 {
			c.send(sender, hubwire.AddressedHeader(stuck), make([]byte, 64<<10))
		}
	}
	c.sleep(5 * time.Second)
}

func sendUnfinishedFrames(c *rawClient) {
	for _, sent := range slices.Concat(slices.Repeat([]int{100_000}, 50), []int{2 << 20, 9 << 20}) {
		game, _ := c.identify(rand.Text())
		c.sendPartialFrame(game, hubwire.MaxPayloadBytes, sent)
	}
	c.sleep(5 * time.Second)
}

func sendOversizedFrames(c *rawClient) {
	game, _ := c.identify(rand.Text())
	c.sendPartialFrame(game, 90<<20, 1000)
	c.sendPartialFrame(c.open(hubwire.LobbyPath), 90<<20, 1000)
	c.receive(game)
}

func sendWrongTypes(c *rawClient) {
	lobby, _ := c.join()
	game, _ := c.identify(rand.Text())
	for _, field := range []string{
		"type", "session_id", "alias", "newAlias", "busy", "protocol", "network", "changes_only", "target_id",
		"challenge_id", "challenger_amount", "target_amount", "channel_timeout", "unroll_timeout",
	} {
		for _, wrong := range []string{`7`, `null`, `[]`, `{}`, `true`, `"\u0000"`} {
			c.send(lobby, fmt.Appendf(nil, `{"type":"challenge",%q:%s}`, field, wrong))
		}
		for _, wrong := range []any{nil, true, "text", []byte("bytes"), bencodex.Dict{}} {
			message := bencodex.Dict{"type": string(hubwire.SetBusy)}
			message[field] = wrong
			frame, _ := bencodex.Encode(message)
			c.send(game, frame)
		}
	}
	c.sleep(time.Second)
}

func churnConnections(c *rawClient) { c.join() }

func floodChallenges(c *rawClient) {
	lobby, _ := c.join()
	_, target := c.join()
	terms := hubwire.TermsText{ChallengerAmount: "1", TargetAmount: "1"}
	for range 2000 {
		c.send(lobby, hubwire.LobbyRequest{Type: hubwire.Challenge, TargetID: target, TermsText: terms}.Encode())
		c.send(lobby, hubwire.LobbyRequest{Type: hubwire.CancelChallenges}.Encode())
	}
	c.sleep(5 * time.Second)
}

func pushCostlyBundles(c *rawClient) {
	for range 50 {
		c.postRPC(string(rpc.PushTx), rpc.PushRequest{Bundle: new(chaintest.UnboundedCostBundle())})
	}
	c.sleep(5 * time.Second)
}
