package fit

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/condense-go/condense/cmd/condense/internal/plots"
)

var (
	classFills = []color.Color{plots.Palette[0], plots.Palette[5]}
	breakLine  = draw.LineStyle{Color: plots.Palette[1], Width: 1, Dashes: []vg.Length{4, 2}}
)

// classBars is a histogram whose bars change colour at each cut.
type classBars struct {
	low, width float64
	heights    []float64
	cuts       []float64
	exact      bool // the cuts are labelled with all their digits
}

// newClassBars gives the bars a round width and round edges, so that values with
// few digits fill them evenly.
func newClassBars(x, weights []float64) *classBars {
	low, high := math.Inf(1), math.Inf(-1)
	whole := true
	for _, v := range x {
		if isFinite(v) {
			low, high = min(low, v), max(high, v)
			whole = whole && v == math.Trunc(v)
		}
	}
	count := min(max(2*math.Sqrt(float64(len(x))), 30), 120) // the square-root rule, doubled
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
	for i, v := range x {
		if isFinite(v) && weights != nil {
			b.heights[bar(v)] += weights[i]
		} else if isFinite(v) {
			b.heights[bar(v)]++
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
			outline = append(outline, vg.Point{X: outline[n-1].X, Y: y(0)}, vg.Point{X: outline[0].X, Y: y(0)})
			c.FillPolygon(classFills[class%2], outline)
		}
	}
	b.plotCuts(c, x, p.X.Tick.Label)
}

// plotCuts draws a line at each cut, and labels those that have room.
func (b *classBars) plotCuts(c draw.Canvas, x func(float64) vg.Length, style draw.TextStyle) {
	style.Color = breakLine.Color
	style.XAlign, style.YAlign = draw.XCenter, draw.YBottom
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
