package files

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/condense-go/condense/internal/table"
	"github.com/condense-go/condense/quant"
)

// Segmentation is the outcome of [Segment].
type Segmentation struct {
	// Segments counts an array's values, or all of a table's rows that are not blank. Those without a
	// value, and those that were left out, are skipped.
	Segments quant.Segments
	// Source names the input. Column is empty unless that is a table.
	Source, Column string
	// Places has where each segment's first and last value is: a "line" of a table or a "row" of a Parquet
	// file, from 1, or an "index" from 0. Unit says which.
	Places [][2]int
	Unit   string

	values []float64
	sheet  *sheet // nil for an array
}

// Segment cuts the values of a file, in their order, into the K segments of least squared error. It loads
// them all. Of the settings it takes those that say what to read, and those that [quant.Segment] takes.
func Segment(ctx context.Context, file *File, s FitSettings) (*Segmentation, error) {
	if s.MinK != 0 || s.hasTarget() || s.Saved != nil || len(s.Channels) > 0 {
		return nil, errors.New("a segmentation takes one k, no codebook, and one column of weights at most")
	}
	job, err := newFitJob(ctx, []*File{file}, s)
	if err != nil {
		return nil, err
	}
	r := &Segmentation{Source: job.data.String(), Unit: "index"}
	err = job.readAsEither(ctx, func(sheets []*sheet) error {
		return job.segmentTable(ctx, sheets[0], r)
	}, func() error {
		job.streams, job.widens = false, true
		values, counts, err := loadDataset[float64](ctx, job)
		if errors.Is(err, errTooBigToLoad) {
			return job.explain(err)
		}
		if err != nil {
			return err
		}
		return job.locateIn(counts, job.segment(ctx, values, r, func(i int) int { return i }))
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (j *fitJob) segmentTable(ctx context.Context, s *sheet, r *Segmentation) error {
	p, err := j.readSheets([]*sheet{s})
	if err != nil {
		return err
	}
	whole, hasValue := series{x: p.values[0], weights: p.weights}, false
	values := whole.buffer()
	for row := range values.x {
		if p.has(0, row) {
			hasValue = true
			continue
		}
		values.x[row] = math.NaN()
		if values.w != nil {
			values.w[row] = 0
		}
	}
	if !hasValue {
		return p.errNoRows(r.Source, 0)
	}
	r.sheet, r.Column = s, p.columnNames[0]
	r.Unit = s.data.LineNoun()
	j.Quantizer.SkipNonFinite = true
	return j.segment(ctx, values, r, s.data.Line)
}

func (j *fitJob) segment(ctx context.Context, values fitBuffer[float64], r *Segmentation, place func(int) int) error {
	startStage(j.Progress, "fitting", 0)
	opts := j.options(ctx, 8*int64(cap(values.x)+cap(values.w)), values.weights())
	found, err := quant.Segment(values.x, j.levels(), opts...)
	if err != nil {
		return j.explain(err)
	}
	r.Segments, r.values = *found, values.x
	first := 0
	for _, end := range found.Ends {
		last := end - 1
		for !isFinite(values.x[first]) {
			first++
		}
		for !isFinite(values.x[last]) {
			last--
		}
		r.Places = append(r.Places, [2]int{place(first), place(last)})
		first = end
	}
	return nil
}

// WriteClassed is [FitResult.WriteClassed] with the segments, counted from 1, for classes. The file must still be open.
func (r *Segmentation) WriteClassed(ctx context.Context, w io.Writer, s WriteSettings) error {
	if r == nil || r.values == nil {
		return errors.New("only the result of Segment can be written")
	}
	segments, segment := make([]int32, len(r.values)), 0
	for i, v := range r.values {
		if i == r.Segments.Ends[segment] {
			segment++
		}
		if isFinite(v) {
			segments[i] = int32(segment + 1)
		}
	}
	return s.compressing(w, func(w io.Writer) error {
		if r.sheet == nil {
			return writeCodes(ctx, w, "value,segment", r.values, segments)
		}
		return r.sheet.write(ctx, w, []table.Added{{Name: "segment", Classes: segments}}, s)
	})
}

// Extension is as [FitResult.Extension].
func (r *Segmentation) Extension(s WriteSettings) string {
	if r == nil {
		return ""
	}
	return r.sheet.extension(s)
}
