package api

// A WalletChoice is enough to reach a wallet and its chain again. The zero value is no wallet. It is
// stored, and is never published: Fields may hold a node's access key.
type WalletChoice struct {
	Kind   string            `cbor:"1,keyasint,omitempty"`
	Fields map[string]string `cbor:"2,keyasint,omitempty"`
	HubRPC string            `cbor:"3,keyasint,omitempty"`
}
