package app

import (
	"context"
	"errors"
	"slices"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/practice"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

const inPracticeKey = "window.practice"

func (w *Window) enterPractice() {
	from := w.frame
	if from.isEnteringPractice {
		return
	}
	if hasSessionOrChallenge(from.client) {
		from.ShowError(errors.New("practice would hide your table: finish your session, or withdraw your challenge, first"))
		return
	}
	from.isEnteringPractice = true
	from.client.Go(func(ctx context.Context) (err error) {
		if w.practice == nil {
			if w.practice, err = practice.Open(ctx, w.options.Dir); err != nil {
				return err
			}
			environment := w.practice
			w.workers.Go(func() { w.watchAlerts(environment) })
		}
		return errors.Join(copySettings(ctx, w.practice, w.mainPlayer), w.mainPlayer.Do(ctx, api.SetUI{Name: inPracticeKey, Value: "yes"}))
	}, func(err error) {
		from.isEnteringPractice = false
		if err == nil {
			w.showPlayer(w.practice)
			return
		}
		w.showFrame()
		if errors.Is(err, store.ErrLocked) {
			from.ShowError(err)
		} else {
			from.offerPracticeReset(err)
		}
	})
}

// hasSessionOrChallenge reports whether there is an unfinished session or an outgoing challenge.
func hasSessionOrChallenge(c *binding.Client) bool {
	return len(binding.ListUnfinished(c.Objects)) > 0 ||
		slices.ContainsFunc(api.All[api.Challenge](c.Objects), func(ch api.Challenge) bool { return !ch.Incoming })
}

func (w *Window) leavePractice() {
	w.showPlayer(nil)
	w.frame.client.StoreUIState(inPracticeKey, "")
}

// offerPracticeReset offers to archive a practice directory that failed to open with cause.
func (f *frame) offerPracticeReset(cause error) {
	var dialog *widgets.Dialog
	startOver := func() {
		dialog.Close()
		archivePath, err := practice.Archive(f.window.options.Dir)
		if f.ShowError(err); err == nil {
			dialog = widgets.OpenDialog(f.Canvas(), "The old practice is set aside", widgets.NewParagraph(theme.Body, "It is in "+archivePath+"."),
				widgets.NewButton("Continue", func() { dialog.Close(); f.EnterPractice() }).Filled().WithKey(fyne.KeyReturn))
		}
	}
	dialog = widgets.OpenDialog(f.Canvas(), "Practice cannot start",
		widgets.NewParagraph(theme.Body, widgets.FormatError(cause)+" Starting over sets its files aside, and gives you new play money."),
		widgets.NewButton("Cancel", func() { dialog.Close() }).WithKey(fyne.KeyEscape), widgets.NewButton("Start over", startOver).Filled())
}
