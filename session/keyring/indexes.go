package keyring

import "slices"

// GapLimit is the number of consecutive unused session indexes after which a scan stops.
const GapLimit = 1000

// An IndexSet is the session indexes that have been used on one network. The zero value is empty.
type IndexSet struct {
	// FirstUnused is the lowest index that is not in the set.
	FirstUnused uint32 `cbor:"1,keyasint,omitempty"`
	// Later has the members above FirstUnused, in ascending order. Concurrent sessions finish opening
	// in any order.
	Later []uint32 `cbor:"2,keyasint,omitempty"`
}

// Contains reports whether index is in the set.
func (s *IndexSet) Contains(index uint32) bool {
	_, found := slices.BinarySearch(s.Later, index)
	return found || index < s.FirstUnused
}

// End returns the index after the greatest member, or 0 for an empty set.
func (s *IndexSet) End() uint32 {
	if len(s.Later) == 0 {
		return s.FirstUnused
	}
	return s.Later[len(s.Later)-1] + 1
}

// Add adds index.
func (s *IndexSet) Add(index uint32) {
	if position, found := slices.BinarySearch(s.Later, index); !found {
		s.Later = slices.Insert(s.Later, position, index)
	}
	s.AddBelow(s.FirstUnused)
}

// AddBelow adds every index that is less than end.
func (s *IndexSet) AddBelow(end uint32) {
	s.FirstUnused = max(s.FirstUnused, end)
	for len(s.Later) > 0 && s.Later[0] <= s.FirstUnused {
		s.FirstUnused, s.Later = max(s.FirstUnused, s.Later[0]+1), s.Later[1:]
	}
}
