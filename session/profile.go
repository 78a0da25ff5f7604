package session

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"hotpotato/session/api"
	"hotpotato/session/identity"
	"hotpotato/session/matchmaking"
	"hotpotato/session/notices"
	"hotpotato/session/store"
)

const (
	maxUIObjects = 256
	maxUIBytes   = 64 << 10
)

// profileRecord is what a player stores apart from any one session. Keys 7 and 13 are retired.
type profileRecord struct {
	Secret   [32]byte         `cbor:"1,keyasint"`
	Alias    string           `cbor:"2,keyasint,omitempty"`
	Hub      string           `cbor:"3,keyasint,omitempty"`
	Hubs     []string         `cbor:"4,keyasint,omitempty"`
	Wallet   api.WalletChoice `cbor:"5,keyasint"`
	Settings api.Settings     `cbor:"6,keyasint"`
	// WalletMemory belongs to the chosen wallet, such as its pairing.
	WalletMemory []byte `cbor:"14,keyasint,omitempty"`
	// HasKeyring tells a lost keyring group from a profile that is older than that group.
	HasKeyring bool `cbor:"20,keyasint,omitempty"`
	// IdentitySeed is nil if the recovery key has been locked ever since the profile adopted it.
	IdentitySeed *identity.Seed `cbor:"30,keyasint,omitempty"`
	// Tables has the ids of the sessions that are at a table.
	Tables []string `cbor:"15,keyasint,omitempty"`

	Notices  []notices.Notice `cbor:"8,keyasint,omitempty"`
	Question *question        `cbor:"9,keyasint,omitempty"`
	Serial   uint64           `cbor:"10,keyasint"` // the last id given to a notice or a choice

	// These are a [matchmaking.State].
	Sent      *matchmaking.Consent   `cbor:"11,keyasint,omitempty"`
	Accepted  *matchmaking.Consent   `cbor:"12,keyasint,omitempty"`
	Offers    []*matchmaking.Offer   `cbor:"16,keyasint,omitempty"`
	Rematches []*matchmaking.Rematch `cbor:"24,keyasint,omitempty"`
}

// A profile tracks the changes to a profileRecord and to the front end's own objects.
type profile struct {
	profileRecord
	uiObjects store.Records

	views                    *views
	recordChanged, uiChanged bool
}

// load reads the profile from groups, or makes a new one if there are none. [keyStore.load] then sets its secret.
func (p *profile) load(groups map[string]store.Records) error {
	p.Settings, p.uiObjects = newDefaultSettings(), store.Records{}
	if len(groups) == 0 {
		return nil
	}
	if err := decodeGroup(groups[profileGroup], &p.profileRecord); err != nil {
		return fmt.Errorf("reading the profile: %w: %w", store.ErrDamaged, err)
	}
	for _, name := range slices.Sorted(maps.Keys(groups[uiGroup])) {
		p.putUIObject(name, groups[uiGroup][name])
	}
	return nil
}

func (p *profile) stage(c *committer) {
	if p.recordChanged {
		c.putGroup(profileGroup, encodeGroup(&p.profileRecord))
	}
	if p.uiChanged {
		c.putGroup(uiGroup, maps.Clone(p.uiObjects))
	}
	p.recordChanged, p.uiChanged = false, false
}

// edit returns the record for changing. It will be stored and published again.
func (p *profile) edit() *profileRecord {
	p.recordChanged = true
	p.views.invalidate()
	return &p.profileRecord
}

// deriveSecret returns the secret for one purpose. None reveals anything of another.
func (p *profile) deriveSecret(purpose string) [32]byte {
	mac := hmac.New(sha256.New, p.Secret[:])
	mac.Write([]byte(purpose))
	return [32]byte(mac.Sum(nil))
}

func (p *profile) allocateID() string {
	p.edit().Serial++
	return strconv.FormatUint(p.Serial, 10)
}

func (p *profile) setUIObject(action api.SetUI) error {
	_, exists := p.uiObjects[action.Name]
	switch {
	case action.Name == "":
		return api.RefuseField("name", "a UI object needs a name")
	case action.Value == "":
		delete(p.uiObjects, action.Name)
		p.views.bus.Remove(api.UI{Name: action.Name}.Key())
	case len(action.Name)+len(action.Value) > maxUIBytes:
		return api.RefuseField("value", "a UI object can hold at most %d bytes", maxUIBytes)
	case !exists && len(p.uiObjects) == maxUIObjects:
		return api.Refuse("there can be at most %d UI objects", maxUIObjects)
	default:
		p.putUIObject(action.Name, []byte(action.Value))
	}
	p.uiChanged = true
	return nil
}

// putUIObject goes straight to the bus, since a draft changes at each key press and affects no other object.
func (p *profile) putUIObject(name string, value []byte) {
	p.uiObjects[name] = value
	p.views.bus.Put(api.UI{Name: name, Value: string(value)})
}

func (p *profile) clearUIObjects() {
	clear(p.uiObjects)
	p.uiChanged = true
	p.views.bus.Replace(api.KindUI, nil)
}
