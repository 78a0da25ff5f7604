package contacts_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/session/api"
	"hotpotato/session/contacts"
)

var (
	bob   = api.Person{ID: "bob-1", Alias: "Bob", Fingerprint: "bob-key"}
	carol = api.Person{ID: "carol-1", Alias: "Carol", Fingerprint: "carol-key"}
	start = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
)

func newBook(people ...api.Person) (book contacts.Book) {
	for _, person := range people {
		book.Put(person, nil, start)
	}
	return book
}

func TestClassifyJudgesByKey(t *testing.T) {
	book := newBook(bob, carol)
	for person, expected := range map[api.Person]api.Relation{
		{ID: "new", Alias: "Robert", Fingerprint: "bob-key"}: api.RelationContact,
		{ID: "bob-1", Alias: "BOB", Fingerprint: "new-key"}:  api.RelationNamesake,
		{ID: "new", Alias: "Bob"}:                            api.RelationNamesake,
		{ID: "new", Alias: "Bob", Fingerprint: "carol-key"}:  api.RelationNamesake,
		{ID: "new", Alias: "Dan", Fingerprint: "new-key"}:    api.RelationStranger,
	} {
		require.Equal(t, expected, book.Classify(person), "%+v", person)
	}
}

func TestBlockByHubIDFollowsTheKey(t *testing.T) {
	book, blocked := newBook(bob, carol), []string{"bob-1", "unknown"}
	movedBob := api.Person{ID: "bob-2", Fingerprint: "bob-key"}
	require.True(t, book.IsBlocked(movedBob, blocked))
	require.True(t, book.IsBlocked(api.Person{ID: "unknown"}, blocked))
	require.False(t, book.IsBlocked(carol, blocked))
	require.False(t, book.IsBlocked(api.Person{ID: "other"}, blocked))

	require.Equal(t, []string{"unknown"}, book.SetBlocked(movedBob, false, blocked))
	require.Equal(t, []string{"bob-1", "unknown", "carol-key"}, book.SetBlocked(carol, true, blocked))
}

func TestHubIDBelongsToTheLastKeyThatProvedIt(t *testing.T) {
	book := newBook(bob, api.Person{ID: bob.ID, Fingerprint: "new-key"})
	require.Equal(t, "new-key", contacts.NewBook(book.Contacts()).FindFingerprint(bob.ID))
	require.Empty(t, book.Contacts()[bob.Fingerprint].PlayerIDs)
}

func TestEvictionKeepsWhatIsBlocked(t *testing.T) {
	stored, blocked := newBook(bob, carol).Contacts(), []string{bob.ID}
	for i := len(stored); i < contacts.MaxContactCount; i++ {
		stored[strconv.Itoa(i)] = contacts.Contact{SeenAt: start.Add(time.Hour)}
	}
	book := contacts.NewBook(stored)
	book.Put(api.Person{ID: "new", Fingerprint: "new-key"}, blocked, start.Add(time.Hour))
	require.Len(t, book.Contacts(), contacts.MaxContactCount)
	require.False(t, book.Contains(carol.Fingerprint))

	for i := range 2 * contacts.MaxPlayerIDCount {
		book.Put(api.Person{ID: strconv.Itoa(i), Fingerprint: bob.Fingerprint}, blocked, start)
	}
	require.Len(t, book.Contacts()[bob.Fingerprint].PlayerIDs, contacts.MaxPlayerIDCount)
	require.Equal(t, bob.Fingerprint, book.FindFingerprint(bob.ID))
}
