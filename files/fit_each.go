package files

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/quant"
)

// Each says what [FitEach] fits apart.
type Each struct {
	// Columns, and then ColumnNumbers, which count from 1, are fitted after any column of the settings.
	Columns       []string `json:"columns,omitempty"`
	ColumnNumbers []int    `json:"column_numbers,omitempty"`
	// By names a column. The rows that have the same text in it are a group.
	By string `json:"by,omitempty"`
}

// FitEach is [Fit] for several columns of a table, or for each group of its rows, or both. It reads the
// files once, and shares the threads among the fits. It returns a result for each column and, within that,
// for each group that has values, in the order of the rows. With a zero Each, that is the one of Fit.
func FitEach(ctx context.Context, files []*File, s FitSettings, each Each) ([]*FitResult, error) {
	if slices.Contains(each.Columns, "") || slices.ContainsFunc(each.ColumnNumbers, func(n int) bool { return n < 1 }) {
		return nil, errors.New("a column needs a name, or a number from 1")
	}
	job, err := newFitJob(ctx, files, s)
	if err != nil {
		return nil, err
	}
	job.each = each
	var results []*FitResult
	err = job.readAsEither(ctx, func(sheets []*sheet) (err error) {
		results, err = job.fitTables(ctx, sheets)
		return err
	}, func() error {
		fit := job.fitArrays
		if job.needsValues() {
			fit = job.fitLoadedWhole
		}
		result, err := fit(ctx)
		results = []*FitResult{result}
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, r := range results {
		job.warnOfNoData(r)
	}
	return results, nil
}

// readAsEither calls one function for tables, or the other for arrays and plain numbers. Text that could be
// either is plain numbers, unless they cannot be read. Released programs rely on this one guess: add no other.
func (j *fitJob) readAsEither(ctx context.Context, asTables func([]*sheet) error, asArrays func() error) error {
	sheets, mustBeTables, err := j.findSheets(ctx, j.asksForTable())
	if err != nil {
		return err
	}
	if mustBeTables || sheets != nil && (j.WriteBack || j.savedColumn() != "") {
		return asTables(sheets)
	}
	err = asArrays()
	_, isUnreadable := errors.AsType[unreadableError](err)
	switch {
	case isUnreadable && sheets != nil:
		return asTables(sheets)
	case isUnreadable:
		return remedy.Swap(err, remedy.GiveOneColumn, remedy.ReadAsTable)
	case err == nil:
		j.data.warnOfHeadings(j.warn)
	}
	return err
}

// place names a result's values, in a message that could be about others too.
func (r *FitResult) place() string {
	switch {
	case r.Group != nil:
		return fmt.Sprintf("%s: column %.60q where %.60q is %.60q",
			r.Source, r.Classes.Column, r.Group.Column, r.Group.Text)
	case r.IsTable:
		return fmt.Sprintf("%s: column %.60q", r.Source, r.Classes.Column)
	}
	return r.Source
}

// warnOfNoData tells of an end class that is one value of the kind that stands for no data.
func (j *fitJob) warnOfNoData(r *FitResult) {
	book, typ := &r.Classes.Codebook, j.data.parts[0].values.Type
	if len(book.Counts) < 2 {
		return
	}
	for _, end := range []int{0, len(book.Counts) - 1} {
		v := book.Min[end]
		// A lone value counts too if it is negative, as few measurements are.
		isRepeated := book.Counts[end] > 1 || book.Counts[end] == 1 && v < 0 && v > -math.MaxInt32
		if !isRepeated || book.Max[end] != v || !typ.LooksLikeNoData(v) {
			continue
		}
		text := formatCode(v, typ)
		j.warn(remedy.NameNoData.With(text, fmt.Errorf("%s: the value %s has a class to itself", r.place(), text)))
	}
}

// formatCode writes a value so that it is read again as the same element of its type.
func formatCode(v float64, typ dtype.Type) string {
	const longestWhole = 1e19
	size := 64
	if typ.FitsFloat32() {
		size = 32
	}
	switch {
	case math.Abs(v) > longestWhole:
		return strconv.FormatFloat(v, 'g', -1, size)
	case v == math.Trunc(v):
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'f', -1, size)
}

// Channels is what a fit under several columns of weights found, beside its codebook. See [quant.Channels].
type Channels struct {
	Columns []string
	Means   [][]float64
	SSE     float64
}

func (j *fitJob) fitChannels(ctx context.Context, s *series, r *FitResult, start time.Time) error {
	r.Passes, r.Loading = 1, time.Since(start)
	found, err := quant.FitChannels(s.x, s.weights, j.levels(), j.options(ctx, 8*int64(len(s.x)*(1+len(s.weights))))...)
	if err != nil {
		return j.explain(err)
	}
	r.Classes.Codebook, r.Classes.Breaks = found.Codebook, found.Codebook.RoundBreaks()
	r.Channels.Means, r.Channels.SSE = found.Means, found.SSE
	r.Elapsed = time.Since(start)
	if j.KeepValues || j.WriteBack {
		r.Values, r.Weights = s.x, make([]float64, len(s.x))
		for _, weights := range s.weights {
			for i, w := range weights {
				r.Weights[i] += w
			}
		}
	}
	return nil
}
