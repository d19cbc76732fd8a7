package files_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/npy"
	"github.com/condense-go/condense/quant"
)

const tables = "testdata/tables/"

// isBigEndian machines refuse Parquet.
var isBigEndian = binary.NativeEndian.Uint16([]byte{1, 0}) != 1

func openBytes(t *testing.T, data []byte) *files.File { return openText(t, string(data)) }

func fitOne(t *testing.T, file *files.File, s files.FitSettings) (*files.FitResult, error) {
	s.KeepValues = true
	return files.Fit(t.Context(), []*files.File{file}, s)
}

func written(t *testing.T, r *files.FitResult, s files.WriteSettings) []byte {
	var out bytes.Buffer
	require.NoError(t, r.WriteClassed(t.Context(), &out, s))
	return out.Bytes()
}

func TestFilesOfOtherProgramsAreReadAndWrittenBack(t *testing.T) {
	paths, err := filepath.Glob(tables + "*.*")
	require.NoError(t, err)
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".md") })
	require.Len(t, paths, 11)
	for _, path := range paths {
		var table files.TableSettings
		switch filepath.Base(path) {
		case "arrow.parquet":
			table.Column = "rate"
		case "openpyxl.xlsx":
			table.Sheet = "data"
		}
		file := openBytes(t, read(t, path))
		settings := files.FitSettings{K: 2, Table: table, WriteBack: true}
		results, err := files.FitEach(t.Context(), []*files.File{file}, settings, files.Each{By: "region"})
		if isBigEndian && filepath.Ext(path) == ".parquet" {
			require.ErrorContains(t, err, "big-endian", path)
			continue
		}
		require.NoError(t, err, path)
		var found []string
		for _, r := range results {
			found = append(found, fmt.Sprintf("%q %v of %d", r.Group.Text, r.Classes.Codebook.Levels, r.Count))
		}
		require.Equal(t, []string{`"north" [1.5 95.5] of 3`, `"south" [2.25 80] of 2`, `"" [3] of 1`}, found, path)

		copied := openBytes(t, written(t, results[0], files.WriteSettings{Compression: "zstd"}))
		table.Column, table.WeightsColumn = "class", results[0].Classes.Column
		both, err := copied.ReadColumn(t.Context(), table, nil)
		require.NoError(t, err, path)
		require.Equal(t, []float64{1, 1, 2, 2, 1}, both.Values, path)
		require.Equal(t, []float64{1.5, 2.25, 80, 95.5, 3}, both.Weights, path)

		parts, err := readInParts(t, file, files.SplitSettings{Size: 1, Table: settings.Table})
		require.NoError(t, err, path)
		require.Equal(t, both.Weights, parts.values, path)
	}
}

func TestTypesOfParquet(t *testing.T) {
	if isBigEndian {
		t.Skip("Parquet is refused on a big-endian machine")
	}
	file := openBytes(t, read(t, tables+"arrow.parquet"))
	missing := []string{"-9999.9", "9223372036854775807"}
	rates := []float64{1.5, 2.25, 80, 95.5, 3}
	for column, want := range map[string]any{
		"single": rates, "half": rates, "text": rates, "point.x": rates,
		"count": []float64{1, 2, 80, 95}, "large": []float64{1, 2, 3, 4, 5, math.MaxUint32},
		"small": []float64{-1, 2, 3, 4, 5, -128}, "money": []float64{1.5, -2.25, 80, 0.05, 3},
		"flag": []float64{1, 0, 1, 1, 0},
		"day":  "is of type DATE", "list": `has no column "list"`, "infinite": `row 6: column "infinite" is infinite`,
		"region": `row 1: "north" in column "region" is not a number`,
	} {
		r, err := fitOne(t, file, files.FitSettings{Table: files.TableSettings{Column: column}, Missing: missing})
		if message, isError := want.(string); isError {
			require.ErrorContains(t, err, message)
			continue
		}
		require.NoError(t, err, column)
		require.Equal(t, want, r.Values, column)
	}
	count := files.TableSettings{Column: "count"}
	_, err := fitOne(t, file, files.FitSettings{Table: count})
	require.ErrorContains(t, err, "row 6: float64 would round")
	where := []files.Match{{Column: "day", Text: "2024-01-01"}, {Column: "moment", Text: "2024-01-01 12:30:00"}}
	r, err := fitOne(t, file, files.FitSettings{Table: count, Where: where})
	require.NoError(t, err)
	require.Equal(t, []float64{1, 95}, r.Values)
}

func TestSheetMustBeChosen(t *testing.T) {
	file := openBytes(t, read(t, tables+"openpyxl.xlsx"))
	_, err := fitOne(t, file, files.FitSettings{})
	require.ErrorContains(t, err, "has 2 sheets")
	_, err = fitOne(t, file, files.FitSettings{Table: files.TableSettings{Sheet: "Other"}})
	require.ErrorContains(t, err, `has no sheet "Other"`)
}

func TestSheetThatIsCutShortIsRefused(t *testing.T) {
	whole := read(t, tables+"xlsxwriter.xlsx")
	archive, err := zip.NewReader(bytes.NewReader(whole), int64(len(whole)))
	require.NoError(t, err)
	var book bytes.Buffer
	copied := zip.NewWriter(&book)
	for _, member := range archive.File {
		text, err := fs.ReadFile(archive, member.Name)
		require.NoError(t, err)
		text, _, _ = bytes.Cut(text, []byte(`<row r="8"`))
		w, err := copied.Create(member.Name)
		require.NoError(t, err)
		_, err = w.Write(text)
		require.NoError(t, err)
	}
	require.NoError(t, copied.Close())
	_, err = fitOne(t, openBytes(t, book.Bytes()), files.FitSettings{})
	require.ErrorContains(t, err, "sheet1.xml is cut short")
}

func TestExpansionIsLimited(t *testing.T) {
	if testing.Short() {
		t.Skip("writes 170 MB")
	}
	var member bytes.Buffer
	zipper := gzip.NewWriter(&member)
	_, err := zipper.Write(bytes.Repeat([]byte("1\n"), 4<<20))
	require.NoError(t, err)
	require.NoError(t, zipper.Close())
	_, err = fitOne(t, openBytes(t, bytes.Repeat(member.Bytes(), 1000)), files.FitSettings{})
	require.ErrorContains(t, err, "text: expands past the limit")
	_, err = fitOne(t, openBytes(t, member.Bytes()[:2000]), files.FitSettings{})
	require.ErrorContains(t, err, "text: the gzip data is damaged or cut short")

	var book bytes.Buffer
	archive := zip.NewWriter(&book)
	_, err = archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: 1 << 40})
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	_, err = fitOne(t, openBytes(t, book.Bytes()), files.FitSettings{})
	require.ErrorContains(t, err, "text: expands past the limit")
}

func TestEncodingIsReadAndWrittenBack(t *testing.T) {
	for name, header := range map[string]string{"shift_jis": "地域;表", "latin1": "région;coût", "utf-16le": "é;表"} {
		encoding, err := htmlindex.Get(name)
		require.NoError(t, err)
		encode := func(text string) string {
			encoded, err := encoding.NewEncoder().String(text)
			require.NoError(t, err)
			return encoded
		}
		file := openText(t, encode(header+"\na;1\nb;9\n"))
		_, err = fitOne(t, file, files.FitSettings{Table: files.TableSettings{Separator: ";"}})
		require.ErrorContains(t, err, "is not UTF-8", name)
		r, err := fitOne(t, file, files.FitSettings{Table: files.TableSettings{Encoding: name}, WriteBack: true})
		require.NoError(t, err, name)
		require.True(t, strings.HasSuffix(header, r.Classes.Column), name)
		require.Equal(t, encode(header+";class\na;1;1\nb;9;2\n"), string(written(t, r, files.WriteSettings{})), name)
	}
	// A byte-order mark overrules the setting, and plain numbers stay such.
	r, err := fitOne(t, openText(t, "\ufeff−1 2"), files.FitSettings{Table: files.TableSettings{Encoding: "latin1"}})
	require.NoError(t, err)
	require.Equal(t, []float64{-1, 2}, r.Values)
}

func TestNoDataIsComparedInTheArraysOwnType(t *testing.T) {
	for _, c := range []struct {
		typ         dtype.Type
		code        string
		one, noData string // as bytes
		noted       string
	}{
		{dtype.Float32, "-9999.9", "\x00\x00\x80\x3f", "\x9a\x3f\x1c\xc6", "-9999.9"},
		{dtype.Float32, "-3.40282e38", "\x00\x00\x80\x3f", "\xff\xff\x7f\xff", "-3.4028235e+38"},
		{dtype.Float16, "-9999", "\x00\x3c", "\xe2\xf0", "-10000"},
		{dtype.Int16, "-32768.0", "\x01\x00", "\x00\x80", "-32768"},
		{dtype.Uint8, "255", "\x01", "\xff", "255"},
		{dtype.Int64, fmt.Sprint(int64(math.MaxInt64)),
			"\x01" + strings.Repeat("\x00", 7), "\xff\xff\xff\xff\xff\xff\xff\x7f", ""},
	} {
		header, err := npy.EncodeHeader(c.typ, false, []int64{3})
		require.NoError(t, err)
		file := openText(t, string(header)+c.noData+c.one+c.noData)
		var notes []string
		warn := func(note error) { notes = append(notes, note.Error()) }
		_, err = files.Fit(t.Context(), []*files.File{file}, files.FitSettings{Missing: []string{"7"}, Warn: warn})
		codes := []string{c.code}
		if c.noted != "" {
			require.NoError(t, err)
			require.Equal(t, []string{"text: the value " + c.noted + " has a class to itself"}, notes)
			codes = append(codes, c.noted)
		}
		for _, code := range codes {
			r, err := files.Fit(t.Context(), []*files.File{file}, files.FitSettings{Missing: []string{"NA", code}})
			require.NoError(t, err, code)
			require.Equal(t, []float64{1}, r.Classes.Codebook.Levels, code)
			require.EqualValues(t, 2, r.Classes.Codebook.Skipped, code)
		}
	}
}

func TestNoDataLetsNoOtherNaNThrough(t *testing.T) {
	header, err := npy.EncodeHeader(dtype.Float32, false, []int64{2})
	require.NoError(t, err)
	for text, place := range map[string]string{
		"M\n1\n-9.0\nnan\n": "line 4", string(header) + "\x00\x00\x80\x3f\x00\x00\xc0\x7f": "index 1",
	} {
		file := openText(t, text)
		_, err := fitOne(t, file, files.FitSettings{Missing: []string{"m", "-9"}})
		require.ErrorIs(t, err, quant.ErrNotFinite)
		require.ErrorContains(t, err, place)
		r, err := fitOne(t, file, files.FitSettings{Missing: []string{"m", "-9", "NaN"}})
		require.NoError(t, err)
		require.Equal(t, []float64{1}, r.Classes.Codebook.Levels)
	}
}

func TestEachFitIsThatOfItsRowsAlone(t *testing.T) {
	text := func(groups int) string {
		var rows strings.Builder
		for i := range 500 {
			fmt.Fprintf(&rows, "g%d,%d,%v,%d\n", i*i%groups, i*37%101, []any{i % 13, "NA"}[i%9/8], i%4)
		}
		return "group,a,b,w\n" + rows.String()
	}
	pooled := []*files.File{openText(t, text(5)), openText(t, text(7))}
	settings := files.FitSettings{K: 3, Table: files.TableSettings{WeightsColumn: "w"}}
	settings.Exclude = []files.Match{{Column: "a", Text: "0"}}
	each := files.Each{Columns: []string{"a"}, ColumnNumbers: []int{3}, By: "group"}
	results, err := files.FitEach(t.Context(), pooled, settings, each)
	require.NoError(t, err)
	require.Len(t, results, 2*4)
	for _, got := range results {
		settings.Table.Column, settings.Where = got.Classes.Column, []files.Match{*got.Group}
		want, err := files.Fit(t.Context(), pooled, settings)
		require.NoError(t, err)
		require.Equal(t, want.Classes, got.Classes)
		require.Equal(t, want.Count, got.Count)
	}
}

// A damaged file gives an error or values, and what was read can be written.
func FuzzTableFile(f *testing.F) {
	for _, name := range []string{"duckdb.parquet", "arrow.parquet", "xlsxwriter.xlsx", "zstd.csv.zst"} {
		data, err := os.ReadFile(tables + name)
		require.NoError(f, err)
		f.Add(data, uint8(2))
	}
	f.Fuzz(func(t *testing.T, data []byte, column uint8) {
		file, err := files.OpenReader(t.Context(), "file", bytes.NewReader(data))
		if err != nil {
			return
		}
		defer func() { require.NoError(t, file.Close()) }()
		settings := files.FitSettings{K: 2, Table: files.TableSettings{ColumnNumber: int(column)}, WriteBack: true}
		r, err := fitOne(t, file, settings)
		if err == nil {
			require.NotEmpty(t, r.Classes.Codebook.Levels)
			_ = r.WriteClassed(t.Context(), io.Discard, files.WriteSettings{}) // it may fail, but not panic
		}
	})
}
