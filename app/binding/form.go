package binding

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

// Form is a set of fields that build one action. It shows a api.ActionError beside the field that it names.
type Form struct {
	// ErrorLabel shows an error that names no visible field.
	ErrorLabel *widgets.Label

	client          *Client
	submit          func()
	fields          map[string]*widgets.Field
	hasInvalidField bool
	isRequesting    bool
	// isClosed says that the form has left the screen.
	isClosed bool
}

// NewForm returns a form with no fields. Enter in any field calls submit.
func (c *Client) NewForm(submit func()) *Form {
	return &Form{
		ErrorLabel: widgets.NewParagraph(theme.Body.WithColor(theme.Loss), ""),
		client:     c, submit: submit, fields: map[string]*widgets.Field{},
	}
}

// Add registers field under name, which must match api.ActionError.Field.
func (f *Form) Add(name string, field *widgets.Field) *widgets.Field {
	f.fields[name] = field
	field.OnSubmit = f.submit
	return field
}

// BindDraft binds every field to a draft.
func (f *Form) BindDraft(draft *Draft) {
	for name, field := range f.fields {
		draft.Bind(name, field)
	}
}

// ParseAmount reads a field as money. An empty one is zero, which asks for the default.
func (f *Form) ParseAmount(field *widgets.Field) chia.Mojos {
	if strings.TrimSpace(field.Text()) == "" {
		return 0
	}
	amount, err := chia.ParseAmount(field.Text(), f.client.Unit())
	if err == nil && amount == 0 {
		err = errors.New("the amount must be more than zero")
	}
	f.ReportError(field, err)
	return amount
}

// ParseBlocks reads a field as a number of blocks. An empty one is zero, which asks for the default.
func (f *Form) ParseBlocks(field *widgets.Field) uint32 {
	text := strings.ToLower(strings.Join(strings.Fields(field.Text()), ""))
	if text == "" {
		return 0
	}
	blocks, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimSuffix(text, "s"), "block"), 10, 32)
	if err != nil || blocks == 0 {
		f.ReportError(field, fmt.Errorf("%.20q is not a number of blocks", field.Text()))
	}
	return uint32(blocks)
}

// ReportError shows err under field. A non-nil err cancels the next Send.
func (f *Form) ReportError(field *widgets.Field, err error) {
	field.SetError(err)
	f.hasInvalidField = f.hasInvalidField || err != nil
}

// SetTexts sets the text of each field that texts names.
func (f *Form) SetTexts(texts map[string]string) {
	for name, field := range f.fields {
		field.SetText(texts[name])
	}
}

// Send queues action, unless ReportError had an error since the last request or that is still running. It
// calls sent on success.
func (f *Form) Send(action api.Action, sent func()) {
	if f.beginRequest() {
		f.client.DoThen(action, func(err error) { f.endRequest(err, sent) })
	}
}

// Call is Send for a request that is not just one action. request runs in the background.
func (f *Form) Call(request func(context.Context, api.Player) error, succeeded func()) {
	if f.beginRequest() {
		f.client.Go(func(ctx context.Context) error { return request(ctx, f.client.player) }, func(err error) { f.endRequest(err, succeeded) })
	}
}

func (f *Form) beginRequest() bool {
	canBegin := !f.hasInvalidField && !f.isRequesting
	f.hasInvalidField, f.isRequesting = false, f.isRequesting || canBegin
	f.ErrorLabel.Set("")
	return canBegin
}

func (f *Form) endRequest(err error, succeeded func()) {
	f.isRequesting = false
	if f.ShowResult(err); err == nil && !f.isClosed {
		succeeded()
	}
}

// ShowResult shows err, which may be nil, under the field that it names or else in ErrorLabel.
func (f *Form) ShowResult(err error) {
	if field := f.findRefusedField(err); field != nil {
		field.SetError(err)
	} else {
		f.ErrorLabel.Set(widgets.FormatError(err))
	}
}

func (f *Form) findRefusedField(err error) *widgets.Field {
	if refusal, is := errors.AsType[*api.ActionError](err); is {
		if field := f.fields[refusal.Field]; field != nil && field.Box.Visible() {
			return field
		}
	}
	return nil
}
