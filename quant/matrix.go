package quant

import (
	"errors"
	"fmt"

	"github.com/condense-go/condense/internal/grow"
	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/quant/internal/column"
	"github.com/condense-go/condense/quant/internal/job"
)

// FitRows fits each group of rows of x, a row-major matrix with the given number
// of columns. A group of 1 is every row alone; the last group may be smaller.
// Weights have the shape of x. Each codebook is what [Fit] gives for that part.
func FitRows[T Value](x []T, columns, group, k int, opts ...Option) ([]Codebook, error) {
	return fitMatrix(&matrix{whole: columnOf(x), columns: columns, group: group}, k, opts)
}

// FitColumns is [FitRows] for each group of columns, whose values are taken row by row.
func FitColumns[T Value](x []T, columns, group, k int, opts ...Option) ([]Codebook, error) {
	return fitMatrix(&matrix{whole: columnOf(x), columns: columns, group: group, byColumn: true}, k, opts)
}

// matrix is the task of fitting every part.
type matrix struct {
	whole          column.Column
	columns, group int
	byColumn       bool

	job     job.Job
	lines   int // rows or columns
	books   []Codebook
	workers []matrixWorker
}

type matrixWorker struct {
	ws     Workspace
	copied column.Column
}

func fitMatrix(m *matrix, k int, opts []Option) ([]Codebook, error) {
	r, err := newRequest(k, opts)
	if err != nil {
		return nil, err
	}
	if err := r.attach(&m.whole); err != nil {
		return nil, err
	}
	n := m.whole.Len()
	switch {
	case n == 0:
		return nil, ErrEmpty
	case m.columns < 1 || n%m.columns != 0:
		return nil, fmt.Errorf("%d values do not fill rows of %d columns", n, m.columns)
	case m.group < 1:
		return nil, fmt.Errorf("group is %d, and must be at least 1", m.group)
	case m.byColumn:
		m.lines = m.columns
	default:
		m.lines = n / m.columns
	}
	m.books = make([]Codebook, (m.lines-1)/m.group+1)
	m.workers = make([]matrixWorker, min(r.Threads, len(m.books)))
	// The workers share the threads and the memory.
	m.job = r.Job
	m.job.Threads /= len(m.workers)
	if r.Limit > 0 {
		m.job.Limit = max(r.Limit/int64(len(m.workers)), 1)
	}
	if err := parallel.Do(r.Ctx, len(m.workers), len(m.books), m); err != nil {
		return nil, err
	}
	return m.books, nil
}

// Run fits one part.
func (m *matrix) Run(worker, piece int) error {
	w := &m.workers[worker]
	lo, hi := parallel.Bounds(piece, m.group, m.lines)
	part, name := column.Column{}, "row"
	if m.byColumn {
		part, name = m.copyColumns(&w.copied, lo, hi), "column"
	} else {
		part = m.whole.Slice(lo*m.columns, hi*m.columns)
	}
	err := w.ws.fit(&m.books[piece], &m.job, &part)
	if bad, ok := errors.AsType[job.BadInput](err); ok {
		// The index is within the part, and the caller's is within the matrix.
		index := lo*m.columns + bad.Index
		if m.byColumn {
			index = bad.Index/(hi-lo)*m.columns + lo + bad.Index%(hi-lo)
		}
		return &InputError{int64(index), bad.Err}
	}
	if err != nil && m.job.Ctx.Err() == nil {
		return fmt.Errorf("%s %d: %w", name, lo, err)
	}
	return err
}

// copyColumns gathers the columns from lo up to hi, and their weights, in the buffers of to.
func (m *matrix) copyColumns(to *column.Column, lo, hi int) column.Column {
	from := &m.whole
	to.Kind, to.Weighted = from.Kind, from.Weighted
	copyBand(&to.F64, from.F64, m.columns, lo, hi)
	copyBand(&to.F32, from.F32, m.columns, lo, hi)
	copyBand(&to.Bits, from.Bits, m.columns, lo, hi)
	copyBand(&to.W64, from.W64, m.columns, lo, hi)
	copyBand(&to.W32, from.W32, m.columns, lo, hi)
	return *to
}

func copyBand[T any](buf *[]T, x []T, columns, lo, hi int) {
	dst, at := grow.To(buf, len(x)/columns*(hi-lo)), 0
	for ; len(x) > 0; x = x[columns:] {
		for _, v := range x[lo:hi] {
			dst[at] = v
			at++
		}
	}
}
