package main

import (
	"fmt"
	"image/color"
	"io"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// drawPlot writes a PNG with a panel of score against size for each task that has results.
func drawPlot(w io.Writer, results map[string][]result) error {
	const (
		padding     = 12
		panelWidth  = 6 * vg.Inch
		panelHeight = 4.5 * vg.Inch
	)
	canvas := vgimg.New(vg.Length(len(results))*panelWidth, panelHeight)
	tiles := draw.Tiles{
		Cols: len(results), Rows: 1, PadX: 2 * padding,
		PadTop: padding, PadBottom: padding, PadLeft: padding, PadRight: padding,
	}
	column := 0
	for _, t := range tasks {
		if len(results[t.name]) == 0 {
			continue
		}
		p, err := panel(t, results[t.name])
		if err != nil {
			return err
		}
		p.Draw(tiles.At(draw.New(canvas), column, 0))
		column++
	}
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

// panel plots a line for each method, through its values of ζ.
func panel(t task, results []result) (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text = t.title
	p.X.Label.Text = "file size, KB (points are marked with ζ)"
	p.Y.Label.Text = strings.ToUpper(t.scores[0])
	p.X.Scale = plot.LogScale{}
	p.X.Tick.Marker = plot.TickerFunc(logTicks)
	colors := map[string]color.Color{
		"qt": color.RGBA{213, 94, 0, 255}, "admm": color.RGBA{204, 121, 167, 255},
		"admmpp": color.RGBA{0, 158, 115, 255}, "staged": color.RGBA{0, 114, 178, 255},
	}
	for i, method := range []string{"staged", "admmpp", "admm", "qt", "dense", "l1", "l2"} {
		var marks plotter.XYLabels
		for _, r := range results {
			if r.row.method == method {
				kilobytes := max(r.number("bytes"), 1) / 1000 // a logarithmic axis has no 0
				marks.XYs = append(marks.XYs, plotter.XY{X: kilobytes, Y: 100 * r.number(t.scores[0])})
				marks.Labels = append(marks.Labels, strings.TrimPrefix(fmt.Sprint(r.row.zeta), "0")) // none if dense
			}
		}
		if len(marks.XYs) == 0 {
			continue
		}
		line, points, err := plotter.NewLinePoints(marks)
		if err != nil {
			return nil, err
		}
		labels, err := plotter.NewLabels(marks)
		if err != nil {
			return nil, err
		}
		if c, ok := colors[method]; ok {
			line.Color, points.Color = c, c
		}
		points.Shape = plotutil.Shape(i)
		points.Radius = 3
		labels.Offset = vg.Point{X: 4, Y: 2}
		p.Add(line, points, labels)
		p.Legend.Add(titles[method], points)
	}
	// The margins leave room for the marks: a factor of size, and points of score.
	const (
		sideMargin   = 1.5
		bottomMargin = 0.1
		topMargin    = 0.2
	)
	p.X.Min, p.X.Max = p.X.Min/sideMargin, p.X.Max*sideMargin
	// A collapsed baseline would squeeze the others together, so only the top points are shown.
	const scoreRange = 5
	p.Y.Min = max(p.Y.Min, p.Y.Max-scoreRange) - bottomMargin
	p.Y.Max += topMargin
	return p, nil
}

// logTicks marks 1, 2 and 5 times each power of ten.
func logTicks(least, most float64) (ticks []plot.Tick) {
	for power := math.Pow(10, math.Floor(math.Log10(least))); power <= most; power *= 10 {
		for _, v := range []float64{power, 2 * power, 5 * power} {
			ticks = append(ticks, plot.Tick{Value: v, Label: fmt.Sprintf("%.6g", v)})
		}
	}
	return ticks
}
