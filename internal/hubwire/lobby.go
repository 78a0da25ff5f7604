package hubwire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// Requests on the lobby socket.
const (
	GetAlias         Type = "get_alias"
	SetAlias         Type = "set_alias"
	ChangeAlias      Type = "change_alias"
	ChangeNetwork    Type = "change_network" // other hubs ignore it
	Join             Type = "join"
	Leave            Type = "leave"
	Challenge        Type = "challenge"
	AcceptChallenge  Type = "challenge_accept"
	DeclineChallenge Type = "challenge_decline"
	CancelChallenges Type = "challenge_cancel"
)

// What a hub sends on the lobby socket.
const (
	AliasResult       Type = "alias_result"
	Joined            Type = "joined"
	PlayerList        Type = "hub_update"
	PlayerChanges     Type = "hub_changes" // only after a Join that asks for ChangesOnly
	ChallengeReceived Type = "challenge_received"
	ChallengeResolved Type = "challenge_resolved"
)

// Status says whether a player can be challenged.
type Status string

// Only a Waiting player sends or receives challenges.
const (
	Waiting Status = "waiting"
	Busy    Status = "busy"
	Playing Status = "playing"
)

// Player is one row of the lobby. Protocol and Network are empty for a client
// or a hub that does not name them.
type Player struct {
	ID            string `json:"id"`
	Alias         string `json:"alias"`
	Status        Status `json:"status"`
	OpponentAlias string `json:"opponent_alias,omitempty"`
	Protocol      string `json:"protocol,omitempty"`
	Network       string `json:"network,omitempty"`
}

// LobbyRequest is any message from a client on the lobby socket.
type LobbyRequest struct {
	Type        Type   `json:"type"`
	Token       string `json:"session_id,omitempty"`
	Alias       string `json:"alias,omitempty"`
	NewAlias    string `json:"newAlias,omitempty"`
	Protocol    string `json:"protocol,omitempty"`
	Network     string `json:"network,omitempty"`
	ChangesOnly bool   `json:"changes_only,omitempty"`
	TargetID    string `json:"target_id,omitempty"`
	ChallengeID string `json:"challenge_id,omitempty"`
	TermsText
}

// LobbyMessage is any message from a hub on the lobby socket.
type LobbyMessage struct {
	Type        Type     `json:"type"`
	ID          string   `json:"id,omitempty"`
	Alias       string   `json:"alias,omitempty"`
	Players     []Player `json:"players,omitzero"` // all of them, or the new and changed ones
	Removed     []string `json:"removed,omitempty"`
	ChallengeID string   `json:"challenge_id,omitempty"`
	FromID      string   `json:"from_id,omitempty"`
	FromAlias   string   `json:"from_alias,omitempty"`
	Accepted    bool     `json:"accepted,omitempty"`
	Error       string   `json:"error,omitempty"`
	TermsText
}

const commasPerPlayer = 10

// Encode returns the request's frame.
func (r LobbyRequest) Encode() []byte { return must(json.Marshal(r)) }

// Encode returns the message's frame.
func (m LobbyMessage) Encode() []byte {
	var value any = m
	// Browser clients expect these two to spell out null and false.
	switch m.Type {
	case AliasResult:
		value = map[string]any{"type": m.Type, "alias": nullIfEmpty(m.Alias)}
	case ChallengeResolved:
		value = map[string]any{"type": m.Type, "challenge_id": nullIfEmpty(m.ChallengeID), "accepted": m.Accepted}
	}
	return must(json.Marshal(value))
}

// DecodeLobbyRequest parses frame. If only a field has the wrong type, the
// result still has its Type, so that the error reply can match the request.
func DecodeLobbyRequest(frame []byte) (r LobbyRequest, err error) {
	err = decodeJSON(frame, &r)
	return r, err
}

// DecodeLobbyMessage parses a frame, with errors as for DecodeLobbyRequest.
func DecodeLobbyMessage(frame []byte) (m LobbyMessage, err error) {
	// Two bytes of JSON can become a whole Player, so count before decoding.
	if bytes.Count(frame, []byte(",")) > MaxPlayers*commasPerPlayer {
		return m, fmt.Errorf("the message lists more than %d players", MaxPlayers)
	}
	err = decodeJSON(frame, &m)
	return m, err
}

func decodeJSON(frame []byte, into any) error {
	err := json.Unmarshal(frame, into)
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && typeErr.Field != "" {
		return newWrongTypeError(typeErr.Field)
	}
	if err != nil {
		return errors.New("the message is not a JSON object")
	}
	return nil
}

func newWrongTypeError(field string) error { return fmt.Errorf("field %s has the wrong type", field) }

func nullIfEmpty(s string) any {
	if s == "" {
		return nil
	}
	return s
}

// must is for encoding this package's own types, which cannot fail.
func must(frame []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return frame
}
