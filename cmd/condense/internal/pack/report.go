package pack

import (
	"fmt"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/files"
)

func printReport(c *console.Console, r *files.PackReport) {
	t := show.NewTable("tensor", "type", "shape", ">weights", ">bits/weight", ">error", ">worst row", "")
	figures := func(bitsPerWeight, relativeError float64) []any {
		return []any{fmt.Sprintf("%.3f", bitsPerWeight), fmt.Sprintf("%#.3g", relativeError)}
	}
	copied := 0
	for _, row := range r.Tensors {
		cells := []any{row.Name, row.Type, show.Shape(row.Shape), show.Count(row.Weights)}
		switch {
		case row.SameAs != "":
			cells = append(cells, "", "", "", "same as "+row.SameAs)
		case row.Copied != "":
			cells = append(cells, "", "", "", "copied: "+row.Copied)
		default:
			cells = append(cells, figures(row.BitsPerWeight, row.Error)...)
			cells = append(cells, fmt.Sprintf("%#.3g in %d", row.WorstRowError, row.WorstRow))
		}
		t.Add(cells...)
		if row.Copied != "" {
			copied++
		}
	}
	if r.Weights > 0 {
		t.Add(append([]any{"total packed", "", "", show.Count(r.Weights)}, figures(r.BitsPerWeight, r.Error)...)...)
	}
	c.PrintTable(t)
	c.Printf("\n%s packed, %s copied; %s became %s\n",
		show.Count(len(r.Tensors)-copied), show.Count(copied), show.Bytes(r.InputBytes), show.Bytes(r.OutputBytes))
}
