// Package assets holds the pictures that are built into the desktop client.
package assets

import (
	"embed"

	"fyne.io/fyne/v2"
)

//go:embed svg
var files embed.FS

//go:embed icon.png
var bitmapIcon []byte

// DesktopIcon is Icon ready drawn, which spares each launch a tenth of a second.
var DesktopIcon = fyne.NewStaticResource("hotpotato-icon.png", bitmapIcon)

// The pictures. Suits and marks are drawn here because the text font has no glyphs for them.
var (
	Icon      = svg("icon")
	Potato    = svg("potato")
	Spade     = svg("spade")
	Heart     = svg("heart")
	Diamond   = svg("diamond")
	Club      = svg("club")
	ArrowUp   = svg("arrow-up")
	ArrowDown = svg("arrow-down")
)

func svg(name string) fyne.Resource {
	content, err := files.ReadFile("svg/" + name + ".svg")
	if err != nil {
		panic(err)
	}
	// Fyne caches pictures by name, its own included.
	return fyne.NewStaticResource("hotpotato-"+name+".svg", content)
}
