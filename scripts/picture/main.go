// Picture draws a terminal's screen as SVG, for the docs:
//
//	tmux capture-pane -epN | go run ./scripts/picture -width 80 > screen.svg
package main

import (
	"flag"
	"fmt"
	"html"
	"image/color"
	"io"
	"log"
	"os"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// In pixels.
const cellWidth, cellHeight, baseline, margin = 9, 18, 14, 14

type theme struct {
	ink, paper string
	basic      [8]string
}

var (
	dark  = theme{"#d8dee4", "#14181d", [8]string{"#484f58", "#f47067", "#57c26a", "#d8b13c", "#5ca4f5", "#c58cf5", "#45c5cf", "#d8dee4"}}
	light = theme{"#20252b", "#ffffff", [8]string{"#20252b", "#c82530", "#17782f", "#8f6a00", "#0a62cc", "#8048d6", "#187a82", "#6e7781"}}
)

func main() {
	width, onLight := flag.Int("width", 80, "the terminal's columns"), flag.Bool("light", false, "draw on a light background")
	flag.Parse()
	capture, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	lines := strings.Split(strings.TrimSuffix(string(capture), "\n"), "\n")
	screen := vt.NewEmulator(*width, len(lines))
	_, _ = screen.WriteString(strings.Join(lines, "\r\n"))
	if *onLight {
		light.draw(screen)
	} else {
		dark.draw(screen)
	}
}

func (t theme) draw(screen *vt.Emulator) {
	fmt.Printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-size="15" `+
		`font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace">`+"\n"+`<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n",
		screen.Width()*cellWidth+2*margin, screen.Height()*cellHeight+2*margin, t.paper)
	for y := range screen.Height() {
		for x := 0; x < screen.Width(); {
			start, style, text := x, screen.CellAt(x, y).Style, ""
			for ; x < screen.Width() && screen.CellAt(x, y).Style.Equal(&style); x += max(screen.CellAt(x, y).Width, 1) {
				text += screen.CellAt(x, y).Content
			}
			t.run(margin+start*cellWidth, margin+y*cellHeight, (x-start)*cellWidth, style, text)
		}
	}
	fmt.Println("</svg>")
}

// run draws cells of one style, stretched to their width so that the columns hold in any font.
func (t theme) run(x, y, width int, style uv.Style, text string) {
	ink, paper := t.shade(style.Fg, t.ink), t.shade(style.Bg, t.paper)
	if style.Attrs&uv.AttrReverse != 0 {
		ink, paper = paper, ink
	}
	if paper != t.paper {
		fmt.Printf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", x, y, width, cellHeight, paper)
	}
	if strings.TrimSpace(text) == "" {
		return
	}
	var looks string
	if style.Attrs&uv.AttrBold != 0 {
		looks += ` font-weight="bold"`
	}
	if style.Attrs&uv.AttrFaint != 0 {
		looks += ` opacity=".6"`
	}
	if style.Underline != uv.UnderlineNone {
		looks += ` text-decoration="underline"`
	}
	// Browsers collapse ordinary blanks, and few of their fonts have Claude Code's two symbols.
	text = strings.NewReplacer(" ", "\u00a0", "⎿", "└", "⏸", "‖").Replace(text)
	fmt.Printf(`<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`+"\n", x, y+baseline, width, ink, looks, html.EscapeString(text))
}

func (t theme) shade(c color.Color, usual string) string {
	switch c := c.(type) {
	case nil:
		return usual
	case ansi.BasicColor:
		return t.basic[c%8]
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
