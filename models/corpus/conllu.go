package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// NoHead is the Head of a word whose head is not known.
const NoHead = -1

// Word is a word of a CoNLL-U sentence. A column that holds only "_" is
// empty here, except for Form.
type Word struct {
	Form, Lemma, UPOS, XPOS, Feats string
	// Head is the number of the word that this one depends on, counted from
	// 1. It is 0 for the root, or NoHead.
	Head   int
	Deprel string
	// Line is where the word stood in its file, counted from 1, or 0.
	Line int
}

// Tree is a sentence of a CoNLL-U file.
type Tree struct {
	// Words leaves out multiword ranges and empty nodes.
	Words []Word
	// lines holds all that was read, and rows the index there of each word.
	lines []string
	rows  []int
}

// The columns of CoNLL-U.
const (
	conlluID = iota
	conlluForm
	conlluLemma
	conlluUPOS
	conlluXPOS
	conlluFeats
	conlluHead
	conlluDeprel
	conlluColumns = 10
)

// TreeReader reads CoNLL-U one sentence at a time.
type TreeReader struct {
	// RequireHeads makes a word without a HEAD an error.
	RequireHeads bool
	// Eager ends a tree at any empty line, also one that has no words, and does not wait
	// for the next sentence. A program that answers each sentence of a pipe needs that.
	Eager bool

	lines *lines
}

// NewTreeReader reads CoNLL-U from r.
func NewTreeReader(r io.Reader) *TreeReader { return &TreeReader{lines: newLines(r)} }

// Read returns the next sentence, or io.EOF. Comments and empty lines after
// the last sentence come as a tree without words, so that writing every tree
// gives back every line. A fault in the text is a *LineError.
func (r *TreeReader) Read() (*Tree, error) {
	t := &Tree{}
	for {
		raw, err := r.lines.next()
		if err == io.EOF && len(t.lines) > 0 {
			break
		}
		if err != nil {
			return nil, err
		}
		line := string(raw)
		t.lines = append(t.lines, line)
		// Joining files leaves their byte order marks inside the result.
		content := strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		if content == "" && (len(t.Words) > 0 || r.Eager) {
			break
		}
		if content != "" && content[0] != '#' {
			if err := r.addRow(t, line); err != nil {
				return nil, r.lines.fault(err)
			}
		}
	}
	if err := t.Validate(); err != nil {
		return nil, err
	}
	return t, nil
}

// ReadTreebank reads every sentence of a CoNLL-U file. Each word needs a HEAD.
func ReadTreebank(r io.Reader) ([]*Tree, error) {
	reader := NewTreeReader(r)
	reader.RequireHeads = true
	var trees []*Tree
	for {
		t, err := reader.Read()
		switch {
		case err == io.EOF && len(trees) == 0:
			return nil, errors.New("there are no sentences")
		case err == io.EOF:
			return trees, nil
		case err != nil:
			return nil, err
		case len(t.Words) > 0:
			trees = append(trees, t)
		}
	}
}

func (r *TreeReader) addRow(t *Tree, line string) error {
	row, err := splitConllu(line)
	if err != nil {
		return err
	}
	id := row.text(conlluID)
	if isRangeOrEmptyNode(id) {
		return nil
	}
	switch number, ok := wholeNumber(id); {
	case !ok:
		return fmt.Errorf("ID %s is not a number, a range like 1-2 or an empty node like 1.1", quote([]byte(id)))
	case number == 1 && len(t.Words) > 0:
		return errors.New("ID 1 starts a new sentence, which needs an empty line before it")
	case number != len(t.Words)+1:
		return fmt.Errorf("the ID is %d, but this is word %d of its sentence: an empty line ends a sentence", number, len(t.Words)+1)
	}
	word, err := row.word()
	if err != nil {
		return err
	}
	if r.RequireHeads && word.Head == NoHead {
		return errors.New("the word has no HEAD")
	}
	word.Line = r.lines.number
	t.Words, t.rows = append(t.Words, word), append(t.rows, len(t.lines)-1)
	return nil
}

func wholeNumber(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 31)
	return int(n), err == nil
}

func isRangeOrEmptyNode(id string) bool {
	at := strings.IndexAny(id, "-.")
	if at < 0 {
		return false
	}
	_, first := wholeNumber(id[:at])
	_, second := wholeNumber(id[at+1:])
	return first && second
}

// conlluRow is a line and where its columns lie, without spaces around them.
type conlluRow struct {
	line     string
	from, to [conlluColumns]int
}

// splitConllu splits a line at tabs or, if that does not give ten columns, at
// runs of white space.
func splitConllu(line string) (conlluRow, error) {
	row := conlluRow{line: line}
	start := len(line) - len(strings.TrimPrefix(line, "\ufeff"))
	trimmed := strings.TrimSpace(line[start:])
	cells := strings.Split(line[start:], "\t")
	for len(cells) > conlluColumns && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) == conlluColumns && strings.TrimSpace(cells[0]) != "" {
		for i, cell := range cells {
			row.from[i] = start + len(cell) - len(strings.TrimLeftFunc(cell, unicode.IsSpace))
			row.to[i] = row.from[i] + len(strings.TrimSpace(cell))
			start += len(cell) + 1
		}
		return row, nil
	}
	fields := strings.Fields(trimmed)
	// A short row with spaces inside a word must not pass for a whole one.
	if len(fields) != conlluColumns || (strings.Count(trimmed, "\t") > 1 && hasInnerSpace(cells)) {
		found := len(cells)
		if found == 1 {
			found = len(fields)
		}
		return row, fmt.Errorf("CoNLL-U has %d columns split by tabs, but %s has %d; a comment starts with #", conlluColumns, quote([]byte(trimmed)), found)
	}
	for i, field := range fields {
		row.from[i] = start + strings.Index(line[start:], field)
		row.to[i] = row.from[i] + len(field)
		start = row.to[i]
	}
	return row, nil
}

func hasInnerSpace(cells []string) bool {
	for _, cell := range cells {
		if strings.ContainsFunc(strings.TrimSpace(cell), unicode.IsSpace) {
			return true
		}
	}
	return false
}

func (r *conlluRow) text(column int) string { return r.line[r.from[column]:r.to[column]] }

func (r *conlluRow) value(column int) string {
	if text := r.text(column); text != "_" {
		return text
	}
	return ""
}

func (r *conlluRow) word() (Word, error) {
	w := Word{
		Form: r.text(conlluForm), Lemma: r.value(conlluLemma), UPOS: r.value(conlluUPOS), XPOS: r.value(conlluXPOS),
		Feats: r.value(conlluFeats), Head: NoHead, Deprel: r.value(conlluDeprel),
	}
	if head := r.value(conlluHead); head != "" {
		var ok bool
		if w.Head, ok = wholeNumber(head); !ok {
			return w, fmt.Errorf("HEAD %s is out of range: it must be the ID of a word, or 0", quote([]byte(head)))
		}
	}
	return w, nil
}

// Validate returns an error if a head is out of range or the heads form a
// cycle. It is a *LineError if the word came from a file.
func (t *Tree) Validate() error {
	fault := func(word int, err error) error {
		if line := t.Words[word-1].Line; line > 0 {
			return &LineError{Line: line, Err: err}
		}
		return fmt.Errorf("word %d: %w", word, err)
	}
	for i, w := range t.Words {
		if w.Head < NoHead || w.Head > len(t.Words) {
			return fault(i+1, fmt.Errorf("HEAD %d is out of range: the sentence ends at word %d", w.Head, len(t.Words)))
		}
	}
	reachedFrom := make([]int, len(t.Words)+1)
	for start := 1; start <= len(t.Words); start++ {
		at := start
		for ; at > 0 && reachedFrom[at] == 0; at = t.Words[at-1].Head {
			reachedFrom[at] = start
		}
		if at > 0 && reachedFrom[at] == start {
			return fault(at, fmt.Errorf("the heads form a cycle: word %d depends on itself, through HEAD %d", at, t.Words[at-1].Head))
		}
	}
	return nil
}

// WriteTo writes the sentence as CoNLL-U. A tree that was read keeps its lines
// as they were, but for the columns that have changed in Words, and each line
// ends in LF. If words were added or removed, only the words are written.
func (t *Tree) WriteTo(w io.Writer) (int64, error) {
	lines, rows := t.lines, t.rows
	if len(rows) != len(t.Words) {
		lines, rows = nil, nil
		for i := range t.Words {
			lines, rows = append(lines, strconv.Itoa(i+1)+strings.Repeat("\t_", conlluColumns-1)), append(rows, i)
		}
		lines = append(lines, "")
	}
	var out []byte
	word := 0
	for i, line := range lines {
		if word < len(rows) && rows[word] == i {
			var err error
			if out, err = appendWord(out, line, t.Words[word]); err != nil {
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
	row, err := splitConllu(line)
	if err != nil {
		return nil, err
	}
	old, err := row.word()
	if err != nil {
		return nil, err
	}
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
		out = append(append(out, line[done:row.from[column]]...), cmp.Or(cell, "_")...)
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
