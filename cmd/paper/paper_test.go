package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRowsStartFromDenseRows(t *testing.T) {
	for _, task := range tasks {
		var before []string
		for _, r := range task.rows() {
			require.NotContains(t, before, r.name())
			require.Contains(t, titles, r.method)
			require.True(t, r.start == "" || slices.Contains(before, r.start), r.name())
			before = append(before, r.name())
		}
	}
}

func TestStoredRowsAreNotRunAgain(t *testing.T) {
	o := options{
		Condense: "no-such-program", Out: t.TempDir(),
		Task: []string{"tagger"}, Rows: regexp.MustCompile("^staged-4$"),
	}
	store := func(flags string) {
		report := map[string]any{"f1": 0.8125, "comp": 0.5, "bytes": 99000}
		data, err := json.Marshal(result{Flags: strings.Fields(flags), Seconds: 7, Test: report})
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(o.path(tasks[0], "staged-4", ".json"), data, 0o666))
	}
	store("--zeta 3")
	require.ErrorContains(t, o.run(t.Context()), "condense train")
	store("--zeta 4")
	done, ok := o.stored(tasks[0], row{method: "staged", zeta: 4, flags: "--zeta 4"})
	require.True(t, ok)
	table := formatTables(map[string][]result{"tagger": {done}})
	require.Contains(t, table, "| default | 4 | 81.25 | 50.00 | 0 | 0 | 0 | 99 | 7 |")
	if !testing.Short() {
		require.NoError(t, o.run(t.Context()))
		require.FileExists(t, filepath.Join(o.Out, "plot.png"))
	}
}
