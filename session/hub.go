package session

import (
	"sync/atomic"

	"hotpotato/engine/chia"
	"hotpotato/hubclient"
	"hotpotato/session/api"
)

// A hubConnection is the player's connection to the chosen hub, if any.
type hubConnection struct {
	dial          func(hubclient.Config) Hub
	views         *views
	sentByteCount atomic.Uint64
	hubState
}

// hubState lasts as long as one client.
type hubState struct {
	client Hub // nil while no hub is chosen
	events <-chan hubclient.Event

	link     api.ConnectionState
	problem  string
	playerID string

	announcedBusy    bool
	announcedNetwork chia.Network
}

func (h *hubConnection) connect(config hubclient.Config) {
	h.client, h.link, h.announcedBusy = h.dial(config), api.Connecting, config.Busy
	h.events = h.client.Events()
	h.views.logf("connecting to the hub at %s", config.Address)
}

func (h *hubConnection) disconnect() {
	if h.client != nil {
		h.client.Close()
	}
	h.hubState = hubState{link: api.Disconnected}
	h.views.invalidate()
}

// handleEvent follows the state of the connection.
func (h *hubConnection) handleEvent(event hubclient.Event) {
	switch e := event.(type) {
	case hubclient.Liveness:
		h.link = api.ConnectionState(e)
		h.views.logf("hub: %s", e)
	case hubclient.Registered:
		h.playerID, h.problem = e.ID, ""
	case hubclient.Joined:
		h.problem = ""
	case hubclient.Failure:
		if !e.Rejected {
			h.problem = e.Err.Error()
		}
		h.views.logf("hub: %v", e.Err)
	case nil: // the client has closed itself
		h.events, h.link = nil, api.Disconnected
	}
	h.views.invalidate()
}

// send may lose its payloads, as the hub may. Whatever matters is repeated until it is answered.
func (h *hubConnection) send(peerID string, payloads ...[]byte) {
	if len(payloads) == 0 || h.client == nil || h.client.Send(peerID, payloads...) != nil {
		return
	}
	for _, payload := range payloads {
		h.sentByteCount.Add(uint64(len(payload)))
	}
}
