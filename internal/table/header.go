package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/condense-go/condense/internal/remedy"
)

// Header names the columns of a table in any format.
type Header struct {
	Names []string
	// HeaderLine is 0 if the names are on no line.
	HeaderLine int
	// Numeric marks the columns that hold numbers, as far as is known before they are read.
	Numeric []bool
}

// place says where the names are, for messages.
func (h *Header) place() string {
	if h.HeaderLine == 0 {
		return "the table"
	}
	return fmt.Sprintf("the header on line %d", h.HeaderLine)
}

// Find returns the index of the column with this name, or else of the one whose name differs
// from it only in case and spacing, or in the # that makes a header a comment.
func (h *Header) Find(name string) (int, error) {
	found := h.indices(func(i int) bool { return h.Names[i] == name })
	if len(found) == 0 {
		found = h.indices(func(i int) bool { return fold(h.Names[i]) == fold(name) })
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		err := fmt.Errorf("line %d: columns %d and %d are both called %.60q; rename one",
			h.HeaderLine, found[0]+1, found[1]+1, name)
		return 0, remedy.ChooseColumnNumber.Mark(err)
	case len(h.Names) > 0 && fold(uncommented(h.Names[0])) == fold(name):
		h.Names[0] = uncommented(h.Names[0]) // the # has turned out to be no part of it
		return 0, nil
	}
	for i := range h.Names { // as a saved codebook calls a column without a name
		if h.Name(i) == name {
			return i, nil
		}
	}
	err := fmt.Errorf("has no column %.60q; %s has %s", name, h.place(), h.list(h.named()))
	if h.HeaderLine == 0 {
		return 0, err
	}
	return 0, h.explain(remedy.GiveHeaderLine, "", err)
}

func uncommented(name string) string { return strings.TrimLeft(name, "# ") }

// At returns the index of a column that is counted from 1.
func (h *Header) At(number int) (int, error) {
	if number < 1 || number > len(h.Names) {
		return 0, fmt.Errorf("has no column number %d; %s has %d columns", number, h.place(), len(h.Names))
	}
	return number - 1, nil
}

// Name returns what to call a column in messages and results.
func (h *Header) Name(column int) string {
	if h.Names[column] == "" {
		return positionName(column)
	}
	return h.Names[column]
}

func positionName(column int) string { return fmt.Sprintf("column %d", column+1) }

// OnlyNumeric returns the one named column of numbers that is not among the exceptions.
func (h *Header) OnlyNumeric(except ...int) (int, error) {
	found := h.indices(func(i int) bool { return !slices.Contains(except, i) && h.Names[i] != "" && h.Numeric[i] })
	switch len(found) {
	case 0:
		err := fmt.Errorf("found no column of numbers under %s", h.place())
		return 0, h.explain(remedy.ChooseColumn, h.list(h.named()), err)
	case 1:
		return found[0], nil
	}
	return 0, h.explain(remedy.ChooseColumn, h.list(found), fmt.Errorf("has %d columns of numbers", len(found)))
}

// explain gives an error about the names its remedy, unless they cannot be read in the first place.
func (h *Header) explain(kind remedy.Kind, detail string, err error) error {
	if !utf8.ValidString(strings.Join(h.Names, " ")) {
		return fmt.Errorf("%w, and %w", err, errNotUTF8)
	}
	return kind.With(detail, err)
}

func (h *Header) named() []int { return h.indices(func(i int) bool { return h.Names[i] != "" }) }

func (h *Header) indices(keep func(int) bool) (kept []int) {
	for i := range h.Names {
		if keep(i) {
			kept = append(kept, i)
		}
	}
	return kept
}

func (h *Header) list(columns []int) string {
	var names []string
	for _, i := range columns[:min(len(columns), maxListedNames)] {
		names = append(names, fmt.Sprintf("%.60q", h.Names[i]))
	}
	if extra := len(columns) - len(names); extra > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), extra)
	}
	return strings.Join(names, ", ")
}

// UnusedNames returns the names of some columns that are to be added, each with a number if it is taken.
func (h *Header) UnusedNames(added []Added) (names []string) {
	taken := map[string]bool{}
	for _, name := range h.Names {
		taken[fold(name)] = true
	}
	for _, column := range added {
		unused := column.Name
		for n := 2; taken[fold(unused)]; n++ {
			unused = fmt.Sprintf("%s_%d", column.Name, n)
		}
		taken[fold(unused)] = true
		names = append(names, unused)
	}
	return names
}

// fold removes the differences of case, spacing and Unicode form.
func fold(name string) string {
	return strings.Join(strings.Fields(cases.Fold().String(norm.NFKC.String(name))), " ")
}
