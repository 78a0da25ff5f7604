package session

import (
	"slices"

	"hotpotato/session/api"
	"hotpotato/session/notices"
	"hotpotato/session/present"
)

// maxNotices bounds the notices of each session, and those of none.
const maxNotices = 20

// ongoingFaultTopics are raised once, and retracted when the fault ends.
var ongoingFaultTopics = []api.Topic{api.TopicUnguarded, api.TopicCoinMissing, api.TopicReserveLow}

// Of these topics only a session's latest notice matters, and a peer could otherwise crowd out the rest.
var supersedingTopics = append([]api.Topic{api.TopicChannel, api.TopicAbsence, api.TopicHandDeclined}, ongoingFaultTopics...)

// A question is a confirmation that the player has yet to give. A new one replaces it.
type question struct {
	ID    string    `cbor:"1,keyasint"`
	Topic api.Topic `cbor:"2,keyasint"`
	// SessionID is of no account for api.TopicDisconnect.
	SessionID string `cbor:"3,keyasint,omitempty"`
}

// An inbox keeps the profile's notices and its question.
type inbox struct {
	profile *profile
	views   *views
}

func (i *inbox) add(notice notices.Notice) {
	presenter := present.Presenter{Unit: i.profile.Settings.Unit}
	notice = presenter.PrepareNotice(notice)
	built := presenter.BuildNotice(notice)
	i.views.logf("%s: %s", built.Title, built.Text)
	if slices.Contains(supersedingTopics, notice.Topic) {
		i.retract(notice.SessionID, notice.Topic)
	}
	notice.ID = i.profile.allocateID()
	var ids []string
	for _, other := range i.profile.Notices {
		if other.SessionID == notice.SessionID {
			ids = append(ids, other.ID)
		}
	}
	if len(ids) >= maxNotices {
		i.removeIf(func(other notices.Notice) bool { return other.ID == ids[0] })
	}
	record := i.profile.edit()
	record.Notices = append(record.Notices, notice)
}

// retract removes the notices on topic that name this session, or none.
func (i *inbox) retract(sessionID string, topic api.Topic) {
	i.removeIf(func(n notices.Notice) bool {
		return n.Topic == topic && (n.SessionID == sessionID || n.SessionID == "")
	})
}

func (i *inbox) removeIf(matches func(notices.Notice) bool) (removed bool) {
	if removed = slices.ContainsFunc(i.profile.Notices, matches); removed {
		i.profile.edit().Notices = slices.DeleteFunc(i.profile.Notices, matches)
	}
	return removed
}

func (i *inbox) dismiss(noticeID string) error {
	if !i.removeIf(func(notice notices.Notice) bool { return notice.ID == noticeID }) {
		return api.RefuseStale("that notice is gone")
	}
	return nil
}

func (i *inbox) askQuestion(topic api.Topic, sessionID string) {
	i.profile.edit().Question = &question{ID: i.profile.allocateID(), Topic: topic, SessionID: sessionID}
}
