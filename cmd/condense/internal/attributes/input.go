package attributes

import (
	"bytes"
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/internal/textio"
	"github.com/condense-go/condense/models/attributes"
	"github.com/condense-go/condense/models/corpus"
)

// inputFlags say how to read listings.
type inputFlags struct {
	TextColumn     string `single:"" placeholder:"NAME" help:"A table's column of text (default: description)."`
	TitleColumn    string `single:"" placeholder:"NAME" help:"Its column of titles (default: title, if it has one)."`
	SellerColumn   string `single:"" placeholder:"NAME" help:"Its column of sellers (default: seller)."`
	CategoryColumn string `single:"" placeholder:"NAME" help:"Its column of categories (default: category)."`
	IDColumn       string `single:"" placeholder:"NAME" help:"Its column of IDs (default: id)." name:"id-column"`

	Separator  flags.Separator `placeholder:"CHAR" help:"What separates cells, such as ';' or tab (default: detected)."`
	SkipBroken bool            `help:"Skip and count broken lines, which are otherwise an error."`
}

// inputs are files of listings, which can be read more than once.
type inputs struct {
	paths  []string
	files  []*attributes.File
	opened []*os.File
}

// open returns inputs that must be closed, even after an error.
func (f inputFlags) open(ctx context.Context, c *console.Console, paths []string, threads int) (*inputs, error) {
	format := attributes.Format{
		ID: f.IDColumn, Category: f.CategoryColumn, Seller: f.SellerColumn, Title: f.TitleColumn, Text: f.TextColumn,
	}
	for _, separator := range f.Separator {
		format.Separator = separator
	}
	in := &inputs{paths: paths}
	for _, path := range paths {
		fromStart, err := in.rewindable(ctx, c, path)
		if err != nil {
			return in, err
		}
		open := func() io.Reader { return textio.Cancellable(ctx, fromStart()) }
		file := &attributes.File{Open: open, Format: format, SkipBroken: f.SkipBroken, Threads: threads}
		in.files = append(in.files, file)
	}
	return in, nil
}

// rewindable keeps a pipe's bytes in memory, compressed.
func (in *inputs) rewindable(ctx context.Context, c *console.Console, path string) (func() io.Reader, error) {
	if info := c.InfoOf(path); path != "-" && info != nil && info.Mode().IsRegular() {
		file, err := os.Open(path)
		in.opened = append(in.opened, file)
		return func() io.Reader { return io.NewSectionReader(file, 0, info.Size()) }, err
	}
	var kept bytes.Buffer
	err := c.ReadStream(ctx, path, func(r io.Reader) error {
		w, err := flate.NewWriter(&kept, flate.BestSpeed)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, r)
		return errors.Join(err, w.Close())
	})
	return func() io.Reader { return flate.NewReader(bytes.NewReader(kept.Bytes())) }, err
}

func (in *inputs) close() {
	for _, file := range in.opened {
		_ = file.Close() // only read
	}
}

// source reads the files from first to end. One in which no listing has any text is an error.
func (in *inputs) source(first, end int) attributes.Source {
	return func(visit func(attributes.Listing) error) error {
		for i := first; i < end; i++ {
			hasText := false
			err := in.files[i].Each(func(l attributes.Listing) error {
				hasText = hasText || l.Title != "" || l.Description != "" || len(l.Specs) > 0
				return visit(l)
			})
			if err == nil && !hasText {
				err = errors.New(`no listing has a "title", "description" or "specs"`)
			}
			if err != nil {
				return console.InFile(in.paths[i], withColumnHint(err))
			}
		}
		return nil
	}
}

func withColumnHint(err error) error {
	if fault, ok := errors.AsType[*corpus.LineError](err); ok && fault.Line == 1 {
		return fmt.Errorf("%w\nIf the file is a table, give --text-column", err)
	}
	return err
}

// noteSkipped returns the number of broken lines.
func (in *inputs) noteSkipped(c *console.Console) (skipped int) {
	for i, file := range in.files {
		if file.Skipped > 0 {
			note := fmt.Errorf("broken lines skipped: %s, the first at %w", show.Count(file.Skipped), file.FirstSkipped)
			c.Note(console.InFile(in.paths[i], note))
		}
		skipped += file.Skipped
	}
	return skipped
}
