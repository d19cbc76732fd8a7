package files

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"

	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/internal/table"
	"github.com/condense-go/condense/internal/textio"
	"github.com/condense-go/condense/quant"
)

const defaultPartSize = 64 << 20

// SplitSettings steer [File.Split]. The zero value takes a file's only array or column.
type SplitSettings struct {
	// Size is about how many bytes of the file a part has, by default 64 MiB.
	Size int64 `json:"size,omitempty"`
	// These choose the values, and their weights in the same file, as in [FitSettings].
	Tensors        []string      `json:"tensors,omitempty"`
	WeightsTensors []string      `json:"weights_tensors,omitempty"`
	Table          TableSettings `json:"table,omitzero"`
	Where          []Match       `json:"where,omitempty"`
	Exclude        []Match       `json:"exclude,omitempty"`
	Missing        []string      `json:"missing,omitempty"`
	// SkipNonFinite lets NaN and infinities through, which are otherwise errors.
	SkipNonFinite bool `json:"skip_non_finite,omitempty"`
	// Warn is told of lines that were not read as values, and of what was assumed.
	Warn func(error) `json:"-"`
}

// Part is some of a file's values, for [File.ReadPart]. It survives JSON, so that another
// machine with the same release can read it.
type Part struct {
	// Column names the column that it reads, if the file is a table.
	Column string `json:"column,omitempty"`
	// Plan says what to read, in a form that is private to a release.
	Plan []byte `json:"plan"`
}

// span is a part's plan.
type span struct {
	// Settings name at most one tensor.
	Settings SplitSettings
	// Column is empty unless the file is a table.
	Column string
	// Marks are the decimal marks that the first part of a table settled on.
	Marks []table.Mark
	// Start and End are indexes of an array, or offsets in a text.
	Start, End int64
	FileSize   int64
}

func (s SplitSettings) job(ctx context.Context, f *File) (*fitJob, error) {
	return newFitJob(ctx, []*File{f}, FitSettings{
		Where: s.Where, Exclude: s.Exclude, Missing: s.Missing,
		Tensors: s.Tensors, WeightsTensors: s.WeightsTensors, Table: s.Table, Warn: s.Warn,
		Quantizer: quant.Settings{SkipNonFinite: s.SkipNonFinite},
	})
}

// spelled puts an error's remedy in its message, since the reader of a part may be far from any flag.
type spelled struct{ error }

func (e spelled) Error() string { return remedy.Spell(e.error) }

func (e spelled) Unwrap() error { return e.error }

// Split cuts a file's values into parts that can be read apart, in any order. Of a text it reads
// the first part, and a little at each cut. A file with no values has no parts.
//
// These stay whole: a compressed file, an .npz array, weighted arrays in Fortran order, a workbook, a
// Parquet file, text in another encoding than UTF-8, a list in brackets, and text without line feeds.
func (f *File) Split(ctx context.Context, s SplitSettings) ([]Part, error) {
	if s.Size < 0 {
		return nil, badSetting("Size", "must not be negative")
	}
	s.Size = cmp.Or(s.Size, defaultPartSize)
	if f.isOpen() && f.in.Size() == 0 {
		return nil, nil
	}
	spans, err := f.spans(ctx, s)
	if err != nil {
		return nil, spelled{err}
	}
	parts := make([]Part, len(spans))
	for i, span := range spans {
		span.FileSize = f.in.Size()
		parts[i], err = span.part()
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func (f *File) spans(ctx context.Context, s SplitSettings) ([]span, error) {
	job, err := s.job(ctx, f)
	if err != nil {
		return nil, err
	}
	file, asked := job.data.parts[0].file, job.asksForTable()
	if file.isView || file.isTable() {
		s.Size = math.MaxInt64 / 2 // each part would have to read it all
	}
	if job.data.parts[0].values.Len() >= 0 && !asked {
		return arraySpans(job.data, s), nil
	}
	if !asked && !file.isTable() && job.isOnlyAHeader(ctx) {
		job.warn(fmt.Errorf("%s: has a header and no rows", f.Name()))
		return nil, nil
	}
	sheets, mustBeTable, err := job.findSheets(ctx, asked)
	if err != nil {
		return nil, err
	}
	if !mustBeTable {
		// As in [Fit], what could be either is plain numbers unless those cannot be read.
		spans, err := numberSpans(ctx, job.data.parts[0], s)
		if err == nil {
			job.data.warnOfHeadings(job.warn)
		}
		if err == nil || sheets == nil {
			return spans, remedy.Swap(err, remedy.GiveOneColumn, remedy.ReadAsTable)
		}
	}
	return tableSpans(job, sheets[0], s)
}

// isOnlyAHeader reports whether the job's text is a shard of a table that got no rows.
func (j *fitJob) isOnlyAHeader(ctx context.Context) bool {
	text := j.data.parts[0]
	if len(text.values.Headings) != 1 || text.file.Check() == nil {
		return false
	}
	header, err := j.openSheet(ctx, text.file, true)
	return err == nil && !header.text.HasRows()
}

func arraySpans(data *dataset, s SplitSettings) (spans []span) {
	for i, array := range data.parts {
		one := s
		if len(s.Tensors) > 0 {
			one.Tensors = s.Tensors[i : i+1]
		}
		if len(s.WeightsTensors) > 0 {
			one.WeightsTensors = s.WeightsTensors[i : i+1]
		}
		length := array.values.Len()
		step := length
		if array.canSplit() {
			step = max(s.Size/int64(array.values.Type.Size()), 1)
		}
		for start := int64(0); start < length; start += step {
			spans = append(spans, span{Settings: one, Start: start, End: min(start+step, length)})
		}
	}
	return spans
}

// canSplit reports whether the values can be read from any place, with nothing left unchecked.
func (p datasetPart) canSplit() bool {
	return p.canJump() && !p.values.HasChecksum()
}

// between returns a span like the model from each cut of a text to the next.
func between(model span, cuts []int64, size int64) (spans []span) {
	for _, end := range append(cuts, size) {
		model.Start, model.End = model.End, end
		spans = append(spans, model)
	}
	return spans
}

func numberSpans(ctx context.Context, text datasetPart, s SplitSettings) ([]span, error) {
	array, size := text.values, text.file.Size()
	var cuts []int64
	line, isList, err := array.FirstNumber()
	if err == nil && !isList {
		cuts, err = textio.Cuts(text.file.Section(0, size), s.Size, int(line)-1, nil)
	}
	if err != nil {
		return nil, err
	}
	spans := between(span{Settings: s}, cuts, size)
	_, err = countRest(ctx, array.OpenLines(0, spans[0].End, 0))
	return spans, err
}

// tableSpans reads the first part, whose decimal mark then holds for all.
func tableSpans(job *fitJob, whole *sheet, s SplitSettings) ([]span, error) {
	size := whole.file.Size()
	var cuts []int64
	if whole.text != nil {
		var err error
		cuts, err = whole.text.Cuts(whole.file.Section(0, size), s.Size)
		if err != nil {
			return nil, job.inSheet(whole.file, err)
		}
	}
	first := whole.part(0, append(cuts, size)[0], 0)
	selection, err := job.readSheet(first, "")
	if err != nil {
		return nil, err
	}
	if s.Table.ColumnNumber == 0 {
		s.Table.Column = first.Names[selection.Values[0]]
	}
	spans := between(span{Settings: s, Column: first.Name(selection.Values[0])}, cuts, size)
	for i := 1; i < len(spans); i++ {
		spans[i].Marks = first.data.Marks
	}
	return spans, nil
}

// part returns the sheet of the rows from one offset to another.
func (s *sheet) part(start, end, linesBefore int64) *sheet {
	if s.text == nil {
		return s
	}
	p := &sheet{Header: s.Header, file: s.file, ctx: s.ctx}
	open := func() io.Reader { return sheetReader{s.file.Section(start, end), p} }
	p.text = s.text.Part(open, start == 0, end == s.file.Size(), int(linesBefore))
	return p
}
