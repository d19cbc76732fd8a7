package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/internal/table"
)

// TableSettings settle what a CSV or TSV file leaves open.
type TableSettings struct {
	// Column is by default the only numeric one. Letter case and spacing need not match.
	Column        string `json:"column,omitempty"`
	WeightsColumn string `json:"weights_column,omitempty"`
	// Decimal is the decimal mark, "point" or "comma". By default the column decides.
	Decimal string `json:"decimal,omitempty"`
	// Separator is one character. By default it is detected.
	Separator string `json:"separator,omitempty"`
}

var decimalMarks = map[string]table.Mark{"": table.Unknown, "point": table.Point, "comma": table.Comma}

func (s TableSettings) validate() error {
	if _, ok := decimalMarks[s.Decimal]; !ok {
		return badSetting("Decimal", "must be point or comma, not %q", s.Decimal)
	}
	if s.Separator != "" && !table.IsSeparator(s.Separator) {
		return badSetting("Separator", "must be one character, and no quote or line end, not %q", s.Separator)
	}
	return nil
}

// sheet is a text file with a header.
type sheet struct {
	*table.Table
	file *input.File
	data *table.Data // once it is read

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
	options := table.Options{
		Decimal: decimalMarks[j.Table.Decimal], Column: cmp.Or(j.Table.Column, j.savedColumn()),
		SkipInfinite: j.Quantizer.SkipNonFinite,
	}
	if j.Table.Separator != "" {
		options.Separator, _ = utf8.DecodeRuneInString(j.Table.Separator)
	}
	bytesPerRow := int64(8)
	if j.Table.WeightsColumn != "" {
		bytesPerRow = 16
	}
	if j.memory > 0 {
		options.MaxRows = max(j.memory/3/bytesPerRow/int64(len(j.data.parts)), 1)
	}
	return options
}

// openSheet finds a file's header. Unless a table is asked for, text that looks like none is none.
func openSheet(ctx context.Context, file *input.File, options table.Options, asked bool) (s *sheet, err error) {
	if file.Format() != format.Text {
		return nil, errors.New("is not a CSV or TSV table")
	}
	s = &sheet{file: file, ctx: ctx}
	options.Size = file.Size()
	s.Table, err = table.Open(func() io.Reader { return sheetReader{file.Bytes(), s} }, options)
	if err == nil && !asked && s.Likelihood == table.Unlikely {
		err = table.ErrNoHeader
	}
	return s, err
}

// findSheets returns the files as tables if all may be such, and says whether they must be.
func (j *fitJob) findSheets(ctx context.Context, asked bool) (sheets []*sheet, must bool, err error) {
	var notTable error
	must = asked
	for _, part := range j.data.parts {
		s, err := openSheet(ctx, part.file, j.tableOptions(), asked)
		if err != nil {
			notTable = cmp.Or(notTable, fmt.Errorf("%s: %w", part.file.Name(), err))
			continue
		}
		sheets = append(sheets, s)
		must = must || s.Likelihood == table.Evident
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

// chooseColumns returns the values' column, and the weights' or else −1. If the settings name
// none, the values' is the expected one, or else the only numeric one.
func (t TableSettings) chooseColumns(s *sheet, expected string) (column, weights int, err error) {
	weights = -1
	if t.WeightsColumn != "" {
		weights, err = s.Find(t.WeightsColumn)
		if err != nil {
			return 0, 0, err
		}
	}
	switch {
	case t.Column != "":
		column, err = s.Find(t.Column)
	case expected != "":
		column, err = s.Find(expected)
		if err != nil {
			err = remedy.ChooseSavedColumn.Mark(err)
		}
	default:
		column, err = s.OnlyNumeric(weights)
	}
	return column, weights, err
}

// readSheet reads a sheet's columns, and returns their names.
func (j *fitJob) readSheet(s *sheet, expected string) (name, weightsName string, err error) {
	s.stage = startStage(j.Progress, "reading", s.file.Size())
	column, weights, err := j.Table.chooseColumns(s, expected)
	if err == nil {
		s.data, err = s.Read(column, weights)
	}
	if errors.Is(err, table.ErrTooManyRows) {
		return "", "", j.raiseMemory(lackOfMemory{fmt.Errorf("%s: %w to load", s.file.Name(), err)})
	}
	if err != nil {
		return "", "", fmt.Errorf("%s: %w", s.file.Name(), err)
	}
	s.warnOfAssumptions(j.warn)
	if weights >= 0 {
		weightsName = s.Names[weights]
	}
	return s.Names[column], weightsName, nil
}

// readSheets pools the chosen column of every sheet. Later ones must have the first one's.
func (j *fitJob) readSheets(sheets []*sheet, r *FitResult) (values fitBuffer[float64], err error) {
	classes := &r.Classes
	for i, s := range sheets {
		name, weightsName, err := j.readSheet(s, cmp.Or(classes.Column, j.savedColumn()))
		if err != nil {
			return values, err
		}
		r.Count += int64(len(s.data.Values) + len(s.data.Skipped))
		r.Totals += int64(s.data.Totals)
		if i == 0 {
			classes.Column, classes.WeightsColumn = name, weightsName
			values = fitBuffer[float64]{s.data.Values, s.data.Weights}
			continue
		}
		values.x, values.w = append(values.x, s.data.Values...), append(values.w, s.data.Weights...)
		s.data = nil
	}
	r.IsTable, r.Weighted = true, j.Table.WeightsColumn != ""
	switch {
	case len(values.x) > 0:
		return values, nil
	case r.Weighted:
		return values, fmt.Errorf("%s: no row has numbers in both %.60q and %.60q",
			r.Source, classes.Column, classes.WeightsColumn)
	}
	return values, fmt.Errorf("%s: no row has a number in column %.60q", r.Source, classes.Column)
}

// warnOfAssumptions tells of what was not read as data, and of what was assumed.
func (s *sheet) warnOfAssumptions(warn func(error)) {
	name := s.file.Name()
	if n := len(s.Titles); n == 1 {
		warn(fmt.Errorf("%s: skipped line %d, above the header: %.60q", name, s.Titles[0].Line, s.Titles[0].Text))
	} else if n > 1 {
		warn(fmt.Errorf("%s: skipped %d rows above the header on line %d, from %.60q to %.60q",
			name, n, s.HeaderLine, s.Titles[0].Text, s.Titles[n-1].Text))
	}
	for _, note := range s.data.Notes {
		warn(fmt.Errorf("%s: %w", name, note))
	}
}
