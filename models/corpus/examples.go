// Package corpus reads the files that models are trained and scored on.
package corpus

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
)

// Format is a way to write one example a line.
type Format string

// The formats of examples.
const (
	// LIBSVM is a label followed by index:value pairs.
	LIBSVM Format = "libsvm"
	// Text is fastText's format: words, one of which is __label__NAME.
	Text Format = "text"
)

// Example is one thing to classify: a Text, or a list of Features.
type Example struct {
	// Label is empty if none is known. It lacks the __label__ prefix, and a
	// numeric LIBSVM label has one spelling: +1 and 1.0 are read as 1.
	Label    string
	Text     string
	Features []Feature
	// Line is where the example stood in its file, counted from 1, or 0.
	Line int
}

// Feature is one entry of a sparse vector.
type Feature struct {
	Index uint32
	Value float64
}

// Dataset is a list of labelled examples of one format.
type Dataset struct {
	Format   Format
	Examples []Example
}

// ReadDataset reads examples that all have a label, and tells their format
// from the first. A fault in a line is a [*LineError].
func ReadDataset(r io.Reader) (*Dataset, error) {
	reader := NewReader(r, "")
	reader.RequireLabels = true
	var examples []Example
	for {
		example, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF) && len(examples) == 0:
			return nil, errors.New("there are no examples")
		case errors.Is(err, io.EOF):
			return &Dataset{Format: reader.format, Examples: examples}, nil
		case err != nil:
			return nil, err
		}
		examples = append(examples, example)
	}
}

// Split returns part number fold, from 0, of the given number of parts, and
// all the other examples. Each label's examples are dealt to the parts in
// turn, so a file sorted by label splits as well as a shuffled one.
// The number of folds must be positive.
func (d *Dataset) Split(fold, folds int) (rest, part *Dataset) {
	// Each label's deal starts where the last label's ends.
	next := map[string]int{}
	var labels []string
	for _, example := range d.Examples {
		if next[example.Label]++; next[example.Label] == 1 {
			labels = append(labels, example.Label)
		}
	}
	dealt := 0
	for _, label := range labels {
		next[label], dealt = dealt, dealt+next[label]
	}
	rest, part = &Dataset{Format: d.Format}, &Dataset{Format: d.Format}
	for _, example := range d.Examples {
		to := rest
		if folds > 0 && next[example.Label]%folds == fold {
			to = part
		}
		next[example.Label]++
		to.Examples = append(to.Examples, example)
	}
	return rest, part
}

// Reader streams examples, skipping empty lines and comments. The input is
// bytes in any encoding that extends ASCII, or UTF-16 with a byte-order mark.
type Reader struct {
	// RequireLabels makes a line without a label an error.
	RequireLabels bool
	// Eager makes Read return [ErrBlank] at an empty line or a comment, and not wait for
	// the next example. A program that answers each line of a pipe needs that.
	Eager bool

	lines   *lines
	format  Format
	started bool
	// labels maps each spelling seen to its label.
	labels map[string]string
	// spare is memory for the features of the examples to come.
	spare []Feature
}

// ErrBlank comes from an Eager [Reader], with the Line that holds no example. Reading can go on.
var ErrBlank = errors.New("the line holds no example")

// NewReader returns a Reader of r. If format is empty, the first example decides it.
func NewReader(r io.Reader, format Format) *Reader {
	return &Reader{lines: newLines(r), format: format, labels: map[string]string{}}
}

// Read returns the next example, which the caller may keep, or io.EOF.
// A fault in a line is a [*LineError].
func (r *Reader) Read() (Example, error) {
	for {
		line, err := r.lines.next()
		if err != nil {
			return Example{}, err
		}
		line = skipSpace(line)
		if len(line) == 0 || r.isComment(line) {
			if r.Eager {
				return Example{Line: r.lines.number}, ErrBlank
			}
			continue
		}
		example, err := r.parse(line)
		if err != nil {
			return Example{}, r.lines.fault(err)
		}
		example.Line = r.lines.number
		return example, nil
	}
}

// isComment tells a comment from a text that starts with a hashtag.
func (r *Reader) isComment(line []byte) bool {
	switch {
	case line[0] != '#':
		return false
	case r.format == LIBSVM:
		return true
	case r.format == Text && !r.RequireLabels:
		return false
	}
	return findLabel(line) < 0 || isSpace(line[1]) || line[1] == '#'
}

func (r *Reader) parse(line []byte) (example Example, err error) {
	if bytes.IndexByte(line, 0) >= 0 {
		return example, errors.New("a NUL byte: this is a binary or compressed file, or UTF-16 without a byte-order mark")
	}
	first, guessed := !r.started, r.format == ""
	r.started = true
	if guessed {
		if r.format = LIBSVM; findLabel(line) >= 0 {
			r.format = Text
		}
	}
	switch r.format {
	case Text:
		if first && looksLikeLIBSVM(line) {
			return example, errors.New("these are LIBSVM's index:value pairs, but text is expected")
		}
		return r.parseText(line)
	case LIBSVM:
		if example, err = r.parseLIBSVM(line); err == nil {
			return example, nil
		}
		if guessed {
			err = fmt.Errorf("%w (a line of text needs a word like %sNAME, and a title or header needs # before it)", err, labelPrefix)
		} else if findLabel(line) >= 0 {
			err = fmt.Errorf("this is %s text, but LIBSVM's index:value pairs are expected", labelPrefix)
		}
		return example, err
	}
	return example, fmt.Errorf("unknown format %q", r.format)
}

// looksLikeLIBSVM asks for three pairs and no word, which "at 10:30" does not have.
func looksLikeLIBSVM(line []byte) bool {
	example, err := NewReader(bytes.NewReader(line), LIBSVM).Read()
	_, notNumber := parseNumber([]byte(cmp.Or(example.Label, "0")))
	return err == nil && notNumber == nil && len(example.Features) >= 3 && findLabel(line) < 0
}

// label returns the label that a spelling stands for, without allocating it again.
func (r *Reader) label(spelling []byte, parse func([]byte) (string, error)) (string, error) {
	const maxRemembered, maxLabelSize = 4096, 1024
	if label, ok := r.labels[string(spelling)]; ok {
		return label, nil
	}
	if len(spelling) > maxLabelSize {
		return "", fmt.Errorf("label %s is longer than %d bytes", quote(spelling), maxLabelSize)
	}
	label, err := parse(spelling)
	if err == nil && len(r.labels) < maxRemembered {
		r.labels[string(spelling)] = label
	}
	return label, err
}
