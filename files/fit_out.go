package files

import (
	"context"
	"errors"
	"io"
	"strconv"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/table"
	"github.com/condense-go/condense/internal/workbook"
	"github.com/condense-go/condense/quant"
)

// WriteSettings steer [FitResult.WriteClassed].
type WriteSettings struct {
	// Seed is that of stochastic rounding.
	Seed uint64 `json:"seed,omitempty"`
	// Compression is "gzip", "zstd", or empty for none.
	Compression string `json:"compression,omitempty"`
	// SheetAsCSV writes the sheet of a workbook as text, in place of the whole workbook.
	SheetAsCSV bool           `json:"sheet_as_csv,omitempty"`
	Progress   func(Progress) `json:"-"`
}

// compressing calls write with a writer that compresses as the settings say.
func (s *WriteSettings) compressing(w io.Writer, write func(io.Writer) error) error {
	if s.Compression == "" {
		return write(w)
	}
	f := map[string]*format.Format{"gzip": format.Gzip, "zstd": format.Zstd}[s.Compression]
	if f == nil {
		return badSetting("Compression", "must be gzip or zstd, not %q", s.Compression)
	}
	compressor, err := f.Codec.NewWriter(w)
	if err != nil {
		return err
	}
	return errors.Join(write(compressor), compressor.Close())
}

var errNotKept = errors.New("only a fit with WriteBack can be written")

// WriteClassed writes what a fit with WriteBack has read, whose file must still be open. A table is copied
// in its own format, with a last column of classes, counted from 1. Other values go into a CSV table with their
// codes, in which a skipped one has empty cells. Stochastic levels round each value at random.
//
// Any one result of [FitEach] writes the classes of them all: in a column for each that was fitted.
func (r *FitResult) WriteClassed(ctx context.Context, w io.Writer, s WriteSettings) error {
	if r == nil || r.Values == nil || r.IsTable && r.table == nil {
		return errNotKept
	}
	if r.table != nil {
		added, err := r.table.classes(s.Seed)
		if err != nil {
			return err
		}
		return s.compressing(w, func(w io.Writer) error { return r.table.write(ctx, w, added, s) })
	}
	codes, err := r.encode(s.Seed)
	if err != nil {
		return err
	}
	return s.compressing(w, func(w io.Writer) error { return writeCodes(ctx, w, "value,code", r.Values, codes) })
}

// Separator returns what parts the cells that WriteClassed writes, if it writes text.
func (r *FitResult) Separator() rune {
	if r == nil || r.table == nil || r.table.text == nil {
		return ','
	}
	return r.table.text.WrittenSeparator(r.table.data)
}

// Extension returns the usual one of what WriteClassed writes, before any compression: "csv", "tsv",
// "xlsx" or "parquet".
func (r *FitResult) Extension(s WriteSettings) string {
	if r == nil || r.table == nil {
		return "csv"
	}
	return r.table.extension(s)
}

// classedTable is a table, and the fits of its columns.
type classedTable struct {
	*sheet
	pooled *pooled
	fits   []tableFit
}

// classes returns a column of them for each column of values.
func (t *classedTable) classes(seed uint64) ([]table.Added, error) {
	p := t.pooled
	codes := make([][][]uint16, len(p.values)) // by column and group, those that are still to be placed
	for column := range codes {
		codes[column] = make([][]uint16, max(len(p.groupNames), 1))
	}
	for i, fit := range t.fits {
		var err error
		codes[fit.column][fit.group], err = fit.encode(seed + uint64(i))
		if err != nil {
			return nil, err
		}
	}
	var added []table.Added
	for column, name := range p.columnNames {
		classes := make([]int32, t.data.Rows)
		for row := range classes {
			if p.has(column, row) {
				left := &codes[column][p.group(row)]
				classes[row], *left = int32((*left)[0])+1, (*left)[1:]
			}
		}
		added = append(added, table.Added{Name: name + "_class", Classes: classes})
	}
	if len(added) == 1 {
		added[0].Name = "class"
	}
	return added, nil
}

// extension takes a nil sheet too.
func (s *sheet) extension(settings WriteSettings) string {
	switch {
	case s == nil:
		return "csv"
	case s.parquet != nil:
		return "parquet"
	case s.file.workbook != nil && !settings.SheetAsCSV:
		return "xlsx"
	case s.text.WrittenSeparator(s.data) == '\t':
		return "tsv"
	}
	return "csv"
}

// write copies the sheet's file with more columns.
func (s *sheet) write(ctx context.Context, w io.Writer, added []table.Added, settings WriteSettings) error {
	s.ctx, s.stage = ctx, startStage(settings.Progress, "writing", s.file.Size())
	switch {
	case s.parquet != nil:
		return s.parquet.Write(cancellableWriter{ctx, w}, added)
	case s.extension(settings) == "xlsx":
		book := s.file.workbook
		return workbook.AddColumns(cancellableWriter{ctx, w}, book.Section(0, book.Size()), s.name, s.cellsOf(added))
	case s.file.encoding == nil:
		return s.text.Write(w, s.data, added)
	}
	// Only bytes that were not of the encoding to begin with can lack a place in it.
	encoded := transform.NewWriter(w, encoding.ReplaceUnsupported(s.file.encoding.NewEncoder()))
	if err := s.text.Write(encoded, s.data, added); err != nil {
		return err
	}
	return encoded.Close()
}

// cellsOf yields the added columns by the rows of a workbook, which are the lines of its text.
func (s *sheet) cellsOf(added []table.Added) workbook.Cells {
	return func(yield func(int, []any) bool) {
		var names []any
		for _, name := range s.UnusedNames(added) {
			names = append(names, name)
		}
		if s.HeaderLine > 0 && !yield(s.HeaderLine, names) {
			return
		}
		for row := 0; row < s.data.Rows && s.ctx.Err() == nil; row++ {
			cells := make([]any, len(added))
			for i, column := range added {
				if column.Classes[row] > 0 {
					cells[i] = column.Classes[row]
				}
			}
			if !yield(s.data.Line(row), cells) {
				return
			}
		}
	}
}

func (r *FitResult) encode(seed uint64) ([]uint16, error) {
	codes, book := make([]uint16, len(r.Values)), r.Classes.Classing()
	if book.Objective == quant.Stochastic {
		return codes, quant.EncodeStochastic(codes, r.Values, book, seed)
	}
	return codes, quant.Encode(codes, r.Values, book)
}

func writeCodes[C uint16 | int32](ctx context.Context, w io.Writer, header string, x []float64, codes []C) error {
	const flushAt = 1 << 16
	text := []byte(header + "\n")
	for i, v := range x {
		if isFinite(v) {
			text = append(strconv.AppendFloat(text, v, 'g', -1, 64), ',')
			text = append(strconv.AppendInt(text, int64(codes[i]), 10), '\n')
		} else {
			text = append(text, ",\n"...)
		}
		if len(text) < flushAt && i < len(x)-1 {
			continue
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		text = text[:0]
	}
	return nil
}
