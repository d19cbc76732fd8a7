package fit

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/condense-go/condense/cmd/condense/internal/plots"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/quant"
)

const (
	// maxDrawnBreaks is the most classes that are told apart; more would be a blur.
	maxDrawnBreaks = 64
	maxPlotName    = 48
	largestDrawn   = 1e290
)

// draw writes the histogram with its breaks and, under it, any curve.
func (r *Report) draw(w io.Writer, path string) error {
	const width, height, curveHeight, padding = 8 * vg.Inch, 4 * vg.Inch, 2.75 * vg.Inch, 12
	histogram, err := r.histogramPanel()
	if err != nil {
		return err
	}
	below := vg.Length(0)
	if len(r.Curve) > 0 {
		below = curveHeight
	}
	return plots.WritePage(w, path, width, height+below, func(page draw.Canvas) {
		histogram.Draw(draw.Crop(page, padding, -2*padding, below+padding, -padding))
		if len(r.Curve) == 0 {
			return
		}
		lower := draw.Crop(page, padding, -2*padding, padding, -height)
		tiles := draw.Tiles{Cols: 2, Rows: 1, PadX: 2 * padding}
		cost := func(s quant.Score) float64 { return s.Cost }
		bic := func(s quant.Score) float64 { return s.BIC }
		r.curvePanel("Error against k", costName(r.book().Objective), cost).Draw(tiles.At(lower, 0, 0))
		r.curvePanel("BIC against k (greater is better)", "BIC", bic).Draw(tiles.At(lower, 1, 0))
	})
}

// plotName shortens a user's text to one printable line.
func plotName(text string) string {
	name := []rune(show.Printable(norm.NFC.String(strings.Join(strings.Fields(text), " "))))
	if len(name) > maxPlotName {
		return string(name[:maxPlotName/3]) + "…" + string(name[len(name)-2*maxPlotName/3:])
	}
	return string(name)
}

// plotName returns what the plot calls the data.
func (r *Report) plotName() string {
	if r.IsTable {
		return plotName(r.Classes.Column)
	}
	return plotName(filepath.Base(r.Source))
}

func (r *Report) histogramPanel() (*plot.Plot, error) {
	axis, unit := "value", "levels"
	if r.IsTable {
		axis, unit = r.plotName(), "classes"
	}
	title := fmt.Sprintf("%s: %d %s, %s of the variance explained",
		r.plotName(), len(r.book().Levels), unit, formatShare(*r.Explained))
	p := plots.NewPanel(title, axis)
	p.Title.Padding = 22 // room for the breaks' labels
	p.Y.Label.Text = "count"
	if r.Weighted {
		p.Y.Label.Text = "weight"
	}
	bars := newClassBars(r.Values, r.Weights)
	bars.cuts, bars.exact = r.Classes.Classing().Thresholds, r.Classes.Breaks != nil
	if r.book().Objective == quant.Stochastic {
		bars.cuts = r.book().Levels
	}
	if len(bars.cuts) > maxDrawnBreaks {
		bars.cuts = nil
	}
	ends := slices.Concat(bars.cuts, []float64{bars.low, bars.edge(len(bars.heights))})
	p.X.Min, p.X.Max = slices.Min(ends), slices.Max(ends)
	p.Y.Min, p.Y.Max = 0, 1.05*slices.Max(bars.heights)
	if !isDrawable(p.X.Max-p.X.Min) || !isDrawable(p.Y.Max) {
		return nil, errors.New("the values or weights are too large or too small to draw; rescale them")
	}
	p.X.Tick.Marker, p.Y.Tick.Marker = roundTicks{count: 7}, roundTicks{count: 5, whole: !r.Weighted}
	p.Add(bars)
	return p, nil
}

// isDrawable reports whether an axis of this length leaves the plotting library room to multiply.
func isDrawable(length float64) bool { return length > 1/largestDrawn && length < largestDrawn }

func (r *Report) curvePanel(title, axis string, measure func(quant.Score) float64) *plot.Plot {
	p := plots.NewPanel(title, "k")
	var points, chosen plotter.XYs
	for _, s := range r.Curve {
		point := plotter.XY{X: float64(s.K), Y: measure(s)}
		if drawable := math.Abs(point.Y) < largestDrawn; !drawable {
			continue
		}
		points = append(points, point)
		if s.K == len(r.book().Levels) {
			chosen = append(chosen, point)
		}
	}
	p.Y.Label.Text = axis
	p.X.Tick.Marker, p.Y.Tick.Marker = roundTicks{count: 10, whole: true}, roundTicks{count: 5}
	dots := func(at plotter.XYs, ink color.Color, radius vg.Length) plot.Plotter {
		style := draw.GlyphStyle{Shape: draw.CircleGlyph{}, Color: ink, Radius: radius}
		return &plotter.Scatter{XYs: at, GlyphStyle: style}
	}
	if len(points) > 0 {
		line := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: plots.Palette[0], Width: 1.5}}
		p.Add(line, dots(points, plots.Palette[0], 2), dots(chosen, plots.Palette[1], 4.5))
	}
	return p
}
