package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/textio"
)

// PhraseReader reads trees in the brackets of the Penn Treebank, on any number of lines each.
//
// Every tree comes inside a [Top], which replaces an outer bracket that has no label or one such as ROOT. The labels of
// phrases lose their function tags and indices, so NP-SBJ-1 is NP; the tags of words stay whole. Empty elements, whose
// tag is -NONE-, are dropped with the phrases that hold nothing else.
//
// Lines before the first tree are a title. Between trees, a line that starts with one of # % < * is a comment.
type PhraseReader struct {
	lines *lines
	rest  []byte // of the current line
	open  []openPhrase
	line  int // where the last tree started
	// labels holds each label once, so that a treebank in memory shares them.
	labels map[string]string
}

// openPhrase is one whose closing bracket is yet to come.
type openPhrase struct {
	Phrase
	// filled is set once it has a word or a child, even one that was dropped.
	filled bool
}

// outerLabels are those that treebanks and parsers give to the bracket around a sentence.
var outerLabels = []string{"", Top, "ROOT", "VROOT", "S1"}

func isOuter(label string) bool {
	return slices.ContainsFunc(outerLabels, func(outer string) bool { return strings.EqualFold(label, outer) })
}

// NewPhraseReader returns a reader of UTF-8, or of UTF-16 with a byte order mark, either of which may be gzipped.
func NewPhraseReader(r io.Reader) *PhraseReader {
	if r != nil {
		r = textio.Gunzip(r)
	}
	return &PhraseReader{lines: newLines(r), labels: map[string]string{}}
}

// Line is where the tree that Read last returned starts, counted from 1.
func (r *PhraseReader) Line() int { return r.line }

// ReadAll returns the remaining trees that have words.
func (r *PhraseReader) ReadAll() ([]Phrase, error) {
	var all []Phrase
	for {
		tree, err := r.Read()
		if err == io.EOF {
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		if len(tree.Children) > 0 {
			all = append(all, tree)
		}
	}
}

// Read returns the next tree, or io.EOF. A tree without words has no Children. A fault in the file is a *LineError.
func (r *PhraseReader) Read() (Phrase, error) {
	r.open = r.open[:0]
	for {
		if err := r.findToken(); err != nil {
			return Phrase{}, err
		}
		var err error
		switch {
		case r.atWord():
			err = r.readWord()
		case r.rest[0] == '(':
			r.openBracket()
			if err := r.findToken(); err != nil {
				return Phrase{}, err
			}
			err = r.readLabel()
		default:
			var closed Phrase
			closed, err = r.closeBracket()
			if err == nil && len(r.open) == 0 {
				return insideTop(closed), nil
			}
		}
		if err != nil {
			r.rest = nil
			return Phrase{}, r.lines.fault(err)
		}
	}
}

// findToken moves to the next bracket or word.
func (r *PhraseReader) findToken() error {
	for {
		r.rest = skipSpace(r.rest)
		if len(r.rest) > 0 {
			return nil
		}
		line, err := r.lines.next()
		switch {
		case err == io.EOF && len(r.open) > 0:
			return &LineError{Line: r.line, Err: fmt.Errorf("the brackets are unbalanced: the tree that starts here "+
				"has %d more ( than ) at the end of the file", len(r.open))}
		case errors.Is(err, textio.ErrGzip):
			return r.lines.fault(err)
		case err != nil:
			return err
		case bytes.IndexByte(line, 0) >= 0:
			return r.lines.fault(errors.New("it holds a zero byte, so the file is neither text nor gzipped text"))
		}
		r.rest = skipSpace(bytes.TrimPrefix(line, []byte(byteOrderMark)))
		if len(r.open) == 0 && r.isTitleOrComment(r.rest) {
			r.rest = nil
		}
	}
}

func (r *PhraseReader) isTitleOrComment(line []byte) bool {
	if len(line) == 0 || line[0] == '(' {
		return false
	}
	return r.line == 0 || strings.IndexByte("#%<*", line[0]) >= 0
}

// atWord also takes a bracket for a word where it stands alone between a tag and its closing bracket, as in (PUNCT ().
func (r *PhraseReader) atWord() bool {
	if !isBracket(r.rest[0]) {
		return true
	}
	if len(r.open) == 0 || len(r.rest) < 2 || r.rest[1] != ')' {
		return false
	}
	last := &r.open[len(r.open)-1]
	return !last.filled && !isOuter(last.Label)
}

func isBracket(c byte) bool { return c == '(' || c == ')' }

// cutToken takes the bytes up to the next space or bracket, after the first so many.
func (r *PhraseReader) cutToken(end int) []byte {
	for end < len(r.rest) && !isSpace(r.rest[end]) && !isBracket(r.rest[end]) {
		end++
	}
	token := r.rest[:end]
	r.rest = r.rest[end:]
	return token
}

func (r *PhraseReader) readWord() error {
	word := r.cutToken(1)
	if len(r.open) == 0 {
		return fmt.Errorf("%s is outside the brackets: the tree of line %d may end too early", quote(word), r.line)
	}
	last := &r.open[len(r.open)-1]
	switch {
	case last.Word != "":
		return fmt.Errorf("the tag %.40q has a second word, %s: a word has brackets and a tag of its own, and no space",
			last.Label, quote(word))
	case last.filled:
		return fmt.Errorf("the word %s has no tag", quote(word))
	}
	last.Word = string(word)
	last.filled = true
	return nil
}

func (r *PhraseReader) openBracket() {
	r.rest = r.rest[1:]
	if len(r.open) == 0 {
		r.line = r.lines.number
	}
	r.open = append(r.open, openPhrase{})
}

func (r *PhraseReader) readLabel() error {
	label := r.intern(r.cutToken(0))
	r.open[len(r.open)-1].Label = label
	if len(r.open) == 1 {
		return nil
	}
	parent := &r.open[len(r.open)-2]
	switch {
	case len(r.open) > MaxDepth:
		return fmt.Errorf("the tree of line %d is nested more than %d deep, or lacks a )", r.line, MaxDepth)
	case parent.Word != "":
		return fmt.Errorf("a ( follows the word %.40q: a ) may be missing, and a word spells ( as -LRB-", parent.Word)
	case r.startsAnotherTree(label, parent):
		return fmt.Errorf("the brackets are unbalanced: a new tree starts before that of line %d has ended", r.line)
	}
	return nil
}

// startsAnotherTree reports whether a label is an outer one, in a place where only a phrase can be.
func (r *PhraseReader) startsAnotherTree(label string, parent *openPhrase) bool {
	if isOuter(parent.Label) && !parent.filled {
		return false
	}
	return label == "" || label == r.open[0].Label && (label == Top || label == "ROOT")
}

// closeBracket returns the phrase that has ended, and gives it to its parent if it has one.
func (r *PhraseReader) closeBracket() (Phrase, error) {
	r.rest = r.rest[1:]
	if len(r.open) == 0 {
		return Phrase{}, fmt.Errorf("the brackets are unbalanced: a ) closes nothing after the tree of line %d", r.line)
	}
	closed := r.open[len(r.open)-1]
	r.open = r.open[:len(r.open)-1]
	if !closed.filled && !isOuter(closed.Label) {
		return Phrase{}, fmt.Errorf("the brackets around %.40q hold no word: a word has a tag before it", closed.Label)
	}
	if len(r.open) > 0 {
		parent := &r.open[len(r.open)-1]
		parent.filled = true
		if hasWords(closed.Phrase) {
			parent.Children = append(parent.Children, withoutFunctionTags(closed.Phrase))
		}
	}
	return closed.Phrase, nil
}

func (r *PhraseReader) intern(spelling []byte) string {
	const maxRemembered = 4096 // bounds the memory that a file of ever new labels can take
	label, known := r.labels[string(spelling)]
	if !known {
		label = string(spelling)
	}
	if !known && len(r.labels) < maxRemembered {
		r.labels[label] = label
	}
	return label
}

func hasWords(p Phrase) bool {
	return len(p.Children) > 0 || p.Word != "" && !strings.EqualFold(p.Label, "-NONE-")
}

func withoutFunctionTags(p Phrase) Phrase {
	if end := strings.IndexAny(p.Label, "-="); end > 0 && !p.IsLeaf() {
		p.Label = p.Label[:end]
	}
	return p
}

func insideTop(tree Phrase) Phrase {
	top := Phrase{Label: Top}
	if hasWords(tree) {
		top.Children = []Phrase{withoutFunctionTags(tree)}
	}
	for len(top.Children) == 1 && isOuter(top.Children[0].Label) && !top.Children[0].IsLeaf() {
		top.Children = top.Children[0].Children
	}
	return top
}
