package corpus

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// WriteTo writes the sentence as CoNLL-U. A tree that was read keeps its lines
// as they were, but for the columns that have changed in Words, and each line
// ends in LF. If words were added or removed, only the words are written.
func (t *Tree) WriteTo(w io.Writer) (int64, error) {
	lines, rows := t.lines, t.rows
	if len(rows) != len(t.Words) {
		lines, rows = nil, nil
		for i := range t.Words {
			lines = append(lines, strconv.Itoa(i+1)+strings.Repeat("\t_", conlluColumns-1))
			rows = append(rows, i)
		}
		lines = append(lines, "")
	}
	var out []byte
	word := 0
	for i, line := range lines {
		if word < len(rows) && rows[word] == i {
			var err error
			out, err = appendWord(out, line, t.Words[word])
			if err != nil {
				return 0, fmt.Errorf("word %d: %w", word+1, err)
			}
			word++
		} else {
			out = append(out, line...)
		}
		out = append(out, '\n')
	}
	n, err := w.Write(out)
	return int64(n), err
}

// appendWord appends a line with those columns replaced in which w differs.
func appendWord(out []byte, line string, w Word) ([]byte, error) {
	row, err := newConlluRow(line)
	if err != nil {
		return nil, err
	}
	old, err := row.word()
	if err != nil {
		return nil, err
	}
	// In a row that spaces split, a space would start a column too.
	breaks := "\t\r\n"
	if strings.Count(line, "\t") < conlluColumns-1 {
		breaks += " "
	}
	before, done := old.cells(), 0
	for column, cell := range w.cells() {
		if cell == before[column] {
			continue
		}
		if strings.ContainsAny(cell, breaks) {
			return nil, fmt.Errorf("%s would not stay in one column", quote([]byte(cell)))
		}
		out = append(out, line[done:row.from[column]]...)
		out = append(out, cmp.Or(cell, "_")...)
		done = row.to[column]
	}
	return append(out, line[done:]...), nil
}

// cells returns the word's columns, with the ID left empty.
func (w Word) cells() [conlluDeprel + 1]string {
	head := ""
	if w.Head != NoHead {
		head = strconv.Itoa(w.Head)
	}
	return [...]string{"", w.Form, w.Lemma, w.UPOS, w.XPOS, w.Feats, head, w.Deprel}
}
