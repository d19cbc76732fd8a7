package files

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/condense-go/condense/internal/textio"
	"github.com/condense-go/condense/quant"
)

// partChunk values are handed over at a time. They stay in cache.
const partChunk = 1 << 15

func (s span) part() (Part, error) {
	plan, err := json.Marshal(s)
	return Part{Column: s.Column, Plan: plan}, err
}

// visitor takes a chunk of values, and their weights or nil.
type visitor = func(values, weights []float64) error

// ReadPart shows visit the values of a part in chunks, with their weights or nil. The next chunk
// reuses the memory. A missing value, and a row that lacks one, give NaN. If warn is not nil, it is told what
// [File.Split] could not know. A file that has another size than it had gives [quant.ErrChanged].
func (f *File) ReadPart(
	ctx context.Context, p Part, visit func(values, weights []float64) error, warn func(error),
) error {
	var s span
	switch {
	case !f.isOpen():
		return errNotOpen
	case json.Unmarshal(p.Plan, &s) != nil || s.Start < 0 || s.End < s.Start || visit == nil:
		return errors.New("a part comes from Split, and needs a function to visit it")
	case s.FileSize != f.in.Size():
		return fmt.Errorf("%s: %w: it had %d bytes, and has %d", f.Name(), quant.ErrChanged, s.FileSize, f.in.Size())
	}
	if s.Start > 0 { // Split has read the first
		s.Settings.Warn = warn
	}
	job, err := s.Settings.job(ctx, f)
	if err != nil {
		return spelled{err}
	}
	if job.data.parts[0].values.Len() >= 0 {
		err = s.readArray(ctx, job, visit)
	} else {
		err = s.readText(ctx, job, visit)
	}
	if err != nil {
		return spelled{err}
	}
	return nil
}

func (s span) readArray(ctx context.Context, job *fitJob, visit visitor) (err error) {
	array := job.data.parts[0]
	if s.End > array.values.Len() {
		return fmt.Errorf("%s: %w: it has only %d values", array.values, quant.ErrChanged, array.values.Len())
	}
	if !array.canSplit() {
		r, err := array.open(ctx, true)
		if err != nil {
			return err
		}
		return s.eachChunk(r, math.MaxInt64, visit)
	}
	r := array.openAt()
	r.ctx, r.count = ctx, s.Start
	r.valueReader.Jump(s.Start)
	if r.weightReader != nil {
		r.weightReader.Jump(s.Start)
	}
	return s.eachChunk(r, s.End, visit)
}

// eachChunk reads and checks values until r has counted up to end, or has no more.
func (s span) eachChunk(r *partReader, end int64, visit visitor) error {
	buffer := newFitBuffer[float64](partChunk, r.weights != nil)
	for r.count < end {
		start := r.count
		n, err := buffer.slice(0, int(min(partChunk, end-start))).fill(r)
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		chunk := buffer.slice(0, n)
		if bad, cause := s.firstBad(chunk); cause != nil {
			return locate(cause, start+int64(bad), r.valueReader, r.weightReader)
		}
		if err := visit(chunk.x, chunk.w); err != nil {
			return err
		}
		if err := r.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// firstBad finds a value or weight that a fit would refuse, while its place is still known.
func (s span) firstBad(chunk fitBuffer[float64]) (index int, cause error) {
	if !s.Settings.SkipNonFinite && len(s.Settings.Missing) == 0 { // or else the reader has looked
		for i, v := range chunk.x {
			if v-v != 0 {
				return i, quant.ErrNotFinite
			}
		}
	}
	for i, w := range chunk.w {
		if w < 0 || w-w != 0 {
			return i, quant.ErrWeight
		}
	}
	return 0, nil
}

// readText counts the lines before the part only if a message needs them. It then reads the part again.
func (s span) readText(ctx context.Context, job *fitJob, visit visitor) error {
	var visitErr error
	hasNotes := false
	quiet := *job
	quiet.Warn = func(error) { hasNotes = true }
	err := s.readLines(ctx, &quiet, 0, func(values, weights []float64) error {
		visitErr = visit(values, weights)
		return visitErr
	})
	needsLines := err != nil || hasNotes && job.Warn != nil
	if !needsLines || s.Start == 0 || visitErr != nil || ctx.Err() != nil {
		return err
	}
	file := job.data.parts[0].file
	lines, countErr := textio.CountLines(textio.Cancellable(ctx, file.Section(0, s.Start)))
	if countErr != nil {
		return fmt.Errorf("%s: %w", file.Name(), countErr)
	}
	if again := s.readLines(ctx, job, lines, func(_, _ []float64) error { return nil }); again != nil {
		return again
	}
	return err
}

func (s span) readLines(ctx context.Context, job *fitJob, linesBefore int64, visit visitor) error {
	text := job.data.parts[0]
	if s.Column == "" {
		r := &partReader{datasetPart: text, ctx: ctx, valueReader: text.values.OpenLines(s.Start, s.End, linesBefore)}
		return s.eachChunk(r, math.MaxInt64, visit)
	}
	whole, err := job.openSheet(ctx, text.file, true)
	if err != nil {
		return job.inSheet(text.file, err)
	}
	rows := whole.part(s.Start, s.End, linesBefore)
	if rows.text != nil {
		rows.text.Marks = s.Marks
	}
	p, err := job.readSheets([]*sheet{rows})
	if err != nil {
		return err
	}
	chosen := p.gather(0, true)[0]
	all := chosen.buffer()
	for range chosen.rows - int64(len(all.x)) {
		all.x = append(all.x, math.NaN())
		if len(p.weights) > 0 {
			all.w = append(all.w, 0)
		}
	}
	for lo := 0; lo < len(all.x); lo += partChunk {
		chunk := all.slice(lo, min(lo+partChunk, len(all.x)))
		if err := visit(chunk.x, chunk.w); err != nil {
			return err
		}
	}
	return nil
}
