package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/numbers"
	"github.com/condense-go/condense/internal/remedy"
)

// published is a table whose wanted column has 10.5, 11.5 and 90.5.
type published struct {
	text    string
	options Options
	number  int    // of the column, if it has no name
	note    string // a part of the one note that it gets
}

func (p published) read() (*Table, *column, error) {
	if p.number == 0 {
		return readText(p.text, p.options)
	}
	p.options.ByPosition = true
	t, err := openText(p.text, p.options)
	if err != nil {
		return nil, nil, err
	}
	data, err := readColumn(t, Selection{Values: []int{p.number - 1}})
	return t, data, err
}

const rates = "x,a\np,10.5\nq,11.5\nr,90.5\n"

var (
	inA    = Options{Column: "a"}
	noData = numbers.NewNoData([]string{":", "-9999", "x"})
)

var publishedForms = map[string]published{
	"pandas, a series":      {text: ",0\n0,10.5\n1,11.5\n2,90.5\n"},
	"pandas, filtered":      {text: ",5\n7,10.5\n3,11.5\n5,90.5\n"},
	"pandas, no index":      {text: "0,1\n10.5,1.5\n11.5,2.5\n90.5,7.5\n", number: 1, note: "as names"},
	"named by ages":         {text: "x,0,5\np,1,10.5\nq,2,11.5\nr,7,90.5\n", options: Options{Column: "5"}},
	"R":                     {text: "\"a\" \"n\"\n\"1\" 10.5 \"x y\"\n\"2\" 11.5 z\n\"3\" 90.5 w\n", options: inA},
	"R, one column":         {text: "\"a\"\n\"1\" 10.5\n\"2\" 11.5\n\"3\" 90.5\n", options: inA},
	"R, tabs and no quotes": {text: "a\tb\n1\t10.5\t1\n2\t11.5\t2\n3\t90.5\t7\n", options: inA},
	"R, commas":             {text: "\"a\",\"b\"\n\"p\",10.5,1\n\"q\",11.5,2\n\"r\",90.5,7\n", options: inA},
	"not R":                 {text: "\"a\"\n10,5\n11,5\n90,5\n", options: inA},
	"savetxt":               {text: "# Run 7 of it\n# a b\n1.05e+01 1\n1.15e+01 2\n9.05e+01 7\n", options: inA},
	"savetxt, commas":       {text: "# by me, today\n# a,b\n10.5,1\n11.5,2\n90.5,7\n", options: inA},
	"savetxt, no header":    {text: "# Run 7 of it\n1 10.5\n2 11.5\n7 90.5\n", number: 2},
	"no header":             {text: "p;10,5\nq;11,5\nr;90,5\n", number: 2},
	"said to have none":     {text: "p,10.5\nq,11.5\nr,90.5\n", options: Options{HeaderLine: NoHeader}},
	"long notes":            {text: strings.Repeat("A note.\n# Latitude,45.3\n", 2000) + rates, options: inA},
	"quotes in notes":       {text: "\" see \"A Guide\", page 4 \"\n\"Left open\n5\" of rain\n" + rates},
	"very long notes": {
		text: strings.Repeat("k,1\n", 30_000) + rates, options: Options{HeaderLine: 30_001},
	},
	"a row of units": {text: "x,a\nname,mm\np,10.5\nq,11.5\nr,90.5\n", options: Options{Skip: 1}, note: "line 2"},
	"no data": {
		text: "x;a\np;10,5\ns;: \nt;-9999.0\nu;-9.999\nv;X\nq;11,5\nr;90,5\n", options: Options{NoData: noData},
	},
	"marks": {
		text:    "x\ta\np\t10.5 bp\ns\t: c\nt\t.. z\nq\t11.5-\nr\t90.5 (1)\n",
		options: Options{NoData: noData, StripMarks: true}, note: "without its marks, as were 2 more",
	},
}

func TestPublishedFormsGiveTheirValues(t *testing.T) {
	for name, p := range publishedForms {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			if testing.Short() && len(p.text) > 1000 {
				continue
			}
			saved := p
			saved.text = strings.ReplaceAll(p.text, "\n", end)
			table, data, err := saved.read()
			require.NoError(t, err, name)
			require.Equal(t, []float64{10.5, 11.5, 90.5}, data.Values, name)
			require.Equal(t, p.note == "", len(data.Notes) == 0, "%s: %v", name, data.Notes)
			require.Contains(t, fmt.Sprint(data.Notes), p.note, name)

			// The copy has every line, and the classes on the right ones.
			copied := written(t, table, data)
			require.Equal(t, strings.Count(saved.text, end), strings.Count(copied, end), name)
			require.Regexp(t, `(?s)1\r?\n?.*2\r?\n?.*3\r?\n?$`, copied, name)
		}
	}
}

func TestWhatLooksWrongGetsANoteWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"x,a\np,4100\nq,2500-\nr,6300\n":           `line 3: "2500-" in column "a" was read as a negative number`,
		"x,a\n,77\np,12\nq,15\n":                   `read line 2, ",77", as values, though it is unlike the rows`,
		"x,a\nYear,2023\np,12\nq,15\n":             `read line 2, "Year,2023", as values`,
		"x,a\nAll,100.0\n\np,33.3\nq,33.3\nr,33.3": `line 2: 100 in column "a" is the sum of the other rows; exclude`,
		"x,a\np,12\n\n\nAll,-3\nq,-20\nr,5\n":      `line 5: -3 in column "a" is the sum`,
		"x,a\np,12\nq,12\nr,0\n":                   "",
		"x,a\np,2001\nq,2002\nr,2003\n":            "",
	} {
		_, data, err := readText(text, inA)
		require.NoError(t, err, text)
		require.Equal(t, want == "", len(data.Notes) == 0, text)
		if want != "" {
			require.Contains(t, remedy.Spell(data.Notes[0]), want)
		}
	}
}

func TestOnlyMarksAreStripped(t *testing.T) {
	for cell, want := range map[string]string{
		"13 p": "13", "250,000+": "250,000", "12.5*": "12.5", "9.7%e": "9.7%", "(5) r": "(5)", "$3[12]": "$3",
		"12,5 1)": "12,5", "4.2¹": "4.2", "1e5 e": "1e5", "-5": "-5",
		"2024-01-02": "2024-01-02", "12:30": "12:30", "5 to 9": "5 to 9", "<5": "<5", "1.2.3 p": "1.2.3 p",
	} {
		require.Equal(t, want, withoutMarks(cell))
	}
}

func TestChoosingRows(t *testing.T) {
	table, err := openText("sex,year,a\nTotal,1,1\nF,1,2\n f ,2,3\nM,2,4\nTotal,2,50\n", inA)
	require.NoError(t, err)
	for want, s := range map[string]Selection{
		"[2 3 4]": {Where: []Match{{0, "F"}, {0, "m"}}},
		"[3]":     {Where: []Match{{0, "F"}, {1, "2"}}},
		"[2]":     {Where: []Match{{0, "F"}}, Exclude: []Match{{1, "2"}}},
		"[1 50]":  {Where: []Match{{0, "total"}}},
	} {
		s.Values = []int{2}
		data, err := readColumn(table, s)
		require.NoError(t, err)
		require.Equal(t, want, fmt.Sprint(data.Values))
		require.Empty(t, data.Notes)
	}
	data, err := readColumn(table, Selection{Values: []int{2}, By: []int{0}})
	require.NoError(t, err)
	require.Equal(t, []int32{0, 1, 2, 3, 0}, data.Groups)
	require.ErrorContains(t, data.Notes[0], `"F" and "f" are spelt differently`)
}

// FuzzOptions reads any text in each way that the options allow.
func FuzzOptions(f *testing.F) {
	for _, p := range publishedForms {
		f.Add(p.text[:min(len(p.text), 200)], int8(p.options.HeaderLine), uint8(p.options.Skip), uint8(p.number))
	}
	f.Fuzz(func(t *testing.T, text string, headerLine int8, skip, number uint8) {
		options := Options{HeaderLine: max(int(headerLine), NoHeader), Skip: int(skip), ByPosition: number > 0}
		options.StripMarks, options.NoData = true, noData
		table, err := openText(text, options)
		if err != nil {
			return
		}
		data, err := readColumn(table, Selection{Values: []int{int(number) % len(table.Names)}, By: []int{0}})
		if err == nil {
			written(t, table, data)
		}
	})
}
