package attributes

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/table"
)

// Labels gives names their attributes. Names of the same attributes are synonyms, and names that share none are not.
// Of any other pair nothing is known.
type Labels map[string][]string

// ReadLabels reads a table, such as a TSV file, with the columns name and attribute. A name may have several rows.
func ReadLabels(r io.Reader) (Labels, error) {
	if r == nil {
		return nil, errors.New("there is no input")
	}
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	t, err := table.OpenText(func() io.Reader { return bytes.NewReader(text) }, 0, "name", "attribute")
	if errors.Is(err, table.ErrNoHeader) {
		return nil, errors.New(`found no header with the columns "name" and "attribute"`)
	}
	if err != nil {
		return nil, err
	}
	nameColumn, nameErr := t.Find("name")
	attributeColumn, err := t.Find("attribute")
	if err := cmp.Or(nameErr, err); err != nil {
		return nil, err
	}
	labels := Labels{}
	err = t.EachRow(func(cells []string, line int, fault error) error {
		name, attribute := normalName(cells[nameColumn]), lower(tidy(cells[attributeColumn]))
		if fault == nil && (name == "" || attribute == "") {
			fault = fmt.Errorf("line %d: a row needs both a name and its attribute", line)
		}
		labels[name] = append(labels[name], attribute)
		return fault
	})
	if err != nil {
		return nil, err
	}
	return labels, nil
}

// truth holds the attributes of each name of a category, in ascending order, or none.
type truth [][]string

// truthOf also finds a name whose label has only its ASCII letters and digits.
func (labels Labels) truthOf(names []*name) truth {
	normal := Labels{}
	for name, attributes := range labels {
		normal[normalName(name)] = append(normal[normalName(name)], attributes...)
	}
	onlyASCII := func(c rune) rune {
		if c >= utf8.RuneSelf {
			return ' '
		}
		return c
	}
	t := make(truth, len(names))
	for i, n := range names {
		attributes := normal[n.text]
		if attributes == nil {
			attributes = normal[normalName(strings.Map(onlyASCII, n.text))]
		}
		t[i] = slices.Compact(slices.Sorted(slices.Values(attributes)))
	}
	return t
}

func (t truth) judge(a, b int32) (synonyms, known bool) {
	if len(t[a]) == 0 || len(t[b]) == 0 {
		return false, false
	}
	if slices.Equal(t[a], t[b]) {
		return true, true
	}
	return false, !slices.ContainsFunc(t[a], func(attribute string) bool { return slices.Contains(t[b], attribute) })
}
