package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/numbers"
	"github.com/condense-go/condense/internal/parquet"
	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/internal/table"
)

// sheet is an open table. It has either text or parquet.
type sheet struct {
	*table.Header
	text    *table.Table
	parquet *parquet.Table
	file    source
	name    string      // of the sheet in its workbook, or ""
	data    *table.Data // once it is read

	// Of the pass under way.
	ctx   context.Context
	stage *stage
}

// sheetReader is a pass over a sheet's bytes, which it counts.
type sheetReader struct {
	bytes io.Reader
	sheet *sheet
}

func (r sheetReader) Read(p []byte) (int, error) {
	if err := r.sheet.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.bytes.Read(p)
	r.sheet.stage.add(int64(n))
	return n, err
}

func (j *fitJob) tableOptions() table.Options {
	t := &j.Table
	options := table.Options{
		Decimal: decimalMarks[t.Decimal], HeaderLine: t.HeaderLine, Skip: t.Skip,
		NoData: numbers.NewNoData(j.Missing), StripMarks: t.StripMarks, SkipInfinite: j.Quantizer.SkipNonFinite,
		Column: j.savedColumn(),
	}
	columns := j.columns()
	for _, column := range columns {
		options.Column, options.ByPosition = column.name, column.number > 0
		if column.name != "" {
			break
		}
	}
	if t.Separator != "" {
		options.Separator, _ = utf8.DecodeRuneInString(t.Separator)
	}
	if j.memory > 0 {
		bytesPerRow := 8 * int64(max(len(columns), 1)+len(j.weightsColumns()))
		options.MaxRows = max(j.memory/3/bytesPerRow/int64(len(j.data.parts)), 1)
	}
	return options
}

// openSheet finds a file's header. Unless a table is asked for, text that looks like none is none.
func (j *fitJob) openSheet(ctx context.Context, file source, asked bool) (s *sheet, err error) {
	s, options := &sheet{file: file, name: j.Table.Sheet, ctx: ctx}, j.tableOptions()
	switch {
	case file.Format() == format.Parquet && (j.Table.HeaderLine != 0 || j.Table.Skip != 0):
		return nil, errors.New("is a Parquet file, which has no lines to count")
	case file.Format() == format.Parquet:
		s.parquet, err = parquet.Open(file.Section(0, file.Size()), options)
		if err != nil {
			return nil, err
		}
		s.Header = &s.parquet.Header
		return s, nil
	case file.Format() != format.Text:
		return nil, errors.New("is not a CSV or TSV table")
	case file.workbook != nil:
		options.Separator, options.IsGrid = ',', true
	}
	options.Size = file.Size()
	s.text, err = table.Open(func() io.Reader { return sheetReader{file.Bytes(), s} }, options)
	if err != nil {
		return nil, err
	}
	if !asked && s.text.Likelihood == table.Unlikely {
		return nil, table.ErrNoHeader
	}
	s.Header = &s.text.Header
	return s, nil
}

// isTable reports whether a file's format alone makes it a table.
func (s source) isTable() bool { return s.workbook != nil || s.Format() == format.Parquet }

// findSheets returns the files as tables if all may be such, and says whether they must be.
func (j *fitJob) findSheets(ctx context.Context, asked bool) (sheets []*sheet, must bool, err error) {
	var notTable error
	for _, part := range j.data.parts {
		asked = asked || part.file.isTable()
	}
	must = asked
	for _, part := range j.data.parts {
		s, err := j.openSheet(ctx, part.file, asked)
		if err != nil {
			notTable = cmp.Or(notTable, j.inSheet(part.file, err))
			continue
		}
		sheets = append(sheets, s)
		must = must || s.text.Likelihood == table.Evident
	}
	switch {
	case must && notTable != nil:
		return nil, true, notTable
	case must && j.data.weighted():
		return nil, true, remedy.ChooseWeightsColumn.Mark(fmt.Errorf("%s: is a table", sheets[0].file.Name()))
	case notTable != nil || j.data.weighted():
		return nil, false, nil
	}
	return sheets, must, nil
}

// inSheet names the file in an error of reading it.
func (j *fitJob) inSheet(file source, err error) error {
	if errors.Is(err, table.ErrTooManyRows) {
		return j.raiseMemory(lackOfMemory{fmt.Errorf("%s: %w to load", file.Name(), err)})
	}
	return fmt.Errorf("%s: %w", file.Name(), err)
}

// readSheet reads the columns that the settings choose or, if they name none, the expected one.
func (j *fitJob) readSheet(s *sheet, expected string) (table.Selection, error) {
	s.stage = startStage(j.Progress, "reading", s.file.Size())
	selection, err := j.selectIn(s.Header, expected)
	switch {
	case err != nil:
	case s.parquet != nil:
		s.data, err = s.parquet.Read(s.ctx, selection)
	default:
		s.data, err = s.text.Read(selection)
	}
	if err != nil {
		return selection, j.inSheet(s.file, err)
	}
	if s.text != nil && expected == "" && len(j.columns()) == 0 {
		if note := s.text.NoteMarked(); note != nil {
			s.data.Notes = append(s.data.Notes, note)
		}
	}
	s.warnOfAssumptions(j.warn)
	return selection, nil
}

// warnOfAssumptions tells of what was not read as data, and of what was assumed.
func (s *sheet) warnOfAssumptions(warn func(error)) {
	name := s.file.Name()
	var titles []table.Title
	if s.text != nil {
		titles = s.text.Titles
	}
	if n := len(titles); n == 1 {
		warn(fmt.Errorf("%s: skipped line %d, above the header: %.60q", name, titles[0].Line, titles[0].Text))
	} else if n > 1 {
		warn(fmt.Errorf("%s: skipped %d rows above the header on line %d, from %.60q to %.60q",
			name, n, cmp.Or(s.HeaderLine, titles[n-1].Line+1), titles[0].Text, titles[n-1].Text))
	}
	for _, note := range s.data.Notes {
		warn(fmt.Errorf("%s: %w", name, note))
	}
}
