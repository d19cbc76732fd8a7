package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/input"
	tables "github.com/condense-go/condense/internal/table"
)

// tableFlags say how to read a table. Any of them makes text a table.
type tableFlags struct {
	Column        columnName `placeholder:"NAME" help:"The table's column of values (default: the only numeric one)."`
	WeightsColumn columnName `placeholder:"NAME" help:"The table's column of weights."`
	Decimal       decimal    `placeholder:"MARK" help:"The table's decimal mark, point or comma (default: the column decides)."`
	Separator     separator  `placeholder:"CHAR" help:"What separates the table's cells, such as ';' or tab (default: detected)."`
}

type decimal struct{ tables.Mark }

func (d *decimal) UnmarshalText(text []byte) error {
	marks := map[string]tables.Mark{"point": tables.Point, "dot": tables.Point, ".": tables.Point, "comma": tables.Comma, ",": tables.Comma}
	if d.Mark = marks[strings.ToLower(string(text))]; d.Mark == tables.Unknown {
		return fmt.Errorf("%q is not point or comma", text)
	}
	return nil
}

type separator struct{ rune }

func (s *separator) UnmarshalText(text []byte) error {
	names := map[string]string{"tab": "\t", `\t`: "\t", "comma": ",", "semicolon": ";", "space": " "}
	char := cmp.Or(names[strings.ToLower(string(text))], string(text))
	var size int
	if s.rune, size = utf8.DecodeRuneInString(char); size != len(char) || strings.ContainsRune("\"\r\n\x00\ufffd", s.rune) {
		return fmt.Errorf("%q is not one character such as ';', or tab", text)
	}
	return nil
}

// sheet is a text file with a header.
type sheet struct {
	*tables.Table
	file *input.File
	data *tables.Data // once it is read
	bar  *progress    // of the pass under way, if it shows one
}

// metered counts the bytes that are read from a sheet.
type metered struct {
	io.Reader
	sheet *sheet
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if m.sheet.bar != nil {
		m.sheet.bar.add(int64(n))
	}
	return n, err
}

// pass runs a pass over the sheet under a progress bar, and names it in an error.
func (s *sheet) pass(c *console, label string, run func() error) error {
	s.bar = c.startProgress(label, s.file.Size())
	defer s.bar.done()
	if err := run(); err != nil {
		return fmt.Errorf("%s: %w", s.file.Name(), err)
	}
	return nil
}

// findSheets returns the files as tables if all may be such, and says whether
// they must be.
func (cmd *fitCommand) findSheets(ctx context.Context, data *dataset, savedColumn string) (sheets []*sheet, must bool, err error) {
	asked := cmd.tableFlags != tableFlags{}
	options := tables.Options{Separator: cmd.Separator.rune, Decimal: cmd.Decimal.Mark, Column: cmp.Or(string(cmd.Column), savedColumn), SkipInfinite: cmd.SkipNonFinite}
	if cmd.Memory > 0 {
		options.MaxRows = max(int64(cmd.Memory)/3/cmd.bytesPerRow()/int64(len(data.parts)), 1)
	}
	var notTable error
	for _, part := range data.parts {
		s := &sheet{file: part.file}
		err := errors.New("is not a CSV or TSV table")
		if options.Size = s.file.Size(); s.file.IsText() {
			s.Table, err = tables.Open(func() io.Reader { return metered{cancellable{ctx, s.file.Bytes()}, s} }, options)
		}
		if err == nil && !asked && s.Likelihood == tables.Unlikely {
			err = tables.ErrNoHeader
		}
		if err != nil {
			notTable = cmp.Or(notTable, fmt.Errorf("%s: %w", s.file.Name(), err))
			continue
		}
		sheets, must = append(sheets, s), must || s.Likelihood == tables.Evident
	}
	switch must = must || asked; {
	case must && notTable != nil:
		return nil, true, notTable
	case must && data.weighted():
		return nil, true, fmt.Errorf("%s: is a table; name its column of weights with --weights-column", sheets[0].file.Name())
	case notTable != nil || data.weighted():
		return nil, false, nil
	}
	return sheets, must, nil
}

func (cmd *fitCommand) bytesPerRow() int64 {
	if cmd.WeightsColumn != "" {
		return 16
	}
	return 8
}

// chooseColumns returns the values' column, and the weights' or else -1.
func (f *tableFlags) chooseColumns(s *sheet, savedColumn string) (column, weights int, err error) {
	if weights = -1; f.WeightsColumn != "" {
		if weights, err = s.Find(string(f.WeightsColumn)); err != nil {
			return 0, 0, err
		}
	}
	if name := cmp.Or(string(f.Column), savedColumn); name != "" {
		if column, err = s.Find(name); err != nil && f.Column == "" {
			err = fmt.Errorf("%w; the codebook is of that column, so name its counterpart with --column", err)
		}
		return column, weights, err
	}
	column, err = s.OnlyNumeric(weights)
	return column, weights, err
}

// readSheets pools the chosen column of every sheet.
func (cmd *fitCommand) readSheets(c *console, sheets []*sheet, savedColumn string, r *fitResult) (values fitBuffer[float64], err error) {
	for i, s := range sheets {
		var column, weights int
		err := s.pass(c, "reading", func() (err error) {
			if column, weights, err = cmd.chooseColumns(s, savedColumn); err == nil {
				s.data, err = s.Read(column, weights)
			}
			return err
		})
		if errors.Is(err, tables.ErrTooManyRows) {
			return values, fmt.Errorf("%w to load; raise --memory from %s", err, formatBytes(int64(cmd.Memory)))
		} else if err != nil {
			return values, err
		}
		s.note(c)
		r.skippedRows += int64(len(s.data.Skipped))
		r.totals += int64(s.data.Totals)
		if i > 0 {
			values.x, values.w = append(values.x, s.data.Values...), append(values.w, s.data.Weights...)
			s.data = nil
			continue
		}
		// Later files must have the first one's column.
		values, r.column, savedColumn = fitBuffer[float64]{s.data.Values, s.data.Weights}, s.Names[column], s.Names[column]
		if r.weighted = weights >= 0; r.weighted {
			r.weightsColumn = s.Names[weights]
		}
	}
	r.isTable, r.values = true, int64(len(values.x))+r.skippedRows
	if len(values.x) == 0 && r.weighted {
		return values, fmt.Errorf("%s: no row has numbers in both %.60q and %.60q", r.source, r.column, r.weightsColumn)
	} else if len(values.x) == 0 {
		return values, fmt.Errorf("%s: no row has a number in column %.60q", r.source, r.column)
	}
	return values, nil
}

// note tells the user of what was not read as data, and of what was assumed.
func (s *sheet) note(c *console) {
	if n := len(s.Titles); n == 1 {
		c.notef("%s: skipped line %d, above the header: %.60q", s.file.Name(), s.Titles[0].Line, s.Titles[0].Text)
	} else if n > 1 {
		c.notef("%s: skipped %d rows above the header on line %d, from %.60q to %.60q", s.file.Name(), n, s.HeaderLine, s.Titles[0].Text, s.Titles[n-1].Text)
	}
	for _, note := range s.data.Notes {
		c.notef("%s: %s", s.file.Name(), note)
	}
}
