// Package reading has the flags that say what to read from a table, which fit and segment share.
package reading

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/files"
)

// Flags say how to read a table. All but Missing and Encoding make text a table.
type Flags struct {
	Column        []string `sep:"none" placeholder:"NAME" help:"The column of values (default: the only numeric one)."`
	ColumnNumber  []int    `sep:"none" placeholder:"N" help:"The same by its place, from 1."`
	WeightsColumn []string `sep:"none" placeholder:"NAME" help:"The table's column of weights."`

	Where   []match `sep:"none" placeholder:"COLUMN=TEXT" help:"Read only such rows. Repeat it to allow more texts."`
	Exclude []match `sep:"none" placeholder:"COLUMN=TEXT" help:"Leave out such rows. Repeat it for more."`

	Missing    noData `sep:"none" placeholder:"VALUE" help:"A word or number that stands for no data. Repeatable."`
	StripMarks bool   `help:"Drop what follows a number, such as the p of \"13 p\" or the - of \"2,500-\"."`

	Sheet      string `single:"" placeholder:"NAME" help:"The sheet of an .xlsx file (default: the only one)."`
	HeaderLine *int   `placeholder:"N" help:"The line of the header, or 0 if there is none (default: found)."`
	Skip       int    `placeholder:"N" help:"Leave out so many rows under the header, such as units."`
	Encoding   string `single:"" placeholder:"NAME" help:"Such as windows-1252 or shift_jis (default: UTF-8)."`

	Decimal   decimal         `placeholder:"MARK" help:"point or comma (default: the column decides)."`
	Separator flags.Separator `placeholder:"CHAR" help:"What separates cells, such as ';' or tab (default: detected)."`
}

// Check drops a name that is given twice, and refuses what no file could satisfy.
func (f *Flags) Check() error {
	f.Column, f.WeightsColumn = distinct(f.Column), distinct(f.WeightsColumn)
	f.ColumnNumber = distinct(f.ColumnNumber)
	switch {
	case len(f.ColumnNumber) > 0 && slices.Min(f.ColumnNumber) < 1:
		return errors.New("--column-number counts from 1")
	case flags.ValueOf(f.HeaderLine) < 0:
		return errors.New("--header-line counts from 1, and is 0 if there is no header")
	case f.Skip < 0:
		return errors.New("--skip must not be negative")
	}
	return nil
}

// distinct also drops an empty name, which stands for a flag that is not given.
func distinct[T comparable](values []T) (kept []T) {
	for _, v := range values {
		if any(v) != any("") && !slices.Contains(kept, v) {
			kept = append(kept, v)
		}
	}
	return kept
}

// Columns returns how many columns of values are chosen.
func (f *Flags) Columns() int { return len(f.Column) + len(f.ColumnNumber) }

// Apply puts the flags into the settings, and returns the columns if there are several.
func (f *Flags) Apply(s *files.FitSettings) (each files.Each) {
	s.Table = files.TableSettings{
		Decimal: string(f.Decimal), Separator: string(f.Separator), StripMarks: f.StripMarks,
		Sheet: f.Sheet, Skip: f.Skip, Encoding: f.Encoding,
	}
	if f.HeaderLine != nil {
		s.Table.HeaderLine = cmp.Or(*f.HeaderLine, files.NoHeader)
	}
	if f.Columns() > 1 {
		each = files.Each{Columns: f.Column, ColumnNumbers: f.ColumnNumber}
	} else {
		s.Table.Column, s.Table.ColumnNumber = cmp.Or(f.Column...), cmp.Or(f.ColumnNumber...)
	}
	if len(f.WeightsColumn) > 1 {
		s.Channels = f.WeightsColumn
	} else {
		s.Table.WeightsColumn = cmp.Or(f.WeightsColumn...)
	}
	for _, m := range f.Where {
		s.Where = append(s.Where, files.Match(m))
	}
	for _, m := range f.Exclude {
		s.Exclude = append(s.Exclude, files.Match(m))
	}
	s.Missing = f.Missing
	return each
}

// noData is a flag whose value may start with a dash, as −9999 does.
type noData []string

func (n *noData) Decode(ctx *kong.DecodeContext) error {
	token := ctx.Scan.Pop()
	text := token.String()
	if token.IsEOL() || token.InferredType() == kong.FlagToken && text != "--" {
		return errors.New("expected a value, such as -9999")
	}
	*n = append(*n, text)
	return nil
}

type match files.Match

func (m *match) UnmarshalText(text []byte) error {
	column, cell, isPair := strings.Cut(string(text), "=")
	if !isPair {
		return fmt.Errorf("%q is not COLUMN=TEXT, such as Country=Total", text)
	}
	*m = match{Column: column, Text: cell}
	return nil
}

type decimal string

func (d *decimal) UnmarshalText(text []byte) error {
	marks := map[string]decimal{"point": "point", "dot": "point", ".": "point", "comma": "comma", ",": "comma"}
	*d = marks[strings.ToLower(string(text))]
	if *d == "" {
		return fmt.Errorf("%q is not point or comma", text)
	}
	return nil
}
