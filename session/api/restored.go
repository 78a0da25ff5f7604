package api

import "hotpotato/engine/chia"

// TopicCloseOffer is the choice whether to accept a CloseOffer.
const TopicCloseOffer Topic = "close_offer"

// A CloseOffer is the opponent's offer to close a session that was restored from a channel backup.
type CloseOffer struct {
	// ChoiceID is what Answer names.
	ChoiceID string `json:"choice"`
	// OfferedBalance is what the close pays us. BackupBalance is ours in the latest backup that has come
	// back, which may lack the last hands.
	OfferedBalance chia.Mojos `json:"offered,string"`
	BackupBalance  chia.Mojos `json:"backup,string"`
	// AwaitsTower says that a watchtower, which may have a later backup, has yet to answer.
	AwaitsTower bool `json:"awaits_tower,omitempty"`
}
