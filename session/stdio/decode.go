package stdio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

// revealRecoveryKey calls [api.Player.RevealRecoveryKey]. Only the answer to its own line has the key.
type revealRecoveryKey struct {
	api.UnlockWallet
}

// actions names each action as a line's "do" does.
var actions = map[string]api.Action{
	"connect_wallet":       api.ConnectWallet{},
	"disconnect_wallet":    api.DisconnectWallet{},
	"create_wallet":        api.CreateWallet{},
	"confirm_recovery_key": api.ConfirmRecoveryKey{},
	"restore_wallet":       api.RestoreWallet{},
	"unlock_wallet":        api.UnlockWallet{},
	"change_passphrase":    api.ChangePassphrase{},
	"reveal_recovery_key":  revealRecoveryKey{},
	"refresh_balance":      api.RefreshBalance{},
	"quote_withdrawal":     api.QuoteWithdrawal{},
	"confirm_withdrawal":   api.ConfirmWithdrawal{},
	"discard_quote":        api.DiscardWithdrawalQuote{},
	"connect_hub":          api.ConnectHub{},
	"disconnect_hub":       api.DisconnectHub{},
	"forget_hub":           api.ForgetHub{},
	"set_alias":            api.SetAlias{},
	"set_blocked":          api.SetBlocked{},
	"send_challenge":       api.SendChallenge{},
	"answer_challenge":     api.AnswerChallenge{},
	"cancel_challenge":     api.CancelChallenge{},
	"press":                api.Press{},
	"keep_dealing":         api.KeepDealing{},
	"propose":              api.Propose{},
	"play_again":           api.PlayAgain{},
	"withdraw":             api.Withdraw{},
	"play":                 api.Play{},
	"answer":               api.Answer{},
	"dismiss":              api.Dismiss{},
	"set_settings":         api.SetSettings{},
	"set_ui":               api.SetUI{},
	"rescan":               api.Rescan{},
	"close_table":          api.CloseTable{},
	"rematch":              api.Rematch{},
	"cancel_rematch":       api.CancelRematch{},
	"start_over":           api.StartOver{},
}

// decodeAction reads one line. A misspelt field is refused, since its default could be another amount.
func decodeAction(text []byte) (_ api.Action, ref json.RawMessage, _ error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return nil, nil, &api.ActionError{Cause: "a line must be one JSON object: " + err.Error()}
	}
	var name string
	_ = json.Unmarshal(fields["do"], &name) // anything but text names no action
	ref = fields["ref"]
	blank, known := actions[strings.ToLower(strings.TrimSpace(name))]
	if !known {
		names := strings.Join(slices.Sorted(maps.Keys(actions)), ", ")
		return nil, ref, &api.ActionError{Field: "do", Cause: fmt.Sprintf("%.40q is not an action: choose from %s", name, names)}
	}
	delete(fields, "do")
	delete(fields, "ref")
	rest, _ := json.Marshal(fields) // it has just been read as JSON
	decoder := json.NewDecoder(bytes.NewReader(rest))
	decoder.DisallowUnknownFields()
	action := reflect.New(reflect.TypeOf(blank))
	if err := decoder.Decode(action.Interface()); err != nil {
		return nil, ref, toRefusal(err)
	}
	return action.Elem().Interface().(api.Action), ref, nil
}

func toRefusal(err error) *api.ActionError {
	switch mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); {
	case !ok:
		return &api.ActionError{Cause: fmt.Sprintf("%.200s", strings.TrimPrefix(err.Error(), "json: "))}
	case mismatch.Type == reflect.TypeFor[chia.Mojos]():
		return &api.ActionError{Field: mismatch.Field, Cause: `an amount must be a decimal string of mojos, such as "1000"`}
	default:
		return &api.ActionError{Field: mismatch.Field, Cause: fmt.Sprintf("%s cannot be %.60s", mismatch.Field, mismatch.Value)}
	}
}
