package hub

import (
	"crypto/rand"

	"hotpotato/hubd/hub/lobby"
	"hotpotato/internal/hubwire"
)

func (c *client) handleLobbyMessage(frame []byte) {
	r, err := hubwire.DecodeLobbyRequest(frame)
	if err == nil {
		err = c.submitLobbyRequest(r)
	}
	if err != nil {
		c.sendError(r.Type, err)
	}
}

// submitLobbyRequest ignores unknown request types, which a newer client may
// send.
func (c *client) submitLobbyRequest(r hubwire.LobbyRequest) (err error) {
	command := lobby.Command{Op: lobby.ClientRequest, Player: c.playerID, Request: r}
	command.Request.Token = ""
	switch r.Type {
	case hubwire.Join, hubwire.GetAlias, hubwire.SetAlias:
		if command.Player, err = c.publicID(r.Token); err != nil {
			return err
		}
	case hubwire.Challenge:
		command.Request.ChallengeID = rand.Text()
	case hubwire.ChangeAlias, hubwire.AcceptChallenge:
	case hubwire.Leave, hubwire.ChangeNetwork, hubwire.DeclineChallenge, hubwire.CancelChallenges:
		if c.playerID == "" {
			return nil // a socket that has not joined has no state to change
		}
	default:
		return nil
	}
	if r.Type == hubwire.Join {
		c.changesOnly.Store(r.ChangesOnly)
		c.bindPlayer(command)
	} else {
		c.submit(command)
	}
	return nil
}

func (c *client) handleGameMessage(frame []byte) {
	m, err := hubwire.DecodeGameMessage(frame)
	switch m.Type {
	case hubwire.Identify, hubwire.SetBusy:
		err = c.submitStatus(m)
	case hubwire.Close:
		c.conn.Send(hubwire.GameMessage{Type: hubwire.Closed}.Encode())
	}
	if err != nil {
		c.sendError(m.Type, err)
	}
}

func (c *client) submitStatus(m hubwire.GameMessage) (err error) {
	if c.playerID != "" {
		// A status report reaches every node, so it is weighted like a lobby
		// message.
		config := &c.server.config
		c.meter.messages += clampToInt(min(config.GameMessages/config.LobbyMessages, maxReportWeight))
	}
	command := lobby.Command{Op: lobby.ReportStatus, Player: c.playerID, Alias: hubwire.CleanAlias(m.Alias), Busy: m.Busy}
	if m.Type == hubwire.SetBusy {
		if c.playerID == "" {
			return lobby.ErrNotIdentified
		}
		c.submit(command)
		return nil
	}
	command.Op = lobby.Identify
	if command.Player, err = c.publicID(m.Token); err == nil {
		c.bindPlayer(command)
	}
	return err
}

// maxReportWeight keeps the sum of a burst's weights far from overflowing.
const maxReportWeight = 1 << 20
