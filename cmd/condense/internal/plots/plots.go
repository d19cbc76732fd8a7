// Package plots has what the commands' plots share: their formats, colours and pages.
package plots

import (
	"fmt"
	"image/color"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/condense-go/condense/internal/format"
)

// Palette is Okabe and Ito's, which colour-blind readers can tell apart.
var Palette = []color.Color{
	color.RGBA{0, 114, 178, 255}, color.RGBA{213, 94, 0, 255}, color.RGBA{0, 158, 115, 255},
	color.RGBA{204, 121, 167, 255}, color.RGBA{230, 159, 0, 255}, color.RGBA{86, 180, 233, 255},
}

// CheckPath checks --plot, whose extension chooses the format.
func CheckPath(path string) error {
	if path != "" && !slices.Contains([]string{"png", "svg", "pdf"}, format.Extension(path)) {
		return fmt.Errorf("--plot: %q does not end in .png, .svg or .pdf", path)
	}
	return nil
}

// WritePage writes what paint draws on a white page, in the format of a path.
func WritePage(w io.Writer, path string, width, height vg.Length, paint func(page draw.Canvas)) error {
	canvas, err := newCanvas(width, height, format.Extension(path))
	if err != nil {
		return err
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	paint(page)
	_, err = canvas.WriteTo(w)
	return err
}

// NewPanel returns an empty plot.
func NewPanel(title, xLabel string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.Title.Padding = title, 8
	p.X.Label.Text = xLabel
	return p
}

// LacksGlyphs reports whether a plot at path cannot show all of a text. An SVG viewer has its own fonts.
func LacksGlyphs(path, text string) bool {
	face := font.DefaultCache.Lookup(plot.DefaultFont, 1).Face
	return format.Extension(path) != "svg" && strings.ContainsFunc(text, func(r rune) bool {
		glyph, err := face.GlyphIndex(nil, r)
		return err != nil || glyph == 0
	})
}
