package api

// Rescan searches the chain for money that is still under the keys of any finished session. Each
// session that has some is revived in the background. RescanStatus reports the progress. A recovery
// scan follows, for sessions that the profile has no record of, and Keyring.Scan reports that.
type Rescan struct{}

func (Rescan) action() {}

// RescanStatus is the running or latest scan of finished sessions. It is absent before the first.
type RescanStatus struct {
	Running bool `json:"running"`
	// Full marks a scan that Rescan asked for. The hourly one covers only the sessions that a late
	// wallet payment could reach.
	Full bool `json:"full"`
	// SessionCount includes the sessions that were revived, and those that could not be checked.
	SessionCount   int `json:"sessions"`
	RevivedCount   int `json:"revived"`
	UncheckedCount int `json:"unchecked"`
	// Problem is the first error that left a session unchecked.
	Problem string `json:"problem,omitempty"`
}

// Key implements Object.
func (RescanStatus) Key() Key { return Key{Kind: KindRescan} }
