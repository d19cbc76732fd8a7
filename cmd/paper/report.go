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

// formatTables returns a Markdown table for each task that has results.
func formatTables(results map[string][]result) string {
	text := ""
	for _, t := range tasks {
		if len(results[t.name]) == 0 {
			continue
		}
		text += fmt.Sprintf("## %s\n\n| model | ζ | %s | #nzF | #DoF | unconstrained | KB | CPU s |\n|---|%s\n",
			t.title, strings.ToUpper(strings.Join(t.scores, " | ")), strings.Repeat("--:|", len(t.scores)+6))
		for _, r := range results[t.name] {
			cells := []string{titles[r.row.method], ""}
			if r.row.zeta > 0 {
				cells[1] = fmt.Sprint(r.row.zeta)
			}
			for _, key := range t.scores {
				cells = append(cells, fmt.Sprintf("%.2f", 100*r.number(key)))
			}
			for _, v := range []float64{r.number("nzf"), r.number("dof"), r.number("unconstrained"), r.number("bytes") / 1000, r.Seconds} {
				cells = append(cells, fmt.Sprintf("%.0f", v))
			}
			text += "| " + strings.Join(cells, " | ") + " |\n"
		}
		text += "\n"
	}
	return text
}

// drawPlot writes a PNG with a panel of score against size for each task that has results.
func drawPlot(w io.Writer, results map[string][]result) error {
	const padding = 12
	canvas := vgimg.New(vg.Length(len(results))*6*vg.Inch, 4.5*vg.Inch)
	tiles := draw.Tiles{Cols: len(results), Rows: 1, PadX: 2 * padding, PadTop: padding, PadBottom: padding, PadLeft: padding, PadRight: padding}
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

func panel(t task, results []result) (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = t.title, "file size, KB (points are marked with ζ)", strings.ToUpper(t.scores[0])
	p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
	colors := map[string]color.Color{
		"qt": color.RGBA{213, 94, 0, 255}, "admm": color.RGBA{204, 121, 167, 255},
		"admmpp": color.RGBA{0, 158, 115, 255}, "staged": color.RGBA{0, 114, 178, 255},
	}
	for i, method := range []string{"staged", "admmpp", "admm", "qt", "dense", "l1", "l2"} {
		var marks plotter.XYLabels
		for _, r := range results {
			if r.row.method == method {
				marks.XYs = append(marks.XYs, plotter.XY{X: max(r.number("bytes"), 1) / 1000, Y: 100 * r.number(t.scores[0])})
				marks.Labels = append(marks.Labels, strings.TrimPrefix(fmt.Sprint(r.row.zeta), "0"))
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
		points.Shape, points.Radius, labels.Offset = plotutil.Shape(i), 3, vg.Point{X: 4, Y: 2}
		p.Add(line, points, labels)
		p.Legend.Add(titles[method], points)
	}
	p.X.Min, p.X.Max = p.X.Min/1.5, p.X.Max*1.5
	// A collapsed baseline would squeeze the others together.
	p.Y.Min, p.Y.Max = max(p.Y.Min, p.Y.Max-5)-0.1, p.Y.Max+0.2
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
