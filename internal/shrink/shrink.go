// Package shrink frees the memory that a map keeps after deletions.
package shrink

import "maps"

// Map reallocates *m to fit its entries. A Go map, and a clone of it, keeps the
// capacity of its peak size.
func Map[K comparable, V any](m *map[K]V) { *m = maps.Collect(maps.All(*m)) }
