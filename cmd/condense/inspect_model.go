package main

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/condense-go/condense/models"
)

// holdsModel looks at the start of a file, or of stdin, and uses up nothing.
// A fault is left for whoever opens the file next.
func (c *console) holdsModel(path string) bool {
	file, inPlace := c.stdin.(*os.File)
	switch {
	case path != "-":
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return false
		}
		if file, err = os.Open(path); err != nil {
			return false
		}
		defer func() { _ = file.Close() }() // only read
	case c.typed:
		return false
	case !inPlace || c.stdinInfo == nil || !c.stdinInfo.Mode().IsRegular():
		stream := bufio.NewReader(c.stdin)
		c.stdin = stream
		head, _ := stream.Peek(modelHeadSize)
		return models.IsModel(head)
	}
	head := make([]byte, modelHeadSize)
	_, _ = file.ReadAt(head, 0)
	return models.IsModel(head)
}

// inspectModel prints what a model file holds.
func inspectModel(ctx context.Context, c *console, path string, asJSON bool) error {
	file, err := c.loadModel(ctx, path)
	if err != nil {
		return err
	}
	info := file.Info
	if asJSON {
		return c.printJSON(forJSON(info))
	}
	t := newTable()
	addModelRows(t, info)
	for _, name := range slices.Sorted(maps.Keys(info.Unconstrained)) {
		t.add(name, formatWeights(info.Unconstrained[name]))
	}
	t.add("features", formatCount(info.Features))
	if info.FalseMatch > 0 {
		t.add("false match", "1 unknown feature in "+formatCount(int64(math.Round(min(1/info.FalseMatch, 1e18)))))
	} else {
		t.add("false match", "never")
	}
	c.printTable(t)
	if len(info.Levels) == 0 {
		return nil
	}
	t = newTable(">level", ">weights")
	for i, level := range info.Levels {
		t.add(fmt.Sprintf("%.6g", level), formatCount(info.Counts[i]))
	}
	c.printf("\n")
	c.printTable(t)
	return nil
}

func addModelRows(t *table, info *models.Info) {
	a := info.Attributes
	t.add("model", fmt.Sprintf("%s (%s on %s)", info.Kind, a["algorithm"], a["input"]))
	t.add("labels", firstFew(info.Labels))
	if info.Dense {
		t.add("method", "dense")
	} else {
		t.add("method", fmt.Sprintf("%s (%s, at iteration %s)", a["method"], a["stop"], a["iterations"]))
		if positive := positiveLevels(info.Levels); len(positive) > 0 {
			t.add("levels", "0 and ± "+formatWeights(positive))
		} else {
			t.add("levels", "only 0")
		}
	}
	addSizeRows(t, info)
}

func addSizeRows(t *table, info *models.Info) {
	t.add("#nzF", formatCount(info.NonZero))
	t.add("#DoF", formatCount(info.Distinct))
	t.add("unconstrained", formatCount(countUnconstrained(info)))
	t.add("bytes", formatCount(info.Bytes))
}

func countUnconstrained(info *models.Info) (n int) {
	for _, weights := range info.Unconstrained {
		n += len(weights)
	}
	return n
}

func positiveLevels(levels []float64) (sizes []float64) {
	for _, level := range levels {
		sizes = append(sizes, math.Abs(level))
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

func formatWeights(weights []float64) string {
	words := make([]string, len(weights))
	for i, w := range weights {
		words[i] = fmt.Sprintf("%.4g", w)
	}
	return firstFew(words)
}

// firstFew lists words, but of a long list only the start.
func firstFew(words []string) string {
	const limit = 12
	if len(words) > limit {
		return fmt.Sprintf("%s and %s more", strings.Join(words[:limit], " "), formatCount(len(words)-limit))
	}
	return strings.Join(words, " ")
}
