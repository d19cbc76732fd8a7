package table

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/condense-go/condense/internal/remedy"
)

func openText(text string, options Options) (*Table, error) {
	return Open(func() io.Reader { return strings.NewReader(text) }, options)
}

// readText reads options.Column, or else the only numeric column.
func readText(text string, options Options) (*Table, *column, error) {
	t, err := openText(text, options)
	if err != nil {
		return nil, nil, err
	}
	index, err := t.OnlyNumeric()
	if options.Column != "" {
		index, err = t.Find(options.Column)
	}
	if err != nil {
		return nil, nil, err
	}
	data, err := readColumn(t, Selection{Values: []int{index}})
	return t, data, err
}

// column is the first column of a Data, with the rows that have a value apart from the others.
type column struct {
	*Data
	Values, Weights []float64
	Skipped         []int
	classes         []int32 // each value's place, from 1
}

func readColumn(t *Table, s Selection) (*column, error) {
	data, err := t.Read(s)
	if err != nil {
		return nil, err
	}
	c := &column{Data: data, classes: make([]int32, data.Rows)}
	for row, v := range data.Columns[0] {
		if math.IsNaN(v) {
			c.Skipped = append(c.Skipped, row)
			continue
		}
		c.Values = append(c.Values, v)
		c.classes[row] = int32(len(c.Values))
		if len(s.Weights) > 0 {
			c.Weights = append(c.Weights, data.Columns[1][row])
		}
	}
	return c, nil
}

func (c *column) write(t *Table, w io.Writer) error {
	return t.Write(w, c.Data, []Added{{"class", c.classes}})
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

const clean = "name,rate\na,9.7\nb,-5\nc,1234.5\n"

var savedForms = map[string]string{
	"clean":             clean,
	"no last line end":  strings.TrimSpace(clean),
	"tabs":              strings.ReplaceAll(clean, ",", "\t"),
	"bars":              strings.ReplaceAll(clean, ",", "|"),
	"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":                strings.ReplaceAll(clean, "\n", "\r"),
	"mark":              markUTF8 + clean,
	"UTF-16LE":          utf16(unicode.LittleEndian, clean),
	"UTF-16BE":          utf16(unicode.BigEndian, clean),
	"decimal commas":    "name;rate\na;9,7\nb;-5\nc;1.234,5\n",
	"commas everywhere": "name, first;rate\na, x;9,7\nb, y;-5,0\nc, z;1234,5\n",
	"quoted commas":     "name,rate\na,\"9,7\"\nb,-5\nc,\"1 234,5\"\n",
	"thousands":         "name,rate\na,9.7\nb,-5\nc,\"1,234.50\"\n",
	"percent":           "name,rate\na,9.7%\nb,-5 %\nc,1234.5%\n",
	"dollars":           "name,rate\na,$9.70\nb,($5.00)\nc,\" $1,234.50 \"\n",
	"euros":             "name;rate\na;9,70\u00a0€\nb;−5,00 €\nc;1\u202f234,50 €\n",
	"francs":            "name;rate\na;CHF 9.70\nb;CHF -5.00\nc;CHF 1’234.50\n",
	"exponents":         "name;rate\na;9,70E+00\nb;-5E+00\nc;1,2345E+03\n",
	"title":             "Rates\n" + clean,
	"padded title":      "Rates 2024,\n,\n" + clean,
	"title with comma":  "Rates, by county\n" + clean,
	"title is the name": "Rate,\n" + clean,
	"facts on top":      "Source,BLS\nYear,2024\n\n" + clean,
	"comments":          "# made by a script,v2\n" + clean,
	"separator hint":    "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
	"empty rows":        "\nname,rate\n\na,9.7\n,\nb,-5\n \nc,1234.5\n,\n\n",
	"empty columns":     ",name,rate,,\n,a,9.7,,\n,b,-5,,\n,c,1234.5,,\n",
	"trailing commas":   "name,rate\na,9.7,\nb,-5,\nc,1234.5,\n",
	"sparse notes":      "Rates,,\nname,rate,note\na,9.7,\nb,-5,late\nc,1234.5\n",
	"row numbers":       ",name,rate\n0,a,9.7\n1,b,-5\n2,c,1234.5\n",
	"name's case":       "Name, RATE \na, 9.7\nb, -5\nc, 1234.5\n",
	"Latin-1 elsewhere": "r\xe9gion,rate\n\xe9,9.7\nb,-5\nc,1234.5\n",
	"bare quote":        "name,rate\n12\" pipe,9.7\nb,-5\nc,1234.5\n",
	"spaced quotes":     "name, rate\na, \"9.7\"\nb, \"-5\"\nc, \"1,234.5\"\n",
	"lines in a cell":   "name,rate\n\"a\nb,3\",9.7\nb,-5\nc,1234.5\n",
	"one column":        "rate\n9,7\n-5\n1234,5\n",
	"one, titled":       "Rates, by county\n\nrate\n9.7%\n-5%\n\"1,234.5%\"\n",
}

func TestSavedFormsGiveTheCleanValues(t *testing.T) {
	for name, text := range savedForms {
		t.Run(name, func(t *testing.T) {
			for _, column := range []string{"rate", ""} {
				_, data, err := readText(text, Options{Column: column})
				require.NoError(t, err)
				require.Equal(t, []float64{9.7, -5, 1234.5}, data.Values)
				require.Empty(t, data.Skipped)
			}
		})
	}
}

func TestTheColumnDecidesItsMark(t *testing.T) {
	for _, c := range []struct {
		text    string
		decimal Mark
		want    []float64
	}{
		{"n;x\na;1,234\nb;7\nc;2,5\nd;3,456", Unknown, []float64{1.234, 7, 2.5, 3.456}},
		{"n;x\na;-1,234\nb;7\nc;2.5\nd;3,456", Unknown, []float64{-1234, 7, 2.5, 3456}},
		{"n;x\na;1.234\nb;1.234.567", Unknown, []float64{1234, 1234567}},
		{"n;x\na;1,234\nb;12,34,567", Unknown, []float64{1234, 1234567}},
		{"n;x\na;1,234\nb;0,123", Unknown, []float64{1.234, 0.123}},
		{"n;x\na;1,234\nb;5", Point, []float64{1234, 5}},
		{"n;x\na;1,234\nb;5", Comma, []float64{1.234, 5}},
		{"n,x\na,1.234\nb,5", Unknown, []float64{1.234, 5}},
		{"y,x\n0.5,\"1,234\"\n1,5", Unknown, []float64{1234, 5}},
		{"y;x\n0,5;1.234\n1;5", Unknown, []float64{1234, 5}},
		{"n,x\na,$ -\nb,$.5\nc,5-\nd,-$2", Unknown, []float64{0, 0.5, -5, -2}},
	} {
		_, data, err := readText(c.text, Options{Column: "x", Decimal: c.decimal})
		require.NoError(t, err, c.text)
		require.Equal(t, c.want, data.Values, c.text)
	}
}

func TestRefusals(t *testing.T) {
	for text, message := range map[string]string{
		"n,x\na,5\nb,\"1,234\"": `line 3: "1,234" in column "x" could ` +
			`have three decimals or a thousands separator; give the decimal mark`,
		"n;x\na;1.234":                "give the decimal mark",
		"y;x\n1.5;1,234":              "give the decimal mark",
		"n;x\na;1,5\nb;2.5":           `line 3: "2.5" in column "x" needs a decimal point, but "1,5" on line 2`,
		"n,x\na,$5\nb,€5":             "line 3: \"€5\" in column \"x\" has another unit",
		"n,x\na,pending\nb,1\nc,2":    `line 2: "pending" in column "x" is not a number`,
		"n,x\na,5 \x80\nb,1":          "CSV UTF-8",
		"n,\xe9\na,5":                 "CSV UTF-8",
		"n\x00,\x00x\x00\n\x001\x00":  "CSV UTF-8",
		"n,x\na,1\nb,2\nc,1,5":        "line 4: 3 cells, but the header on line 1 has 2",
		"n,x\na,1,5\nb,2,5":           "line 2: 3 cells",
		"n,x\na,1\nb,2\n\"c,3\nd,4\n": "line 4: a quoted cell",
		"n,x\na\",1\n\"b,2\nc\",3\n":  "line 3: a quoted cell",
		"x,X ,x\n1,2,3":               "columns 1 and 3 are both called",
		"n,y\na,1":                    `has no column "x"; the header on line 1 has "n", "y"`,
		"a,1\nb,2\nc,3":               "no header",
		"":                            "no header",
		"n,x\na,inf\nb,1":             "skip what is not finite",
		"n,x\na,1e999":                "too large",
		"n,x\na,9007199254740993":     "too large",
	} {
		_, _, err := readText(text, Options{Column: "x"})
		require.Contains(t, remedy.Spell(err), message, text)
	}
	for _, cell := range []string{
		"1.2.3", "1,23,4", "12 kg", "$5M", "5k", "<5", "--5", "(-5)", "1-2", "2024-01-02", "1/2",
		"1e", "1e+", "e5", "1 23", "0x10", "1_0", "#DIV/0!", "5%%", "$5%", "1.5,2", "12:30",
	} {
		_, err := parseCell(cell)
		require.ErrorIs(t, err, errNotNumber, cell)
	}
	_, _, err := readText("id,name,rate\n1,a,2", Options{})
	require.Contains(t, remedy.Spell(err), `choose a column: "id", "rate"`)
	_, _, err = readText(clean, Options{Decimal: Comma})
	require.Contains(t, remedy.Spell(err), "not a number; check the decimal mark: comma")
	_, _, err = readText(clean, Options{MaxRows: 2})
	require.ErrorIs(t, err, ErrTooManyRows)
}

func TestAnOpenQuoteIsRefusedBeforeTheEnd(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 16 MiB")
	}
	_, _, err := readText(clean+`"`+strings.Repeat(strings.Repeat("x", 999)+"\n", maxRowSize/900), Options{})
	require.ErrorIs(t, err, errLongRow)
}

func TestMissingCellsAreCounted(t *testing.T) {
	table, err := openText("n,x,w\na,NA,1\nb,1,2\n,,\nc,,1\nd,2,\ne,#N/A,1\nf,3,0\nTotal,6,5\nSource: none\n",
		Options{})
	require.NoError(t, err)
	data, err := readColumn(table, Selection{Values: []int{1}, Weights: []int{2}})
	require.NoError(t, err)
	require.Equal(t, []float64{1, 3}, data.Values)
	require.Equal(t, []float64{2, 0}, data.Weights)
	require.Equal(t, []int{0, 2, 3, 4, 6, 7}, data.Skipped)
	require.Equal(t,
		[]error{errors.New(`skipped line 9, "Total", as a sum of the other rows; rename it if it is not`)}, data.Notes)
	require.Equal(t, []int{1}, data.Totals)
}

func TestLongTables(t *testing.T) {
	const rows = batches*batchSize/2 + 1
	text := "n;x\n" + strings.Repeat("a;1.234\n;\nb;\n", rows)
	_, data, err := readText(text+"c;0,5", Options{})
	require.NoError(t, err)
	require.Equal(t, append(slices.Repeat([]float64{1234}, rows), 0.5), data.Values)
	require.Len(t, data.Skipped, rows)
	// The first fault is the one named, though the rows are split ahead of it.
	_, _, err = readText(text+"c;bad\nd;1;2\n"+text, Options{})
	require.ErrorContains(t, err, "line "+strconv.Itoa(3*rows+2)+`: "bad"`)
}

func TestYearsNameColumns(t *testing.T) {
	_, data, err := readText("Output,,\ncountry,2019,2020\na,1,2\nb,3,4\n", Options{Column: "2020"})
	require.NoError(t, err)
	require.Equal(t, []float64{2, 4}, data.Values)
}

func TestLikelihood(t *testing.T) {
	for text, want := range map[string]Likelihood{
		clean: Evident, "height\n1\n2": Possible, "# a,b\n1,2\n3,4": Possible, "Rain, mm\n1\n2": Possible,
		"values\n1,2,3\n4,5,6": Unlikely, "a b\n1 234\n2 345": Unlikely, "# note\n1,5\n2,5": Unlikely,
	} {
		table, err := openText(text, Options{})
		require.NoError(t, err, text)
		require.Equal(t, want, table.Likelihood, text)
	}
}

func written(t *testing.T, table *Table, data *column) string {
	var out bytes.Buffer
	require.NoError(t, data.write(table, &out))
	return out.String()
}

func TestWriteKeepsTheFilesHabits(t *testing.T) {
	for text, want := range map[string]string{
		markUTF8 + "Title\r\n\r\nn;x\r\n\xe9;1,5\r\n;\r\nb;NA\r\nc\r\n\"d;\";2\r\n": markUTF8 +
			"Title\r\n\r\nn;x;class\r\n\xe9;1,5;1\r\n;\r\nb;NA;\r\nc;;\r\n\"d;\";2;2\r\n",
		utf16(unicode.LittleEndian, "é\tx\na\t1\n"): utf16(unicode.LittleEndian,
			"é\tx\tclass\na\t1\t1\n"),
		"Class,x\ra,1\r":         "Class,x,class_2\ra,1,1\r",
		"x\n1,5\n":               "x;class\n1,5;1\n",
		"x\n1.5\n":               "x,class\n1.5,1\n",
		"n,x\n\"a\nb\",1\nc,2\n": "n,x,class\n\"a\nb\",1,1\nc,2,2\n",
		"=t\n@n,x\n=1+1,-5\n+a,+5\n-2+3,-$5\n-,-.5\n\t=a,1\n": "'=t\n'@n,x,class\n" +
			"'=1+1,-5,1\n'+a,+5,2\n'-2+3,-$5,3\n-,-.5,4\n'\t=a,1,5\n",
	} {
		table, data, err := readText(text, Options{Column: "x"})
		require.NoError(t, err, text)
		require.Equal(t, want, written(t, table, data))
	}
}

func TestWriteNoticesAChangedFile(t *testing.T) {
	for _, later := range []string{clean + "d,1\n", "name,rate\na,1\n"} {
		table, data, err := readText(clean, Options{})
		require.NoError(t, err)
		table.open = func() io.Reader { return strings.NewReader(later) }
		require.ErrorIs(t, data.write(table, io.Discard), errChanged)
	}
}

// FuzzTable checks that whatever can be read can be written back, without formulas.
func FuzzTable(f *testing.F) {
	for _, text := range savedForms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, data, err := readText(text, Options{})
		if err != nil {
			return
		}
		for _, v := range data.Values {
			require.False(t, math.IsNaN(v) || math.IsInf(v, 0))
		}
		out := written(t, table, data)
		if len(table.Names) > 1 {
			table.open, table.lenient = func() io.Reader { return strings.NewReader(out) }, false
			require.NoError(t, table.eachRow(func(cells []string, _ int) error {
				for _, cell := range cells {
					require.False(t, strings.HasPrefix(cell, "="), cell)
				}
				return nil
			}))
		}
	})
}

// FuzzCell holds the cell parser to strconv, wherever both read a number.
func FuzzCell(f *testing.F) {
	for _, cell := range []string{
		"0.097", "-12.5", "123456789012345", "0.1234567890123456789", "1e-7", "+.5", "5.", "$1,234.5",
	} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		n, err := parseCell(cell)
		if want, wantErr := strconv.ParseFloat(cell, 64); err == nil && wantErr == nil {
			require.Equal(t, want, n.value)
		}
	})
}

func TestCellsKeepTheirLineBreaks(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		for _, cell := range []string{
			"a\nb", "a\r\nb", "a\rb", "\r\r\n\n\r", "1\n2\n3\n4\n5\n6\n7", "1\r2\r3\r4\r5\r6\r7",
		} {
			rows := strings.NewReplacer("¶", end, "CELL", `"`+cell+`"`).Replace
			table, data, err := readText(rows("note,rate,more¶¶CELL,1.5,CELL¶c,2.5,CELL¶"), Options{})
			require.NoError(t, err)
			var out strings.Builder
			require.NoError(t, data.write(table, &out))
			require.Equal(t, rows("note,rate,more,class¶¶CELL,1.5,CELL,1¶c,2.5,CELL,2¶"), out.String())
		}
	}
}
