package files

import (
	"slices"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/internal/table"
)

// NoHeader is the HeaderLine of a table whose columns have no names.
const NoHeader = -1

// TableSettings settle what a table's file leaves open.
type TableSettings struct {
	// Column is by default the only numeric one. Letter case and spacing need not match. ColumnNumber
	// chooses it by its place instead, from 1.
	Column        string `json:"column,omitempty"`
	ColumnNumber  int    `json:"column_number,omitempty"`
	WeightsColumn string `json:"weights_column,omitempty"`
	// Decimal is the decimal mark, "point" or "comma". By default the column decides.
	Decimal string `json:"decimal,omitempty"`
	// Separator is one character. By default it is detected.
	Separator string `json:"separator,omitempty"`
	// HeaderLine counts from 1, or is [NoHeader]. By default it is found. Skip rows under it are left out.
	HeaderLine int `json:"header_line,omitempty"`
	Skip       int `json:"skip,omitempty"`
	// StripMarks drops what follows a number, such as the letter of a footnote.
	StripMarks bool `json:"strip_marks,omitempty"`
	// Sheet is that of an .xlsx file, by default the only one with cells.
	Sheet string `json:"sheet,omitempty"`
	// Encoding is a WHATWG label, such as "shift_jis", for text without a byte-order mark. Unlike the
	// other fields, it does not make plain numbers a table.
	Encoding string `json:"encoding,omitempty"`
}

// Match is a text in a column of a table. Letter case and the spaces around it do not count.
type Match struct {
	Column string `json:"column"`
	Text   string `json:"text"`
}

var decimalMarks = map[string]table.Mark{"": table.Unknown, "point": table.Point, "comma": table.Comma}

func (s TableSettings) validate() error {
	_, isMark := decimalMarks[s.Decimal]
	_, encodingErr := htmlindex.Get(s.Encoding)
	switch {
	case !isMark:
		return badSetting("Decimal", "must be point or comma, not %q", s.Decimal)
	case s.Separator != "" && !table.IsSeparator(s.Separator):
		return badSetting("Separator", "must be one character, and no quote or line end, not %q", s.Separator)
	case s.Encoding != "" && encodingErr != nil:
		return badSetting("Encoding", "must be a name such as windows-1252, shift_jis or utf-16le, not %q", s.Encoding)
	case s.ColumnNumber < 0 || s.ColumnNumber > 0 && s.Column != "":
		return badSetting("ColumnNumber", "counts from 1, and stands in place of a column's name")
	case s.HeaderLine < NoHeader:
		return badSetting("HeaderLine", "counts from 1")
	case s.Skip < 0:
		return badSetting("Skip", "must not be negative")
	}
	return nil
}

// asksForTable reports whether the settings make text a table, whatever it looks like.
func (j *fitJob) asksForTable() bool {
	t := j.Table
	t.Encoding = ""
	lists := len(j.Where) + len(j.Exclude) + len(j.Channels) + len(j.columns())
	return t != TableSettings{} || lists > 0 || j.each.By != ""
}

// columnChoice has a name, or else a number.
type columnChoice struct {
	name   string
	number int
}

// columns returns the columns of values that the settings choose.
func (j *fitJob) columns() (chosen []columnChoice) {
	if j.Table.Column != "" || j.Table.ColumnNumber > 0 {
		chosen = append(chosen, columnChoice{j.Table.Column, j.Table.ColumnNumber})
	}
	for _, name := range j.each.Columns {
		chosen = append(chosen, columnChoice{name: name})
	}
	for _, number := range j.each.ColumnNumbers {
		chosen = append(chosen, columnChoice{number: number})
	}
	return chosen
}

func (s *FitSettings) weightsColumns() []string {
	if s.Table.WeightsColumn != "" {
		return []string{s.Table.WeightsColumn}
	}
	return s.Channels
}

// selectIn finds the settings' columns in a header. If they name no column of values, that is the expected
// one, or else the only numeric one that has no other use.
func (j *fitJob) selectIn(h *table.Header, expected string) (s table.Selection, err error) {
	var others []int
	find := func(name string) int {
		column, findErr := h.Find(name)
		if err == nil {
			err = findErr
		}
		others = append(others, column)
		return column
	}
	for _, name := range j.weightsColumns() {
		s.Weights = append(s.Weights, find(name))
	}
	if j.each.By != "" {
		s.By = []int{find(j.each.By)}
	}
	for _, m := range j.Where {
		s.Where = append(s.Where, table.Match{Column: find(m.Column), Text: m.Text})
	}
	if err != nil {
		return s, err
	}
	s.Values, err = j.selectValues(h, expected, others)
	for _, m := range j.Exclude {
		s.Exclude = append(s.Exclude, table.Match{Column: find(m.Column), Text: m.Text})
	}
	return s, err
}

func (j *fitJob) selectValues(h *table.Header, expected string, others []int) (columns []int, err error) {
	for _, choice := range j.columns() {
		column, err := h.At(choice.number)
		if choice.name != "" {
			column, err = h.Find(choice.name)
		}
		if err != nil {
			return nil, err
		}
		if !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	var column int
	switch {
	case len(columns) > 0:
		return columns, nil
	case expected == "":
		column, err = h.OnlyNumeric(others...)
	default:
		column, err = h.Find(expected)
		if err != nil {
			err = remedy.ChooseSavedColumn.Mark(err)
		}
	}
	return []int{column}, err
}
