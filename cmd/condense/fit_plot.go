package main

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
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/condense-go/condense/quant"
)

const (
	// maxDrawnBreaks is the most classes that are told apart; more would be a blur.
	maxDrawnBreaks = 64
	maxPlotName    = 48
)

var (
	classFills = []color.Color{palette[0], palette[5]}
	breakLine  = draw.LineStyle{Color: palette[1], Width: 1, Dashes: []vg.Length{4, 2}}
)

// draw writes the histogram with its breaks and, under it, any curve.
func (r *fitResult) draw(w io.Writer, format string, values fitBuffer[float64]) error {
	const width, height, curveHeight, padding = 8 * vg.Inch, 4 * vg.Inch, 2.75 * vg.Inch, 12
	histogram, err := r.histogramPanel(values)
	if err != nil {
		return err
	}
	below := vg.Length(0)
	if len(r.curve) > 0 {
		below = curveHeight
	}
	canvas, err := newCanvas(width, height+below, format)
	if err != nil {
		return err
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	histogram.Draw(draw.Crop(page, padding, -2*padding, below+padding, -padding))
	if len(r.curve) > 0 {
		lower, tiles := draw.Crop(page, padding, -2*padding, padding, -height), draw.Tiles{Cols: 2, Rows: 1, PadX: 2 * padding}
		r.curvePanel("Error against k", costName(r.book.Objective), func(s quant.Score) float64 { return s.Cost }).Draw(tiles.At(lower, 0, 0))
		r.curvePanel("BIC against k (greater is better)", "BIC", func(s quant.Score) float64 { return s.BIC }).Draw(tiles.At(lower, 1, 0))
	}
	_, err = canvas.WriteTo(w)
	return err
}

// plotName shortens a user's text to one printable line.
func plotName(text string) string {
	name := []rune(printable(norm.NFC.String(strings.Join(strings.Fields(text), " "))))
	if len(name) > maxPlotName {
		return string(name[:maxPlotName/3]) + "…" + string(name[len(name)-2*maxPlotName/3:])
	}
	return string(name)
}

// plotName returns what the plot calls the data.
func (r *fitResult) plotName() string {
	if r.isTable {
		return plotName(r.column)
	}
	return plotName(filepath.Base(r.source))
}

// noteMissingGlyphs says so if the plot's font cannot show all of a text. An SVG viewer has its own fonts.
func (c *console) noteMissingGlyphs(path, text string) {
	face := font.DefaultCache.Lookup(plot.DefaultFont, 1).Face
	isMissing := func(r rune) bool {
		glyph, err := face.GlyphIndex(nil, r)
		return err != nil || glyph == 0
	}
	if plotFormat(path) != "svg" && strings.ContainsFunc(text, isMissing) {
		c.notef("%s: the plot's font lacks some characters of %q; a .svg plot shows them", path, text)
	}
}

func (r *fitResult) histogramPanel(values fitBuffer[float64]) (*plot.Plot, error) {
	name, axis, unit := r.plotName(), "value", "levels"
	if r.isTable {
		axis, unit = name, "classes"
	}
	p := newPanel(fmt.Sprintf("%s: %d %s, %s of the variance explained", name, len(r.book.Levels), unit, formatShare(float64(*r.explained))), axis)
	if p.Y.Label.Text = "count"; r.weighted {
		p.Y.Label.Text = "weight"
	}
	bars := newClassBars(values)
	if bars.cuts = r.classing().Thresholds; r.book.Objective == quant.Stochastic {
		bars.cuts = r.book.Levels
	}
	if len(bars.cuts) > maxDrawnBreaks {
		bars.cuts = nil
	}
	bars.exact = r.breaks != nil
	ends := slices.Concat(bars.cuts, []float64{bars.low, bars.edge(len(bars.heights))})
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = slices.Min(ends), slices.Max(ends), 0, 1.05*slices.Max(bars.heights)
	if span := p.X.Max - p.X.Min; !(span > 1e-290 && span < 1e290 && p.Y.Max > 1e-290 && p.Y.Max < 1e290) {
		return nil, errors.New("the values or weights are too large or too small to draw; rescale them")
	}
	p.X.Tick.Marker, p.Y.Tick.Marker, p.Title.Padding = roundTicks{count: 7}, roundTicks{count: 5, whole: !r.weighted}, 22
	p.Add(bars)
	return p, nil
}

// classBars is a histogram whose bars change colour at each cut.
type classBars struct {
	low, width float64
	heights    []float64
	cuts       []float64
	exact      bool // the cuts are labelled with all their digits
}

// newClassBars gives the bars a round width and round edges, so that values with
// few digits fill them evenly.
func newClassBars(values fitBuffer[float64]) *classBars {
	low, high, whole := math.Inf(1), math.Inf(-1), true
	for _, v := range values.x {
		if isFinite(v) {
			low, high, whole = min(low, v), max(high, v), whole && v == math.Trunc(v)
		}
	}
	count := min(max(2*math.Sqrt(float64(len(values.x))), 30), 120)
	b := &classBars{width: roundStep(max((high-low)/count, math.Abs(low)*1e-14))}
	if low == high {
		b.width = roundStep(math.Abs(low) / count)
	}
	if whole {
		b.width = max(b.width, 1)
	}
	// A bar includes its upper edge, as a class does.
	const slack = 1e-9
	b.low = (math.Ceil(low/b.width-slack) - 1) * b.width
	if whole && b.width == 1 {
		b.low += 0.5
	}
	bar := func(v float64) int {
		if at := math.Ceil((v-b.low)/b.width-slack) - 1; at > 0 {
			return int(min(at, 2*count))
		}
		return 0
	}
	b.heights = make([]float64, bar(high)+1)
	for i, v := range values.x {
		if isFinite(v) {
			b.heights[bar(v)] += values.weight(i)
		}
	}
	return b
}

func (b *classBars) edge(i int) float64 { return b.low + float64(i)*b.width }

// Plot implements plot.Plotter.
func (b *classBars) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	// Each class is one outline, so that no seams show between its bars.
	for class := range len(b.cuts) + 1 {
		from, to := p.X.Min, p.X.Max
		if class > 0 {
			from = b.cuts[class-1]
		}
		if class < len(b.cuts) {
			to = b.cuts[class]
		}
		var outline []vg.Point
		for i, height := range b.heights {
			if left, right := max(b.edge(i), from), min(b.edge(i+1), to); left < right {
				top := y(0)
				if height > 0 {
					top = max(y(height), top+1) // a lone outlier stays visible
				}
				outline = append(outline, vg.Point{X: x(left), Y: top}, vg.Point{X: x(right), Y: top})
			}
		}
		if n := len(outline); n > 0 {
			c.FillPolygon(classFills[class%2], append(outline, vg.Point{X: outline[n-1].X, Y: y(0)}, vg.Point{X: outline[0].X, Y: y(0)}))
		}
	}

	style := p.X.Tick.Label
	style.Color, style.XAlign, style.YAlign = breakLine.Color, draw.XCenter, draw.YBottom
	taken := vg.Length(math.Inf(-1)) // where the last label ends
	for _, cut := range b.cuts {
		c.StrokeLine2(breakLine, x(cut), c.Min.Y, x(cut), c.Max.Y)
		label := formatExact(cut)
		if !b.exact || len(label) > 12 {
			label = formatToStep(cut, b.width/10)
		} else if cut == math.Trunc(cut) {
			label = formatToStep(cut, 1)
		}
		if half := style.Width(label)/2 + 2; x(cut)-half > taken {
			c.FillText(style, vg.Point{X: x(cut), Y: c.Max.Y + 2}, label)
			taken = x(cut) + half
		}
	}
}

func (r *fitResult) curvePanel(title, axis string, measure func(quant.Score) float64) *plot.Plot {
	p := newPanel(title, "k")
	var points, chosen plotter.XYs
	for _, s := range r.curve {
		if point := (plotter.XY{X: float64(s.K), Y: measure(s)}); math.Abs(point.Y) < 1e290 {
			if points = append(points, point); s.K == len(r.book.Levels) {
				chosen = append(chosen, point)
			}
		}
	}
	p.Y.Label.Text, p.X.Tick.Marker, p.Y.Tick.Marker = axis, roundTicks{count: 10, whole: true}, roundTicks{count: 5}
	if len(points) > 0 {
		p.Add(&plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: palette[0], Width: 1.5}},
			&plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Shape: draw.CircleGlyph{}, Color: palette[0], Radius: 2}},
			&plotter.Scatter{XYs: chosen, GlyphStyle: draw.GlyphStyle{Shape: draw.CircleGlyph{}, Color: palette[1], Radius: 4.5}})
	}
	return p
}

// roundTicks marks an axis at no more than about count round numbers.
type roundTicks struct {
	count float64
	whole bool
}

// Ticks implements plot.Ticker.
func (t roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	step := roundStep((high - low) / (t.count + 1))
	if t.whole {
		step = max(step, 1)
	}
	for i := range int(t.count) + 2 {
		if v := (math.Ceil(low/step) + float64(i)) * step; v <= high {
			ticks = append(ticks, plot.Tick{Value: v, Label: formatToStep(v, step)})
		}
	}
	return ticks
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that is at least v.
func roundStep(v float64) float64 {
	if v <= 0 || !isFinite(v) {
		return 1
	}
	power := math.Pow10(int(math.Floor(math.Log10(v))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= v {
			return factor * power
		}
	}
	return 10 * power
}

// formatToStep writes v with the digits that tell it from numbers a step away.
func formatToStep(v, step float64) string {
	if v == 0 {
		return "0"
	}
	switch size := math.Abs(v); {
	case step >= 1e9 && size >= 1e12:
		return fmt.Sprintf("%.6g", v)
	case step >= 1 && size >= 1e4 && size < 1e12:
		return formatCount(int64(math.Round(v)))
	}
	return formatDigits(v, int(min(max(math.Ceil(math.Log10(math.Abs(v)/step))+1, 1), 17)))
}
