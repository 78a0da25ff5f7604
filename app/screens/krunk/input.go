package krunk

import (
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"hotpotato/app/widgets"
	"hotpotato/games/krunk"
	"hotpotato/session/api"
)

const (
	draftKey      = "krunk.draft"
	shakeDuration = 450 * time.Millisecond
	// maxKeyInterval is the longest gap between two keys of one word.
	maxKeyInterval = 700 * time.Millisecond
)

// wordInput is the word being written.
type wordInput struct {
	letters string
	// pendingWords is the words that the table does not show yet. The first has been sent.
	pendingWords []string
	unsaved      bool
	errorText    string
	typedAt      time.Time

	shaking     widgets.Animation
	shakeOffset float32
}

func (s *screen) acceptsInput() bool { return s.isLive() && (s.view.MayPick || s.view.MayGuess) }

func (s *screen) handleKey(key fyne.KeyName) bool {
	isLetter := len(key) == 1 && key >= fyne.KeyA && key <= fyne.KeyZ
	switch {
	case !isLetter && key != fyne.KeyReturn && key != fyne.KeyBackspace:
		return s.skip()
	case s.acceptsInput():
		s.typedAt = time.Now()
		s.pressKey(key)
		return true
	case time.Since(s.typedAt) < maxKeyInterval:
		// The game ended under a word typed ahead, whose last keys must not deal or accept a hand.
		if isLetter {
			s.typedAt = time.Now()
		}
		return true
	default:
		return s.skip()
	}
}

func (s *screen) pressKey(key fyne.KeyName) {
	switch {
	case !s.acceptsInput():
	case key == fyne.KeyReturn:
		s.submitWord()
	case key == fyne.KeyBackspace:
		s.setLetters(s.letters[:max(len(s.letters)-1, 0)])
	case len(s.letters) < krunk.WordSize:
		s.setLetters(s.letters + string(key))
	}
}

// setLetters changes the letters, which are kept across a restart for as long as the step lasts.
func (s *screen) setLetters(letters string) {
	s.letters, s.errorText = letters, ""
	if !s.unsaved { // a write to disk for every key would hold up the word behind them
		s.unsaved = true
		s.client.After(maxKeyInterval, func() {
			s.unsaved = false
			s.client.StoreDraft(draftKey, s.scene.State+" "+s.letters)
		})
	}
	s.redraw()
}

func (s *screen) loadDraft() {
	if letters, kept := strings.CutPrefix(s.client.LoadDraft(draftKey), s.scene.State+" "); kept {
		s.letters = letters
	}
}

func (s *screen) suggestSecret() {
	secrets := krunk.SelectWordLists(s.view.Version).Secrets
	s.setLetters(secrets.Random(rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))))
}

func (s *screen) submitWord() {
	lists := krunk.SelectWordLists(s.view.Version)
	list := lists.Guesses
	if s.view.MayPick && len(s.pendingWords) == 0 {
		list = lists.Secrets
	}
	switch _, err := list.Parse(s.letters); {
	case s.letters == "":
	case len(s.letters) < krunk.WordSize:
		s.showError("A word has five letters")
	case err != nil:
		s.showError(err.Error())
	default:
		if s.pendingWords = append(s.pendingWords, s.letters); len(s.pendingWords) == 1 {
			s.sendPendingWord()
		}
		s.setLetters("")
	}
}

// sendPendingWord sends one word. The next must wait for the step that this one leads to.
func (s *screen) sendPendingWord() {
	word := s.pendingWords[0]
	action := krunk.Guess(word)
	if s.view.MayPick {
		action = krunk.Pick(word)
	}
	s.client.DoThen(api.Play{State: s.scene.State, Action: action}, func(err error) {
		if err != nil {
			s.pendingWords, s.letters = nil, word
			s.showError(err.Error())
		}
	})
}

// handleNewStep handles a new step of the table, which includes the word that was sent.
func (s *screen) handleNewStep() {
	if len(s.pendingWords) > 1 && s.acceptsInput() {
		s.pendingWords = s.pendingWords[1:]
		s.sendPendingWord()
	} else {
		s.pendingWords = nil
	}
}

func (s *screen) showError(problem string) {
	s.errorText = problem
	s.shaking.Play(shakeDuration, func(progress float32) {
		s.shakeOffset = 9 * (1 - progress) * float32(math.Sin(7*math.Pi*float64(progress)))
		s.redraw()
	})
}
