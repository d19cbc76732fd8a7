package main

import (
	"fmt"
	"strings"
)

// formatTables returns a Markdown table for each task that has results.
func formatTables(results map[string][]result) string {
	const otherNumbers = 6 // the columns beside the model and its scores
	text := ""
	for _, t := range tasks {
		if len(results[t.name]) == 0 {
			continue
		}
		text += fmt.Sprintf("## %s\n\n| model | ζ | %s | #nzF | #DoF | unconstrained | KB | CPU s |\n|---|%s\n",
			t.title, strings.ToUpper(strings.Join(t.scores, " | ")), strings.Repeat("--:|", len(t.scores)+otherNumbers))
		for _, r := range results[t.name] {
			cells := []string{titles[r.row.method], ""}
			if r.row.zeta > 0 {
				cells[1] = fmt.Sprint(r.row.zeta)
			}
			for _, key := range t.scores {
				cells = append(cells, fmt.Sprintf("%.2f", 100*r.number(key)))
			}
			costs := []float64{
				r.number("nzf"), r.number("dof"), r.number("unconstrained"), r.number("bytes") / 1000, r.Seconds,
			}
			for _, v := range costs {
				cells = append(cells, fmt.Sprintf("%.0f", v))
			}
			text += "| " + strings.Join(cells, " | ") + " |\n"
		}
		text += "\n"
	}
	return text
}
