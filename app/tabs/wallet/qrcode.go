package wallet

import (
	"image"

	"fyne.io/fyne/v2"
	"github.com/skip2/go-qrcode"

	"hotpotato/app/widgets"
)

// modulePixels is the side of one square of the code. A whole number keeps its edges sharp.
const modulePixels = 4

// A qrCode draws a text as a QR code, and nothing for an empty text.
type qrCode struct {
	widgets.Drawing
	text  string
	image image.Image
}

func newQRCode() *qrCode {
	q := &qrCode{}
	q.Init(q, func(p *widgets.Painter) {
		if q.image != nil {
			p.Stretch(p.Bounds.Center(q.Min.Width, q.Min.Height), 0, q.image)
		}
	})
	return q
}

func (q *qrCode) setText(text string) {
	if text == q.text {
		return
	}
	q.text, q.image = text, nil
	if code, err := qrcode.New(text, qrcode.Medium); err == nil { // it fails for an empty text
		q.image = code.Image(-modulePixels)
		q.Min = fyne.NewSquareSize(float32(q.image.Bounds().Dx()))
	}
	q.Refresh()
	widgets.Relayout()
}
