package session

import (
	"errors"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"hotpotato/session/store"
	"hotpotato/session/table"
)

// The store's groups. A session has one with each prefix, split by how often they change.
const (
	profileGroup    = "profile"
	uiGroup         = "ui"
	setupPrefix     = "setup/"
	intentPrefix    = "wishes/"
	handsPrefix     = "hands/"
	channelPrefix   = "channel/"
	transportPrefix = "link/"

	// soleRecord names the record of a group that has only one.
	soleRecord = "value"
)

// Any text can be written, such as a directory's name in Latin-1, so any must be read.
var decoder, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode()

func encodeRecord(value any) []byte {
	encoded, err := cbor.Marshal(value)
	if err != nil {
		panic(err) // every stored type can be encoded
	}
	return encoded
}

func encodeGroup(value any) store.Records { return store.Records{soleRecord: encodeRecord(value)} }

func decodeGroup(records store.Records, value any) error {
	return decoder.Unmarshal(records[soleRecord], value)
}

// listSessionIDs takes any one group as naming a session, so that keys are never skipped because
// another group is missing.
func listSessionIDs(groups map[string]store.Records) map[string]bool {
	ids := map[string]bool{}
	for group := range groups {
		if _, id, found := strings.Cut(group, "/"); found {
			ids[id] = true
		}
	}
	return ids
}

func decodeSessionRecords(groups map[string]store.Records, id string) (records table.Records, err error) {
	records = table.Records{
		Setup: &table.Setup{}, Hands: &table.Hands{}, Intent: &table.Intent{},
		Channel: groups[channelPrefix+id], Transport: groups[transportPrefix+id],
	}
	err = errors.Join(decodeGroup(groups[setupPrefix+id], records.Setup), decodeGroup(groups[handsPrefix+id], records.Hands))
	if err == nil && records.Setup.Final == nil {
		err = decodeGroup(groups[intentPrefix+id], records.Intent)
	}
	return records, err
}

// putSessionRecords stages those of records that are not nil.
func (c *committer) putSessionRecords(id string, records table.Records) {
	if records.Setup != nil {
		c.putGroup(setupPrefix+id, encodeGroup(records.Setup))
	}
	if records.Hands != nil {
		c.putGroup(handsPrefix+id, encodeGroup(records.Hands))
	}
	if records.Channel != nil {
		c.putGroup(intentPrefix+id, encodeGroup(records.Intent))
		c.putGroup(channelPrefix+id, records.Channel)
	}
	if records.Transport != nil {
		c.putGroup(transportPrefix+id, records.Transport)
	}
}

// archiveSession moves a session's keys from the live records to the archive, in one transaction.
func (c *committer) archiveSession(archived *table.Archived) {
	id := archived.Setup.ID
	c.batch.Archive = append(c.batch.Archive, store.ArchiveEntry{Session: id, Poll: archived.Channel.PaymentMayArrive, Body: encodeRecord(archived)})
	c.deleteSessionKeys(id)
}

// deleteSessionKeys deletes the live records that only an unfinished session has.
func (c *committer) deleteSessionKeys(id string) {
	for _, prefix := range []string{channelPrefix, transportPrefix, intentPrefix} {
		c.putGroup(prefix+id, nil)
	}
}

// deleteSession deletes the live records that archiveSession has left.
func (c *committer) deleteSession(id string) {
	c.putGroup(setupPrefix+id, nil)
	c.putGroup(handsPrefix+id, nil)
}
