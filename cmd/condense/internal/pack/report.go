package pack

import (
	"fmt"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/files"
)

func printReport(c *console.Console, r *files.PackReport) {
	t := show.NewTable("tensor", "type", "shape", ">weights", ">bits/weight", ">error", "")
	figures := func(bitsPerWeight, relativeError float64) []any {
		return []any{fmt.Sprintf("%.3f", bitsPerWeight), fmt.Sprintf("%#.3g", relativeError)}
	}
	copied := 0
	for _, row := range r.Tensors {
		cells := []any{row.Name, row.Type, show.Shape(row.Shape), show.Count(row.Weights)}
		if row.Copied != "" {
			t.Add(append(cells, "", "", "copied: "+row.Copied)...)
			copied++
		} else {
			t.Add(append(cells, figures(row.BitsPerWeight, row.Error)...)...)
		}
	}
	if r.Weights > 0 {
		t.Add(append([]any{"total packed", "", "", show.Count(r.Weights)}, figures(r.BitsPerWeight, r.Error)...)...)
	}
	c.PrintTable(t)
	c.Printf("\n%s packed, %s copied; %s became %s\n",
		show.Count(len(r.Tensors)-copied), show.Count(copied), show.Bytes(r.InputBytes), show.Bytes(r.OutputBytes))
}
