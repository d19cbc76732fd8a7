// Package parquet reads columns of a Parquet file as a table, and copies the file with more columns.
package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/condense-go/condense/internal/compressed"
	"github.com/condense-go/condense/internal/table"
)

// Table is an open file. Its columns are the leaves that are in no list or map, named by their paths with dots.
type Table struct {
	table.Header
	bytes   *io.SectionReader
	file    *parquet.File
	options table.Options
	columns []*parquet.Column
}

// guard turns a panic into an error. The library has some for damaged files.
func guard(err *error) {
	if fault := recover(); fault != nil {
		*err = damaged(fault)
	}
}

func damaged(cause any) error { return fmt.Errorf("cannot be read as Parquet: %v", cause) }

// Open reads only the footer. Of the options it takes those about cells, and MaxRows.
func Open(bytes *io.SectionReader, options table.Options) (t *Table, err error) {
	defer guard(&err)
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 { // the library would give numbers with their bytes reversed
		return nil, errors.New("is a Parquet file, which cannot be read on a big-endian machine; convert it to CSV")
	}
	if _, err := footerStart(bytes); err != nil { // or the library would allocate a false length
		return nil, err
	}
	file, err := parquet.OpenFile(bytes, bytes.Size(),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(1<<16))
	if err != nil {
		return nil, damaged(err)
	}
	t = &Table{bytes: bytes, file: file, options: options}
	t.addLeaves(file.Root())
	rows := int64(0)
	for _, group := range file.RowGroups() {
		rows += min(max(group.NumRows(), 0), math.MaxInt32)
	}
	switch {
	case rows != file.NumRows():
		return nil, damaged("its row groups do not add up to its rows")
	case rows >= math.MaxInt32:
		return nil, fmt.Errorf("has %d rows, and the limit is 2³¹−2", rows)
	case 8*rows > compressed.Limit(bytes.Size()):
		return nil, fmt.Errorf("at 8 bytes for each of its %d rows, it %w", rows, compressed.ErrExpands)
	case options.MaxRows > 0 && rows > options.MaxRows:
		return nil, table.ErrTooManyRows
	}
	return t, nil
}

func (t *Table) addLeaves(parent *parquet.Column) {
	for _, column := range parent.Columns() {
		switch {
		case column.MaxRepetitionLevel() > 0:
		case !column.Leaf():
			t.addLeaves(column)
		default:
			name := strings.Join(column.Path(), ".")
			isIndex := strings.HasPrefix(name, "__index_level_") // pandas' name for an unnamed one
			t.columns = append(t.columns, column)
			t.Names = append(t.Names, name)
			t.Numeric = append(t.Numeric, kindOf(column.Type()) == numberKind && !isIndex)
		}
	}
}

// Read reads the selected columns, and no others.
func (t *Table) Read(ctx context.Context, s table.Selection) (data *table.Data, err error) {
	defer guard(&err)
	data = &table.Data{Rows: int(t.file.NumRows())}
	chooser := table.NewChooser(&t.Header, s)
	if err := t.choose(ctx, chooser, data.Rows); err != nil {
		return nil, err
	}
	if err := data.TakeGroups(chooser); err != nil {
		return nil, err
	}
	for _, column := range slices.Concat(s.Values, s.Weights) {
		values, err := t.readNumbers(ctx, column, data)
		if err != nil {
			return nil, err
		}
		data.Columns = append(data.Columns, values)
	}
	for i, weights := range data.Columns[len(s.Values):] {
		row := slices.IndexFunc(weights, func(w float64) bool { return w < 0 })
		if row >= 0 {
			return nil, table.NegativeWeight(row, t.Name(s.Weights[i]), weights[row])
		}
	}
	data.NoteWhole(chooser)
	return data, nil
}

// choose shows the chooser every row, if it looks at any column.
func (t *Table) choose(ctx context.Context, chooser *table.Chooser, rows int) error {
	var columns []*textColumn
	for _, column := range chooser.Columns() {
		text, err := t.readText(ctx, column)
		if err != nil {
			return err
		}
		columns = append(columns, text)
	}
	cells := make([]string, len(columns))
	for row := 0; row < rows && len(columns) > 0; row++ {
		for i, column := range columns {
			cells[i] = column.at(row)
		}
		chooser.Add(cells)
	}
	return nil
}

// eachPage visits the pages of a column, which last until the next.
func (t *Table) eachPage(ctx context.Context, column int, visit func(parquet.Page) error) error {
	index := t.columns[column].Index()
	for i, group := range t.file.RowGroups() {
		stored := &t.file.Metadata().RowGroups[i].Columns[index].MetaData
		if stored.TotalUncompressedSize > compressed.Limit(min(stored.TotalCompressedSize, t.bytes.Size())) {
			return fmt.Errorf("column %.60q %w", t.Name(column), compressed.ErrExpands)
		}
		if err := eachPageOf(ctx, group.ColumnChunks()[index], group.NumRows(), visit); err != nil {
			return err
		}
	}
	return nil
}

func eachPageOf(ctx context.Context, chunk parquet.ColumnChunk, rows int64, visit func(parquet.Page) error) error {
	pages := chunk.Pages()
	defer func() { _ = pages.Close() }() // only read
	for rows > 0 {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return damaged("a column ends before its last row")
		}
		if err != nil {
			return damaged(err)
		}
		rows -= page.NumValues()
		if rows < 0 {
			return damaged("a column has more values than rows")
		}
		err = visit(page)
		parquet.Release(page)
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// eachValue visits the values of a page, the nulls too.
func eachValue(page parquet.Page, visit func(parquet.Value)) error {
	var buffer [256]parquet.Value
	for reader := page.Values(); ; {
		n, err := reader.ReadValues(buffer[:])
		for _, value := range buffer[:n] {
			visit(value)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(err)
		}
	}
}
