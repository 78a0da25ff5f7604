package stdio

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/session/api"
)

func newPatch(op api.Op, object api.Object) api.Patch {
	if op == api.OpRemove {
		return api.Patch{Op: op, Key: object.Key()}
	}
	return api.Patch{Op: op, Key: object.Key(), Object: object}
}

// formatLines gives each patch as "op kind[id]=source id", sorted within its line.
func formatLines(lines [][]api.Patch) (formatted []string) {
	for _, patches := range lines {
		var parts []string
		for _, patch := range patches {
			part := fmt.Sprintf("%s %s[%s]", patch.Op, patch.Kind, patch.ID)
			if patch.Object != nil {
				part += "=" + patch.Object.Key().ID
			}
			parts = append(parts, part)
		}
		if slices.Sort(parts); len(parts) > 0 {
			formatted = append(formatted, strings.Join(parts, ", "))
		}
	}
	return formatted
}

func TestANewSessionReplacesTheLast(t *testing.T) {
	filter, _ := newSingleTableFilter(nil)
	finished := api.Dashboard{Session: "a", Receipt: &api.Receipt{}}
	require.Equal(t, []string{"add dashboard[]=a, add table[]=a, add ui[x]=x"}, formatLines(filter.apply([]api.Patch{
		newPatch(api.OpAdd, finished), newPatch(api.OpAdd, api.Table{Session: "a"}), newPatch(api.OpAdd, api.UI{Name: "x"}),
	})))
	require.Equal(t, []string{"remove table[], update dashboard[]=b"}, formatLines(filter.apply([]api.Patch{
		newPatch(api.OpAdd, api.Dashboard{Session: "b"}), newPatch(api.OpRemove, finished), newPatch(api.OpRemove, api.Table{Session: "a"}),
	})))
	require.Equal(t, []string{"add between[]=b"}, formatLines(filter.apply([]api.Patch{newPatch(api.OpAdd, api.BetweenHands{Session: "b"})})))
	require.Equal(t, []string{"remove between[], remove dashboard[]"}, formatLines(filter.apply([]api.Patch{
		newPatch(api.OpRemove, api.Dashboard{Session: "b"}), newPatch(api.OpRemove, api.BetweenHands{Session: "b"}),
	})))
}

func TestSeveralOpenSessionsAreShownInTurn(t *testing.T) {
	filter, _ := newSingleTableFilter(nil)
	require.Equal(t, []string{"add choice[consent]=consent, add dashboard[]=a"}, formatLines(filter.apply([]api.Patch{
		newPatch(api.OpAdd, api.Dashboard{Session: "a"}), newPatch(api.OpAdd, api.Dashboard{Session: "b"}),
		newPatch(api.OpAdd, api.Choice{ID: "b/1", SessionID: "b"}), newPatch(api.OpAdd, api.Choice{ID: "consent"}),
	})))
	require.Empty(t, formatLines(filter.apply([]api.Patch{newPatch(api.OpAdd, api.BetweenHands{Session: "b"})})))
	require.Equal(t, []string{"update dashboard[]=a", "add between[]=b, add choice[b/1]=b/1, update dashboard[]=b"},
		formatLines(filter.apply([]api.Patch{newPatch(api.OpUpdate, api.Dashboard{Session: "a", Receipt: &api.Receipt{}})})))
	require.Equal(t, []string{"update dashboard[]=b"},
		formatLines(filter.apply([]api.Patch{newPatch(api.OpUpdate, api.Dashboard{Session: "b", Receipt: &api.Receipt{}})})))
}

func TestAnUnwatchedDashboardIsNotWritten(t *testing.T) {
	filter, kinds := newSingleTableFilter([]api.Kind{api.KindTable})
	require.Equal(t, []api.Kind{api.KindTable, api.KindDashboard}, kinds)
	require.Equal(t, []string{"add table[]=a"}, formatLines(filter.apply([]api.Patch{
		newPatch(api.OpAdd, api.Dashboard{Session: "a"}), newPatch(api.OpAdd, api.Table{Session: "a"}),
	})))
}
