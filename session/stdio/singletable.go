package stdio

import (
	"slices"

	"hotpotato/session/api"
)

// A singleTableFilter shows one session at a time, to a program that has not opted in to several.
// That session's dashboard, table and between have no id, so the next session's replace them. The
// objects and choices of any other session at a table are withheld until it is selected.
type singleTableFilter struct {
	isDashboardWatched bool
	cache              api.Cache
	sessionID          string
	// shown maps each key that the program holds to the key of the object that it came from.
	shown map[api.Key]api.Key
}

var filteredKinds = []api.Kind{api.KindDashboard, api.KindTable, api.KindBetweenHands, api.KindChoice}

// newSingleTableFilter also returns the kinds to subscribe to, since it needs the dashboards to select a session.
func newSingleTableFilter(watched []api.Kind) (*singleTableFilter, []api.Kind) {
	f := &singleTableFilter{isDashboardWatched: len(watched) == 0 || slices.Contains(watched, api.KindDashboard)}
	if !f.isDashboardWatched && slices.ContainsFunc(watched, isFiltered) {
		watched = append(slices.Clip(watched), api.KindDashboard)
	}
	return f, watched
}

func isFiltered(kind api.Kind) bool { return slices.Contains(filteredKinds, kind) }

// apply returns the patches of each line to write. There is a second line if the selected session has
// ended while another is unfinished, so that the program sees the receipt first.
func (f *singleTableFilter) apply(patches []api.Patch) [][]api.Patch {
	passed, filtered := make([]api.Patch, 0, len(patches)), []api.Patch(nil)
	for _, patch := range patches {
		if isFiltered(patch.Kind) {
			filtered = append(filtered, patch)
		} else {
			passed = append(passed, patch)
		}
	}
	f.cache.Apply(api.Update{Patches: filtered})
	if _, exists := api.Find[api.Dashboard](&f.cache, f.sessionID); !exists {
		f.selectSession()
	}
	lines := [][]api.Patch{append(passed, f.buildPatches(filtered)...)}
	if dashboard, _ := api.Find[api.Dashboard](&f.cache, f.sessionID); dashboard.Receipt != nil {
		f.selectSession()
		lines = append(lines, f.buildPatches(nil))
	}
	return lines
}

// selectSession selects the oldest unfinished session or, if there is none and the selected one is gone, the newest.
func (f *singleTableFilter) selectSession() {
	dashboards := api.All[api.Dashboard](&f.cache)
	if index := slices.IndexFunc(dashboards, func(d api.Dashboard) bool { return d.Receipt == nil }); index >= 0 {
		f.sessionID = dashboards[index].Session
	} else if _, exists := api.Find[api.Dashboard](&f.cache, f.sessionID); !exists {
		newest, _ := api.Get[api.Dashboard](&f.cache)
		f.sessionID = newest.Session
	}
}

// buildPatches brings the program's objects up to date. changed are the patches since the last call.
func (f *singleTableFilter) buildPatches(changed []api.Patch) (patches []api.Patch) {
	previous := f.shown
	f.shown = map[api.Key]api.Key{}
	for _, object := range f.listVisible() {
		source, key := object.Key(), object.Key()
		if key.Kind != api.KindChoice {
			key.ID = ""
		}
		f.shown[key] = source
		if previousSource, wasShown := previous[key]; !wasShown {
			patches = append(patches, api.Patch{Op: api.OpAdd, Key: key, Object: object})
		} else if previousSource != source || slices.ContainsFunc(changed, func(p api.Patch) bool { return p.Key == source }) {
			patches = append(patches, api.Patch{Op: api.OpUpdate, Key: key, Object: object})
		}
		delete(previous, key)
	}
	for key := range previous {
		patches = append(patches, api.Patch{Op: api.OpRemove, Key: key})
	}
	return patches
}

func (f *singleTableFilter) listVisible() (objects []api.Object) {
	if dashboard, found := api.Find[api.Dashboard](&f.cache, f.sessionID); found && f.isDashboardWatched {
		objects = append(objects, dashboard)
	}
	if table, found := api.Find[api.Table](&f.cache, f.sessionID); found {
		objects = append(objects, table)
	}
	if between, found := api.Find[api.BetweenHands](&f.cache, f.sessionID); found {
		objects = append(objects, between)
	}
	for _, choice := range api.All[api.Choice](&f.cache) {
		if choice.SessionID == "" || choice.SessionID == f.sessionID {
			objects = append(objects, choice)
		}
	}
	return objects
}
