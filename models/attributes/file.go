package attributes

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/internal/table"
	"github.com/condense-go/condense/internal/textio"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/internal/training"
)

// Format says how to read a file of listings. The zero value reads JSON lines, or a table with the same names.
type Format struct {
	// These name a table's columns, which are by default id, category, seller, title, and description or text.
	// Any of them, or a Separator, makes the file a table.
	ID, Category, Seller, Title, Text string
	// Separator is by default detected.
	Separator rune
}

// File reads listings from JSON lines or from a table, either of which may be gzipped.
type File struct {
	// Open returns the file from its start. It is called for each pass.
	Open func() io.Reader
	Format
	// SkipBroken passes over a broken line, which is otherwise an error.
	SkipBroken bool
	// Threads decode JSON. The default is GOMAXPROCS.
	Threads int

	// Skipped counts those of the last pass, and FirstSkipped is the error of the first.
	Skipped      int
	FirstSkipped error
}

// Each is a [Source].
func (f *File) Each(visit func(Listing) error) error {
	if f.Open == nil || visit == nil {
		return errors.New("the file has no Open function, or nothing to visit")
	}
	f.Skipped, f.FirstSkipped = 0, nil
	if f.Format == (Format{}) && startsAsJSON(f.unzipped()) {
		return f.eachLine(visit)
	}
	t, err := table.OpenText(f.unzipped, f.Separator, "id", "category", "seller", "title", "description", "text",
		f.ID, f.Category, f.Seller, f.Title, f.Text)
	switch {
	case errors.Is(err, table.ErrNoHeader) && f.Format == (Format{}):
		return f.eachLine(visit)
	case errors.Is(err, table.ErrNoHeader):
		return fmt.Errorf("found no header with the column %.60q", cmp.Or(f.Text, f.Title, "description"))
	case err != nil:
		return err
	}
	return f.eachRow(t, visit)
}

func (f *File) unzipped() io.Reader { return textio.Gunzip(f.Open()) }

func startsAsJSON(r io.Reader) bool {
	text := bufio.NewReader(textio.Decode(r))
	for {
		c, _, err := text.ReadRune()
		if err != nil || !unicode.IsSpace(c) {
			return c == '{' || c == '['
		}
	}
}

// broken returns a line's fault, unless that is to be skipped.
func (f *File) broken(fault error) error {
	if !f.SkipBroken {
		return fault
	}
	f.Skipped++
	f.FirstSkipped = cmp.Or(f.FirstSkipped, fault)
	return nil
}

// jsonLine is one that waits in a batch.
type jsonLine struct {
	number  int
	text    string
	listing Listing
	fault   error
}

// eachLine decodes a batch of lines at a time, on all threads.
func (f *File) eachLine(visit func(Listing) error) error {
	const batchBytes = 256 << 10
	var batch []jsonLine
	size := 0
	err := corpus.EachLine(f.unzipped(), func(number int, text string) error {
		text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
		if text != "" {
			batch = append(batch, jsonLine{number: number, text: text})
			size += len(text)
		}
		if size < batchBytes {
			return nil
		}
		full := batch
		batch, size = batch[:0], 0
		return f.visitLines(full, visit)
	})
	return cmp.Or(f.visitLines(batch, visit), err)
}

func (f *File) visitLines(lines []jsonLine, visit func(Listing) error) error {
	const linesAPiece = 16
	pieces := (len(lines) + linesAPiece - 1) / linesAPiece
	err := parallel.For(context.Background(), training.Threads(max(f.Threads, 0)), pieces, func(_, piece int) error {
		first, end := parallel.Bounds(piece, linesAPiece, len(lines))
		for i := first; i < end; i++ {
			lines[i].listing, lines[i].fault = parseListing(lines[i].text)
		}
		return nil
	})
	for i := 0; i < len(lines) && err == nil; i++ {
		if lines[i].fault != nil {
			err = f.broken(&corpus.LineError{Line: lines[i].number, Err: lines[i].fault})
		} else {
			err = visit(lines[i].listing)
		}
	}
	return err
}

func (f *File) eachRow(t *table.Table, visit func(Listing) error) error {
	var err error
	// column returns -1 for a default name that the table lacks.
	column := func(given string, defaults ...string) int {
		if given != "" {
			at, missing := t.Find(given)
			err = cmp.Or(err, missing)
			return at
		}
		for _, name := range defaults {
			if at, missing := t.Find(name); missing == nil {
				return at
			}
		}
		return -1
	}
	id, category := column(f.ID, "id"), column(f.Category, "category")
	seller, title := column(f.Seller, "seller"), column(f.Title, "title")
	text := column(f.Text, "description", "text")
	if title < 0 && text < 0 {
		column("description")
	}
	if err != nil {
		return err
	}
	return t.EachRow(func(cells []string, _ int, fault error) error {
		if fault != nil {
			return f.broken(fault)
		}
		at := func(column int) string {
			if column < 0 {
				return ""
			}
			return cells[column]
		}
		return visit(Listing{
			ID: at(id), Category: at(category), Seller: at(seller), Title: at(title), Description: at(text),
		})
	})
}
