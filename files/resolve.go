package files

import (
	"context"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/textio"
	"github.com/condense-go/condense/internal/workbook"
)

// source is a file as a fit reads it: expanded, and a sheet or another encoding as UTF-8.
type source struct {
	*input.File
	// isView says that it is a copy, which takes time to make.
	isView bool
	// workbook is the file that it is a sheet of, or nil.
	workbook *input.File
	// encoding is the one that it was in, or nil.
	encoding encoding.Encoding
}

func (f *File) resolve(ctx context.Context, t TableSettings) (s source, err error) {
	if !f.isOpen() {
		return s, errNotOpen
	}
	s.File = f.in
	if codec := s.Format().Codec; codec != nil {
		s.File, err = s.View("expanded", func(w io.Writer, stored *io.SectionReader) error {
			return codec.Expand(w, textio.Cancellable(ctx, stored))
		})
		if err != nil {
			return s, err
		}
	}
	switch {
	case s.Format() == format.XLSX:
		s.workbook = s.File
		s.File, err = s.View("sheet "+t.Sheet, func(w io.Writer, stored *io.SectionReader) error {
			// The mark keeps any first cell from passing for another format's magic.
			_, _ = io.WriteString(w, "\ufeff") // the next write fails too
			return workbook.WriteCSV(cancellableWriter{ctx, w}, stored, t.Sheet)
		})
	case t.Sheet != "":
		err = fmt.Errorf("%s: is no .xlsx file, so it has no sheet %.60q", s.Name(), t.Sheet)
	case t.Encoding != "" && s.Format() == format.Text && !hasByteOrderMark(s.File):
		s.encoding, _ = htmlindex.Get(t.Encoding) // validate has checked the name
		s.File, err = s.View("encoding "+t.Encoding, func(w io.Writer, stored *io.SectionReader) error {
			_, err := io.Copy(w, transform.NewReader(textio.Cancellable(ctx, stored), s.encoding.NewDecoder()))
			return err
		})
	}
	s.isView = s.File != f.in
	return s, err
}

// expandedArrays is [File.arrays] for a file that may be compressed, or in another encoding.
func (f *File) expandedArrays(ctx context.Context, encoding string) (*input.File, error) {
	s, err := f.resolve(ctx, TableSettings{Encoding: encoding})
	if err != nil {
		return nil, err
	}
	return s.File, s.Check()
}

// hasByteOrderMark reports whether a text names its own encoding, which then holds, and is written back.
func hasByteOrderMark(text *input.File) bool {
	head, _ := io.ReadAll(text.Section(0, 3)) // reading the text meets any error
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), head)
	return string(decoded) != string(head)
}

type cancellableWriter struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellableWriter) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}
