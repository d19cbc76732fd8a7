// Package workbook turns a sheet of an .xlsx file into CSV text, and adds columns to one.
package workbook

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/condense-go/condense/internal/compressed"
	"github.com/condense-go/condense/internal/remedy"
)

// withSheet opens a workbook for the length of a call, and finds a sheet by its name or, for "", the only one
// that is visible and has a cell.
func withSheet(file *io.SectionReader, name string, use func(book *excelize.File, sheet string) error) (err error) {
	if err := checkArchive(file); err != nil {
		return err
	}
	defer func() {
		if fault := recover(); fault != nil { // as the library does on some damaged files
			err = damaged(fault)
		}
	}()
	options := excelize.Options{RawCellValue: true, UnzipSizeLimit: compressed.Limit(file.Size())}
	book, err := excelize.OpenReader(io.NewSectionReader(file, 0, file.Size()), options)
	if err != nil {
		return damaged(err)
	}
	defer func() { _ = book.Close() }() // it removes temporary files
	sheet, err := findSheet(book, name)
	if err != nil {
		return err
	}
	return use(book, sheet)
}

func damaged(cause any) error {
	return fmt.Errorf("cannot be read as a workbook (%v); save the sheet as CSV UTF-8", cause)
}

// checkArchive refuses at once what its directory shows to be too large. Package zip holds a member to the
// size that it declares. It then checks that the cells are whole: the library takes broken XML for their end.
func checkArchive(file *io.SectionReader) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return damaged(err)
	}
	left := uint64(compressed.Limit(file.Size()))
	for _, member := range archive.File {
		if member.UncompressedSize64 > left {
			return compressed.ErrExpands
		}
		left -= member.UncompressedSize64
	}
	for _, member := range archive.File {
		if path.Dir(member.Name) == "xl/worksheets" && path.Ext(member.Name) == ".xml" {
			if err := checkEnd(member); err != nil {
				return damaged(err)
			}
		}
	}
	return nil
}

// checkEnd reads a sheet, which verifies its checksum, and returns an error unless its root element ends.
func checkEnd(sheet *zip.File) error {
	const tailSize = 256
	r, err := sheet.Open()
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }() // only read
	if _, err := io.CopyN(io.Discard, r, max(int64(sheet.UncompressedSize64)-tailSize, 0)); err != nil {
		return err
	}
	tail, err := io.ReadAll(r)
	isShort := len(tail) < tailSize // an empty one may close itself
	if err == nil && !isShort && !bytes.Contains(tail, []byte("worksheet>")) {
		return fmt.Errorf("%s is cut short", sheet.Name)
	}
	return err
}

func findSheet(book *excelize.File, name string) (string, error) {
	all := book.GetSheetList()
	if len(all) == 0 {
		return "", damaged("it has no sheets")
	}
	if name != "" {
		at := slices.IndexFunc(all, func(sheet string) bool {
			return strings.EqualFold(strings.TrimSpace(sheet), strings.TrimSpace(name))
		})
		if at < 0 {
			return "", remedy.ChooseSheet.With(quoted(all), fmt.Errorf("has no sheet %.60q", name))
		}
		return all[at], nil
	}
	filled := all
	if len(all) > 1 {
		filled = slices.DeleteFunc(slices.Clone(all), func(sheet string) bool { return !showsCells(book, sheet) })
	}
	switch len(filled) {
	case 0:
		return "", remedy.ChooseSheet.With(quoted(all), errors.New("has no visible sheet with a cell"))
	case 1:
		return filled[0], nil
	}
	return "", remedy.ChooseSheet.With(quoted(filled), fmt.Errorf("has %d sheets", len(filled)))
}

func showsCells(book *excelize.File, sheet string) bool {
	errFound := errors.New("found a cell")
	isVisible, _ := book.GetSheetVisible(sheet)
	return isVisible && errors.Is(eachRow(book, sheet, func(cells []string) error {
		if len(cells) > 0 {
			return errFound
		}
		return nil
	}), errFound)
}

func quoted(names []string) string {
	const mostListed = 50
	var all []string
	for _, name := range names[:min(len(names), mostListed)] {
		all = append(all, strconv.Quote(name))
	}
	return strings.Join(all, ", ")
}

// eachRow visits every row, the empty ones too, with the values that are stored and not as they are shown.
func eachRow(book *excelize.File, sheet string, visit func(cells []string) error) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return damaged(err)
	}
	defer func() { _ = rows.Close() }() // only read
	for count := 0; rows.Next(); count++ {
		cells, err := rows.Columns()
		if err != nil {
			return damaged(err)
		}
		if count == excelize.TotalRows {
			return damaged(excelize.ErrMaxRows)
		}
		if err := visit(cells); err != nil {
			return err
		}
	}
	if rows.Error() != nil {
		return damaged(rows.Error())
	}
	return nil
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

// WriteCSV writes a sheet with commas. Each row is on the line of its number, so a break in a cell becomes a space.
func WriteCSV(w io.Writer, file *io.SectionReader, sheet string) error {
	out := csv.NewWriter(&compressed.LimitedWriter{W: w, Size: new(file.Size())})
	err := withSheet(file, sheet, func(book *excelize.File, sheet string) error {
		return eachRow(book, sheet, func(cells []string) error {
			for i, cell := range cells {
				cells[i] = lineBreaks.Replace(cell)
			}
			return out.Write(cells)
		})
	})
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

// Cells yields, for some rows that count from 1, the cells to add at their end. A cell that is nil stays empty.
type Cells = func(yield func(row int, cells []any) bool)

// AddColumns writes the workbook with more cells in a sheet, right of all that it has.
func AddColumns(w io.Writer, file *io.SectionReader, sheet string, added Cells) error {
	return withSheet(file, sheet, func(book *excelize.File, sheet string) error {
		width := 0
		err := eachRow(book, sheet, func(cells []string) error {
			width = max(width, len(cells))
			return nil
		})
		if err != nil {
			return err
		}
		for row, cells := range added {
			start, err := excelize.CoordinatesToCellName(width+1, row)
			if err != nil {
				return err
			}
			if err := book.SetSheetRow(sheet, start, &cells); err != nil {
				return err
			}
		}
		return book.Write(w)
	})
}
