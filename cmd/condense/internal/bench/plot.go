package bench

import (
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/condense-go/condense/cmd/condense/internal/plots"
	"github.com/condense-go/condense/cmd/condense/internal/show"
)

const panelWidth, panelHeight = 6 * vg.Inch, 4.25 * vg.Inch

// draw writes one picture, with a panel for the kernels, for each k, for the paper and for the suite.
func (r *results) draw(w io.Writer, path string) error {
	var panels []*plot.Plot
	if len(r.Kernels) > 0 {
		panels = append(panels, r.kernelPanel())
	}
	panels = append(panels, r.fitPanels()...)
	if len(r.Paper) > 0 {
		panels = append(panels, r.paperPanel())
	}
	if len(r.Suite) > 0 {
		panels = append(panels, r.suitePanel())
	}

	const padding = 12
	tiles := draw.Tiles{
		Cols: min(len(panels), 2), Rows: (len(panels) + 1) / 2,
		PadX: 2 * padding, PadY: 2 * padding, PadTop: padding, PadBottom: padding, PadLeft: padding, PadRight: padding,
	}
	width, height := vg.Length(tiles.Cols)*panelWidth, vg.Length(tiles.Rows)*panelHeight
	return plots.WritePage(w, path, width, height, func(page draw.Canvas) {
		for i, panel := range panels {
			panel.Draw(tiles.At(page, i%tiles.Cols, i/tiles.Cols))
		}
	})
}

func (r *results) kernelPanel() *plot.Plot {
	var bars []bar
	for timings := range slices.Chunk(r.Kernels, len(r.Machine.Backends)) {
		fastest := timings[len(timings)-1]
		bars = append(bars, bar{fastest.Kernel, fastest.Speedup})
	}
	backend := r.Kernels[len(r.Kernels)-1].Backend
	return barPanel("Kernels on "+r.Machine.Name(), fmt.Sprintf("speed of %s over generic", backend), bars)
}

// fitPanels draws time against n or, for a single n, a bar for each distribution.
func (r *results) fitPanels() (panels []*plot.Plot) {
	var ks []string
	for _, f := range r.Fits {
		if !slices.Contains(ks, f.levels()) {
			ks = append(ks, f.levels())
		}
	}
	for _, k := range ks {
		var (
			bars   []bar
			curves curveSet
			first  = r.Fits[0]
			title  = fmt.Sprintf("Fits at k=%s: %s", k, first.conditions())
		)
		for _, f := range r.Fits {
			if f.levels() != k {
				continue
			}
			if f.Distribution == first.Distribution {
				curves.add("slices.Sort", f.N, f.SortSeconds).dashes = plotutil.Dashes(1)
				curves.add("one read", f.N, f.ReadSeconds).dashes = plotutil.Dashes(2)
			}
			curves.add(f.Distribution, f.N, f.Seconds)
			bars = append(bars, bar{f.Distribution, f.SortSeconds / f.Seconds})
		}
		if first.N == r.Fits[len(r.Fits)-1].N {
			panels = append(panels,
				barPanel(title+", n="+show.Count(first.N), "speed over slices.Sort of normal values", bars))
		} else {
			panels = append(panels, curves.panel(title))
		}
	}
	return panels
}

func (r *results) paperPanel() *plot.Plot {
	labels := map[string]string{
		"quadratic": "quadratic (exact)", "bisection": "bisection (inexact)", "pruned": "pruned (exact, the default)",
	}
	var curves curveSet
	for _, timing := range r.Paper {
		curves.add(labels[timing.Method], timing.N, timing.Seconds)
	}
	return curves.panel("Nine symmetric levels of normal values, " + describeThreads(r.Paper[0].Threads))
}

func (r *results) suitePanel() *plot.Plot {
	var bars []bar
	for _, f := range r.Suite {
		bars = append(bars, bar{f.label(), f.SortSeconds / f.Seconds})
	}
	return barPanel("Suite: "+describeThreads(r.Suite[0].Threads), "speed over slices.Sort of normal values", bars)
}

type bar struct {
	name  string
	value float64
}

func barPanel(title, axis string, bars []bar) *plot.Plot {
	p := plots.NewPanel(title, axis)
	var (
		names  []string
		values plotter.Values
	)
	for _, b := range slices.Backward(bars) {
		names, values = append(names, b.name), append(values, b.value)
	}
	width := vg.Length(min(14, 160/float64(len(bars))))
	chart := &plotter.BarChart{Values: values, Width: width, Color: plots.Palette[0], Horizontal: true}
	labels := &plotter.Labels{Offset: vg.Point{X: 3}}
	style := p.Y.Tick.Label
	style.XAlign, style.YAlign = draw.XLeft, draw.YCenter
	for i, value := range values {
		labels.XYs = append(labels.XYs, plotter.XY{X: value, Y: float64(i)})
		labels.Labels, labels.TextStyle = append(labels.Labels, formatRatio(value)), append(labels.TextStyle, style)
	}
	p.Add(chart, labels)
	p.NominalY(names...)
	p.Y.Min, p.Y.Max = -0.5, float64(len(bars))-0.5
	return p
}

// curve is time against n. A dashed one is a baseline.
type curve struct {
	name   string
	points plotter.XYs
	dashes []vg.Length
}

type curveSet []*curve

// add extends the named curve, and returns it.
func (s *curveSet) add(name string, n int, seconds float64) *curve {
	at := slices.IndexFunc(*s, func(c *curve) bool { return c.name == name })
	if at < 0 {
		at, *s = len(*s), append(*s, &curve{name: name})
	}
	c := (*s)[at]
	c.points = append(c.points, plotter.XY{X: float64(n), Y: seconds})
	return c
}

func (s curveSet) panel(title string) *plot.Plot {
	p := plots.NewPanel(title, "values")
	p.Y.Label.Text, p.Legend.YPosition = "time", draw.PosCenter
	p.Legend.Top = true
	p.Legend.Left = true
	p.Legend.XOffs = 6
	p.Legend.TextStyle.Font.Size = 10
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{225}, color.Gray{225}
	p.Add(grid)
	solid := 0
	for _, c := range s {
		line := &plotter.Line{XYs: c.points}
		line.LineStyle = draw.LineStyle{Color: color.Gray{90}, Width: 1.5, Dashes: c.dashes}
		dots := &plotter.Scatter{XYs: c.points}
		dots.GlyphStyle = draw.GlyphStyle{Shape: draw.CircleGlyph{}, Color: line.Color}
		if c.dashes == nil {
			line.Color = plots.Palette[solid%len(plots.Palette)]
			shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}}
			shape := shapes[solid/len(plots.Palette)%len(shapes)]
			dots.GlyphStyle = draw.GlyphStyle{Shape: shape, Color: line.Color, Radius: 2.5}
			solid++
		}
		p.Add(line, dots)
		p.Legend.Add(c.name, line, dots)
	}
	if len(s) > 6 { // a long legend needs a margin of its own
		p.X.Min /= max(10, math.Cbrt(p.X.Max/p.X.Min))
	}
	logarithmic(&p.X, func(n float64) string { return show.Count(int64(math.Round(n))) })
	logarithmic(&p.Y, show.Seconds)
	return p
}

// logarithmic widens an axis to whole decades, and labels each.
func logarithmic(axis *plot.Axis, format func(float64) string) {
	const slack = 1e-9 // Log10 is not exact at powers of ten
	low := int(math.Floor(math.Log10(axis.Min) + slack))
	high := max(int(math.Ceil(math.Log10(axis.Max)-slack)), low+1)
	var ticks plot.ConstantTicks
	for power := low; power <= high; power++ {
		ticks = append(ticks, plot.Tick{Value: math.Pow10(power), Label: format(math.Pow10(power))})
	}
	axis.Scale, axis.Tick.Marker = plot.LogScale{}, ticks
	axis.Min, axis.Max = math.Pow10(low), math.Pow10(high)
}
