package session

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games/catalog"
	"hotpotato/internal/formattest"
	"hotpotato/session/accounts"
	"hotpotato/session/api"
	"hotpotato/session/contacts"
	"hotpotato/session/history"
	"hotpotato/session/keyring"
	"hotpotato/session/store"
	"hotpotato/session/table"
	"hotpotato/session/transport"
)

// groupTypes maps each group with a single record, or its prefix, to the type of that record.
var groupTypes = map[string]reflect.Type{
	profileGroup:  reflect.TypeFor[profileRecord](),
	ledgersGroup:  reflect.TypeFor[[]accounts.Ledger](),
	contactsGroup: reflect.TypeFor[map[string]contacts.Contact](),
	setupPrefix:   reflect.TypeFor[table.Setup](),
	intentPrefix:  reflect.TypeFor[table.Intent](),
	handsPrefix:   reflect.TypeFor[table.Hands](),
}

// The paths of the unexported fields that engine.Restore and transport.Restore decode records into.
var (
	channelFieldPaths = []string{"setup", "opening", "offChain", "offChain.games", "closing"}
	linkFieldPaths    = []string{"sent", "received", "peerNonceCounter", "unacked", "keys.raw"}
)

// ListStoredKeys lists the key of every field that a profile stores.
func ListStoredKeys() (formattest.Listing, error) {
	keys := formattest.Listing{}
	failures := []error{
		keys.AddKeys(formattest.JSON, reflect.TypeFor[store.Session]()),
		keys.AddKeys(formattest.CBOR, reflect.TypeFor[store.Game]()),
		keys.AddKeys(formattest.CBOR, reflect.TypeFor[table.Archived]()),
		keys.AddKeys(formattest.CBOR, reflect.TypeFor[keyring.Record]()),
		keys.AddKeys(formattest.CBOR, reflect.TypeFor[keyUsage]()),
	}
	for _, recordType := range groupTypes {
		failures = append(failures, keys.AddKeys(formattest.CBOR, recordType))
	}
	for _, path := range channelFieldPaths {
		failures = append(failures, keys.AddKeys(formattest.CBOR, selectField(&engine.Channel{}, path).Type()))
	}
	return keys, errors.Join(failures...)
}

// AddGroupValues decodes groups, which hold at most one session, and lists every value.
func AddGroupValues(values formattest.Listing, prefix string, groups map[string]store.Records) error {
	for group, records := range groups {
		kind := strings.SplitAfter(group, "/")[0]
		name := prefix + strings.TrimSuffix(kind, "/")
		var decoded any
		var fieldPaths []string
		var err error
		switch kind {
		case uiGroup:
			values.AddValues(formattest.CBOR, name, reflect.ValueOf(records))
		case keyringGroup:
			var keys keyStore
			err = keys.decode(records)
			values.AddValues(formattest.CBOR, name+".key", reflect.ValueOf(keys.record))
			values.AddValues(formattest.CBOR, name+".usage", reflect.ValueOf(keys.usage))
		case channelPrefix:
			fieldPaths = channelFieldPaths
			decoded, err = engine.Restore(records, catalog.Standard().Rules(), rand.Reader)
		case transportPrefix:
			fieldPaths = linkFieldPaths
			decoded, err = transport.Restore(records, newEpoch())
		default:
			record := reflect.New(groupTypes[kind])
			err = decodeGroup(records, record.Interface())
			values.AddValues(formattest.CBOR, name, record)
		}
		if err != nil {
			return fmt.Errorf("decoding group %s: %w", group, err)
		}
		for _, path := range fieldPaths {
			if field := selectField(decoded, path); field.IsValid() {
				values.AddValues(formattest.CBOR, name+"."+path, field)
			}
		}
	}
	return nil
}

// AddProfileValues decodes everything in a profile, and lists every value.
func AddProfileValues(ctx context.Context, values formattest.Listing, prefix string, opened *store.Store) error {
	sessions, sessionsErr := history.NewReader(opened.History()).Sessions(ctx, api.Query{})
	values.AddValues(formattest.JSON, prefix+"sessions", reflect.ValueOf(sessions))
	games, gamesErr := history.NewReader(opened.History()).Games(ctx, api.Query{})
	for i, game := range games {
		name := fmt.Sprintf("%sgames[%d]", prefix, i)
		values.AddValues(formattest.JSON, name, reflect.ValueOf(game))
		values.AddValues(formattest.CBOR, name+".Hand", reflect.ValueOf(game.Hand))
		values.AddValues(formattest.CBOR, name+".Result", reflect.ValueOf(game.Result))
	}
	return errors.Join(sessionsErr, gamesErr, AddGroupValues(values, prefix, opened.Load()), addArchiveValues(values, prefix+"archive", opened))
}

// addArchiveValues lists the values of an archive that has at most one entry.
func addArchiveValues(values formattest.Listing, name string, opened *store.Store) error {
	entries, err := opened.LoadArchive(store.AllEntries)
	if err != nil || len(entries) == 0 {
		return err
	}
	var archived table.Archived
	if err := decoder.Unmarshal(entries[0].Body, &archived); err != nil {
		return err
	}
	groups := map[string]store.Records{channelPrefix: archived.Channel.Records}
	archived.Channel.Records = nil // listed as decoded values, since a migration may change their bytes
	values.AddValues(formattest.CBOR, name, reflect.ValueOf(archived))
	return AddGroupValues(values, name+"/", groups)
}

// selectField follows a dotted path of field names. A nil pointer on it gives the invalid Value.
func selectField(root any, path string) reflect.Value {
	v := reflect.ValueOf(root)
	for name := range strings.SplitSeq(path, ".") {
		if v = reflect.Indirect(v); v.IsValid() {
			v = v.FieldByName(name)
		}
	}
	return v
}

// ListArchivedKeyPuzzleHashes returns the key puzzle hash of each archived session.
func (p *Player) ListArchivedKeyPuzzleHashes() (hashes []chia.Hash, err error) {
	done := make(chan struct{})
	p.loop.post(p.loop.ctx, func() {
		defer close(done)
		var entries []store.ArchiveEntry
		entries, err = p.options.Store.LoadArchive(store.AllEntries)
		for _, entry := range entries {
			var archived table.Archived
			err = errors.Join(err, decoder.Unmarshal(entry.Body, &archived))
			hashes = append(hashes, archived.Channel.KeyPuzzleHash)
		}
	})
	<-done
	return hashes, err
}
