package corpus

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Tagged is a sentence for a tagger.
type Tagged struct {
	Tokens []string
	// Tags has a tag for each token, or is nil.
	Tags []string
	// Columns holds the feature columns. Each has a value for each token.
	Columns [][]string
	// Lines has the line of each token, if they come from a file.
	Lines []int

	source []columnLine
}

// Columns says which columns of a file to read. They count from 1.
type Columns struct {
	// Token is by default column 1, or FORM in CoNLL-U.
	Token int
	// Tag is by default the last column, or UPOS in CoNLL-U.
	Tag int
	// Features lists the other columns that a tagger may see.
	Features []int
}

// Shape describes the rows of a file.
type Shape struct {
	// Width is the number of columns, or 0 if the file has no rows.
	Width  int
	CoNLLU bool
}

// Defaults returns c with the defaults of this shape of file in place of zeros.
func (s Shape) Defaults(c Columns) Columns {
	token, tag := 1, s.Width
	if s.CoNLLU {
		token, tag = 2, 4
	}
	if c.Token == 0 {
		c.Token = token
	}
	if c.Tag == 0 {
		c.Tag = tag
	}
	return c
}

// ColumnReader reads a file with a token a line and an empty line after each
// sentence, in columns split by tabs or spaces. CoNLL-U is such a file.
type ColumnReader struct {
	Columns Columns
	// RequireTags reads the tag column, which is otherwise ignored.
	RequireTags bool
	// Eager makes Shape look only as far as the next empty line. While the Width is 0, Read
	// returns what it passed. A program that answers each sentence of a pipe needs that.
	Eager bool

	rows    rowReader
	ahead   [][]columnLine // read by Shape
	started bool           // a sentence has been returned
}

// NewColumnReader returns a reader of UTF-8, or of UTF-16 with a byte order mark.
func NewColumnReader(r io.Reader) *ColumnReader {
	return &ColumnReader{rows: rowReader{lines: newLines(r), endings: map[string]bool{}}}
}

// Shape looks ahead to the first row, so that a caller can choose Columns.
func (r *ColumnReader) Shape() (Shape, error) {
	for r.rows.Width == 0 && (!r.Eager || len(r.ahead) == 0) {
		block, err := r.rows.block()
		if err == io.EOF {
			break
		}
		if err != nil {
			return Shape{}, err
		}
		r.ahead = append(r.ahead, block)
	}
	return r.rows.Shape, nil
}

// Read returns the next sentence, or io.EOF. Every line of the file belongs to
// one result, so a result that holds only comments, empty lines or -DOCSTART-
// has no tokens. A fault in the file is a *LineError.
func (r *ColumnReader) Read() (s Tagged, err error) {
	if len(r.ahead) > 0 {
		s.source, r.ahead = r.ahead[0], r.ahead[1:]
	} else if s.source, err = r.rows.block(); err != nil {
		return Tagged{}, err
	}
	columns := r.rows.Defaults(r.Columns)
	s.Columns = make([][]string, len(columns.Features))
	for _, line := range s.source {
		if line.fields == nil {
			continue
		}
		if err := r.take(&s, line, columns); err != nil {
			return Tagged{}, &LineError{Line: line.number, Err: err}
		}
	}
	if !r.started && len(s.Tokens) > 1 {
		r.started = true
		if r.Columns.Token == 0 && !r.rows.CoNLLU && r.rows.Width > 1 && isNumbering(s.Tokens) {
			return Tagged{}, &LineError{Line: s.Lines[0], Err: errors.New("column 1 only numbers the rows: name the token column and the tag column")}
		}
	}
	if r.rows.CoNLLU {
		if err := checkHeads(s.source); err != nil {
			return Tagged{}, err
		}
	}
	return s, nil
}

// checkHeads validates the heads that a sentence of CoNLL-U gives.
func checkHeads(lines []columnLine) error {
	var tree Tree
	for _, line := range lines {
		if line.fields == nil {
			continue
		}
		head, err := strconv.Atoi(line.fields[6])
		if line.fields[6] == "_" {
			head = NoHead
		} else if err != nil || head < 0 {
			return &LineError{Line: line.number, Err: fmt.Errorf("HEAD %s is not the number of a word", quote([]byte(line.fields[6])))}
		}
		tree.Words = append(tree.Words, Word{Head: head, Line: line.number})
	}
	return tree.Validate()
}

// ReadAll returns the remaining sentences that have tokens.
func (r *ColumnReader) ReadAll() ([]Tagged, error) {
	var all []Tagged
	for {
		s, err := r.Read()
		if err == io.EOF {
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		if s.source = nil; len(s.Tokens) > 0 {
			all = append(all, s)
		}
	}
}

// take adds a row to a sentence.
func (r *ColumnReader) take(s *Tagged, line columnLine, c Columns) error {
	if len(s.Tokens) == 0 {
		if err := r.check(line, c); err != nil {
			return err
		}
	}
	token := line.fields[c.Token-1]
	if token == "" {
		return fmt.Errorf("the token in column %d is empty", c.Token)
	}
	s.Tokens, s.Lines = append(s.Tokens, token), append(s.Lines, line.number)
	for k, column := range c.Features {
		s.Columns[k] = append(s.Columns[k], line.fields[column-1])
	}
	if r.RequireTags {
		tag := line.fields[c.Tag-1]
		if tag == "" || tag == "_" && r.rows.CoNLLU && c.Tag == 4 {
			return fmt.Errorf("there is no tag in column %d", c.Tag)
		}
		s.Tags = append(s.Tags, tag)
	}
	return nil
}

func (r *ColumnReader) check(line columnLine, c Columns) error {
	used := append([]int{c.Token}, c.Features...)
	if r.RequireTags {
		if r.rows.Width == 1 {
			return fmt.Errorf("the row %s has no tag: columns are split by tabs or spaces, and a title starts with \"# \"", quote([]byte(line.text)))
		}
		if slices.Contains(used, c.Tag) {
			return fmt.Errorf("column %d holds the tag, so it cannot also be the token or a feature", c.Tag)
		}
		used = append(used, c.Tag)
	}
	for _, column := range used {
		if column < 1 || column > r.rows.Width {
			return fmt.Errorf("there is no column %d: the rows have %d", column, r.rows.Width)
		}
	}
	return nil
}

// isNumbering reports whether tokens count up from 0 or 1.
func isNumbering(tokens []string) bool {
	first := 1
	if tokens[0] == "0" {
		first = 0
	}
	for i, token := range tokens {
		if token != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

// AppendLines appends to dst the lines that Read made the sentence of, each
// ended by LF, with a tag for each token. The tags replace the given column,
// or make a new last one if the file lacks it or it is 0. Other lines are
// kept as they are.
func (s Tagged) AppendLines(dst []byte, tags []string, column int) []byte {
	for _, line := range s.source {
		if line.fields == nil || len(tags) == 0 {
			dst = append(append(dst, line.text...), '\n')
			continue
		}
		separator := "\t"
		if len(line.fields) > 1 && !strings.Contains(line.text, "\t") {
			separator = " "
		}
		switch {
		case column >= 1 && column <= len(line.fields):
			fields := slices.Clone(line.fields)
			fields[column-1] = tags[0]
			dst = append(dst, strings.Join(fields, separator)...)
		case line.fields[len(line.fields)-1] == "": // trimming would lose a column
			dst = append(append(append(dst, strings.Join(line.fields, separator)...), separator...), tags[0]...)
		default:
			dst = append(append(append(dst, strings.TrimRight(line.text, " \t\r")...), separator...), tags[0]...)
		}
		dst, tags = append(dst, '\n'), tags[1:]
	}
	return dst
}
