package main

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"image/png"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/quant"
)

const towns = "Rates 2024;;\n\ntown;Rate;people\nA;2,0 %;1\n=B;3 %;1\nC;NA;1\nD;7 %;2\nE;8 %;\nF;19 %;5\n"

func inTableFolder(t *testing.T) {
	inFitFolder(t)
	var workbook bytes.Buffer
	archive := zip.NewWriter(&workbook)
	_, err := archive.Create("xl/workbook.xml")
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	for name, text := range map[string]string{
		"towns.csv": towns, "next.csv": "id,rate\n1,-5\n2,10\n3,11\n4,\n", "book.xlsx": workbook.String(),
		"bad.json": `{"version":1,"levels":[1,2],"thresholds":[1.5],"breaks":[3]}`,
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
	}
}

func textOf(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestFitClassesAColumn(t *testing.T) {
	inTableFolder(t)
	o := fitLine(t, "", "towns.csv --column rate -k 2 --out out.csv")
	require.Equal(t, `class  from  to  count  mean
    1     2   8      4     5
    2    19  19      1    19

source     towns.csv
column     Rate
rows       6, of which 1 skipped for a missing value
breaks     10  (a value on a break is in the class below)
SSE        26 (the least possible)
explained  85.78% of the variance
`, o.succeeds(t))
	require.Equal(t, "condense: towns.csv: skipped line 1, above the header: \"Rates 2024\"\n", o.stderr)
	want := "Rates 2024;;\n\ntown;Rate;people;class\nA;2,0 " +
		"%;1;1\n'=B;3 %;1;1\nC;NA;1;\nD;7 %;2;1\nE;8 %;;1\nF;19 %;5;2\n"
	require.Equal(t, want, textOf(t, "out.csv"))
	require.Equal(t, want, fitLine(t, towns, "--column rate -k 2 --out -").succeeds(t))
}

func TestFitTablesAndChoices(t *testing.T) {
	inTableFolder(t)
	for _, c := range []struct {
		stdin, line string
		levels      []float64
		cost        float64
		skipped     int64
	}{
		{towns, "--weights-column PEOPLE -k 2", []float64{4.75, 19}, 20.75, 2},
		{towns, "- next.csv --column rate -k 1", []float64{55.0 / 8}, 354.875, 2},
		{towns, "--column rate --explain 99%", []float64{2.5, 7.5, 19}, 1, 1},
		{"rate\n1,5\nNA\n2,5\n", "-k 1", []float64{2}, 0.5, 1},
		{"n:x\na:1,234\nb:inf\n", "--separator : --decimal point --skip-non-finite", []float64{1234}, 0, 1},
		{"# a,b\n1,2.0\n3,6.0\n", "-k 1", []float64{3}, 14, 0},
		{"2 3 7 8 19", "--max-error 26", []float64{5, 19}, 26, 0},
		{"2 3 7 8 19", "--max-error 26 -k 3..4", []float64{2.5, 7.5, 19}, 1, 0},
		{"1 2 6 30 nan", "-k 2 --center median --skip-non-finite", []float64{2, 30}, 5, 1},
		{"0 1 4 9 10", "-k 3 --stochastic", []float64{0, 4, 10}, 8, 0},
		{"", "m.safetensors --tensor x -k 1..3", []float64{2, 12}, 4, 0},
	} {
		t.Run(c.line, func(t *testing.T) {
			book := parseJSON[quant.Codebook](t, fitLine(t, c.stdin, c.line+" --json"))
			require.Len(t, book.Levels, len(c.levels))
			require.InDeltaSlice(t, c.levels, book.Levels, 1e-12)
			require.InDelta(t, c.cost, book.Cost, 1e-12)
			require.Equal(t, c.skipped, book.Skipped)
		})
	}
}

func TestFitShowsTheCurve(t *testing.T) {
	curve := parseJSON[fitExtras](t, fitLine(t, "1 2 3 11 12 13", "-k 1..3 --json")).Curve
	require.Len(t, curve, 3)
	for i, cost := range []float64{154, 4, 2.5} {
		require.Equal(t, i+1, curve[i].K)
		require.InDelta(t, cost, curve[i].Cost, 1e-12)
		require.InDelta(t, 1-cost/154, curve[i].Explained, 1e-12)
	}
	require.Regexp(t, `\n2 +4 +97.40% +\S+ +chosen\n`, fitLine(t, "1 2 3 11 12 13", "-k 1..3").succeeds(t))
}

func TestCodebookClassesByTheSavedBreaks(t *testing.T) {
	inTableFolder(t)
	saved := fitLine(t, "", "towns.csv --column rate -k 2 --json").succeeds(t)
	// 11 is nearer the lower mean, but above the break of 10.
	o := fitLine(t, saved, "next.csv --codebook - --out out.csv --json")
	require.Equal(t, "id,rate,class\n1,-5,1\n2,10,1\n3,11,2\n4,,\n", textOf(t, "out.csv"))
	book, extras := parseJSON[quant.Codebook](t, o), parseJSON[fitExtras](t, o)
	require.Equal(t, []int64{2, 1}, book.Counts)
	require.Equal(t, []float64{-5, 11}, book.Min)
	require.Equal(t, 100.0+25+64, book.Cost)
	require.Equal(t, []float64{10}, extras.Breaks)
	require.EqualValues(t, 1, *extras.Outside)
	fitLine(t, saved, "nan.txt --codebook -").fails(t, "nan.txt: line 4: the value is NaN")

	for _, flags := range []string{"", "--centre median", "--stochastic"} {
		first := fitLine(t, "", "a.txt b.txt -k 3 --json "+flags)
		require.Equal(t, parseJSON[quant.Codebook](t, first),
			parseJSON[quant.Codebook](t, fitLine(t, first.stdout, "a.txt b.txt --codebook - --json")))
	}
}

func TestStochasticCodesFollowTheSeed(t *testing.T) {
	values := "0 4 " + strings.Repeat("1 ", 2000)
	codes := func(seed string) string {
		return fitLine(t, values, "-k 2 --stochastic --out - --seed "+seed).succeeds(t)
	}
	first := codes("1")
	require.True(t, strings.HasPrefix(first, "value,code\n0,0\n4,1\n"))
	require.InDelta(t, 500, strings.Count(first, "1,1\n"), 80)
	require.Equal(t, first, codes("1"))
	require.NotEqual(t, first, codes("2"))
}

func TestFitTableErrorsLeaveNoOutput(t *testing.T) {
	inTableFolder(t)
	for line, message := range map[string]string{
		"towns.csv":                            `choose one with --column: "Rate", "people"`,
		"towns.csv --column size":              `towns.csv: has no column "size"`,
		"towns.csv --column town":              `towns.csv: line 4: "A" in column "town" is not a number`,
		"next.csv --weights-column rate":       `line 2: "-5" in column "rate" is a negative weight`,
		"towns.csv --weights wa.txt":           "--weights-column",
		"towns.csv next.csv --column rate":     "--out writes one table",
		"towns.csv a.txt":                      "a.txt: found no header",
		"towns.csv --column rate --memory 50B": "raise --memory",
		"book.xlsx":                            "save the sheet as CSV UTF-8",
		"a.txt --column x":                     "no header",
		"m.safetensors --tensor x --column x":  "not a CSV or TSV table",
		"a.txt -k 9..1":                        "a range such as 1..9",
		"a.txt -k 0..3":                        "-k must be from 1",
		"a.txt --explain 95":                   "0.95 or 95%",
		"a.txt --max-error 0 -k 2":             "raise -k from 2",
		"a.txt --max-error 1 --explain 1":      "not both",
		"a.txt --stochastic -k 1":              "2 or more",
		"a.txt --centre median --zero":         "do not go with",
		"a.txt --codebook bad.json -k 3":       "fixes the levels",
		"a.txt --codebook bad.json":            "bad.json: codebook's break 3",
		"a.txt --codebook towns.csv":           "towns.csv: not a codebook",
		"a.txt --decimal ;":                    "point or comma",
		"a.txt --separator ab":                 "one character",
		"a.txt --plot p.gif":                   ".svg",
		"a.txt --plot nowhere/p.png":           "nowhere",
		"a.txt b.txt --memory 50B":             "can stream",
		"nan.txt --centre median":              "nan.txt: line 4",
	} {
		t.Run(line, func(t *testing.T) {
			fitLine(t, "", line+" --out out.csv").fails(t, message)
			require.NoFileExists(t, "out.csv")
		})
	}
	fitLine(t, "", "towns.csv --column rate --out ./towns.csv").fails(t, "would overwrite the input")
	fitLine(t, "country,2020\nA,1\nB,2\n", "").fails(t, "with --column")
	fitLine(t, "-1e308 1e308", "--plot p.svg").fails(t, "too large or too small to draw")
}

func TestPlotKeepsNamesAsText(t *testing.T) {
	t.Chdir(t.TempDir())
	const name = "<script>a&b</script> $\\x$\x1b"
	fitLine(t, "n,"+name+"\na,2\nb,3\nc,8\nd,19\ne,20\nf,21", "-k 2..2 --plot p.svg").succeeds(t)
	var texts []string
	for decoder := xml.NewDecoder(strings.NewReader(textOf(t, "p.svg"))); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			break
		}
		require.NoError(t, err)
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
	require.Subset(t, texts, []string{show.Printable(name), "Error against k", "10"})

	for _, values := range []string{"5 5", "0", "1e15 1000000000000001", "-1e200 1e200", "1e-200 3e-200"} {
		fitLine(t, values, "-k 1..3 --plot p.svg").succeeds(t)
		require.NotContains(t, textOf(t, "p.svg"), "NaN", values)
	}
	if !testing.Short() {
		fitLine(t, "1 2 9", "-k 2 --plot p.PNG").succeeds(t)
		_, err := png.Decode(strings.NewReader(textOf(t, "p.PNG")))
		require.NoError(t, err)
	}
}
