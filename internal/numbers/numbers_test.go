package numbers

import (
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/condense-go/condense/internal/remedy"
)

func readAll(r *Reader) ([]float64, error) {
	var values []float64
	for {
		var chunk [3]float64
		n, err := r.Read(chunk[:])
		values = append(values, chunk[:n]...)
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if err != nil {
			return values, err
		}
	}
}

func parse(text string) ([]float64, error) { return readAll(NewReader(strings.NewReader(text))) }

func TestEverySpellingGivesTheSameValues(t *testing.T) {
	texts := []string{
		"1.5\n-2\n300\n0.25\n",
		"1.5\r\n-2\r\n300\r\n0.25\r\n\x1a",
		"1.5\r-2\r300\r0.25",
		"  1.5 \t-2   300\u00a0 0.25 ",
		"1.5,-2,300,0.25",
		"1.5, -2,\n300, 0.25,",
		"1.5;-2\n;\n\n300;0.25\n",
		"\ufeff1.5\n-2\n\ufeff300\n\u200e0.25",
		`"1.5","-2",'300',“0.25”`,
		"# a comment\n1.5 # 7\n-2# 8\n#9\n300\n0.25",
		"[1.5, -2, 300, 0.25]",
		"weights\n[[1.5,-2],\n [300,0.25]]",
		"+1.50 −2. 3E+2 .25",
		"1.5D+00 –2 3_00 0x1p-2",
		"value\n1.5\n-2\n300\n0.25",
		"Report for 2024,,\n======\n,,\n\"gr\xf6\xdfe [cm]\",,\n1.5,,\n-2,,\n300,,\n0.25,,",
		"```csv\n１．５\n－２\n300\n0.25\n```",
		"My data\n1.5 -2 300 0.25",
		"# x y\n1.5 -2\n300 0.25",
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String("größe\r\n1.5\r\n−2\r\n300\r\n0.25")
		require.NoError(t, err)
		texts = append(texts, text)
	}
	for _, text := range texts {
		got, err := readAll(NewReader(iotest.OneByteReader(strings.NewReader(text))))
		assert.NoError(t, err, text)
		assert.Equal(t, []float64{1.5, -2, 300, 0.25}, got, text)
	}
}

func TestValues(t *testing.T) {
	for text, want := range map[string][]float64{
		"":                                  nil,
		"# nothing\n\n[]":                   nil,
		"1,2,3\n4,5":                        {1, 2, 3, 4, 5},
		"1,2\n3,4\n5,6.5":                   {1, 2, 3, 4, 5, 6.5},
		"[1,234]":                           {1, 234},
		"1, 234":                            {1, 234},
		"1 234\n5 67":                       {1, 234, 5, 67},
		"5 100 200":                         {5, 100, 200},
		"100 200\n300 400":                  {100, 200, 300, 400},
		"A title\n1.5,2,3,4\n5,6,7,8":       {1.5, 2, 3, 4, 5, 6, 7, 8},
		"inf\n-Infinity":                    {math.Inf(1), math.Inf(-1)},
		"1e22 1e23 0.1 1e-400":              {1e22, 1e23, 0.1, 0},
		"-9007199254740994":                 {-0x1p53 - 2},
		"9007199254740993.0":                {0x1p53},
		"18446744073709551616":              {0x1p64},
		"18446744073709552000":              {0x1p64},
		"0" + strings.Repeat("0", 1000):     {0},
		"#" + strings.Repeat("x", 50000):    nil,
		strings.Repeat("\n", 5000) + "x\n1": {1},
	} {
		got, err := parse(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestNaNIsAValueEvenOnTheFirstLine(t *testing.T) {
	got, err := parse("-nan\nNaN")
	require.NoError(t, err)
	require.Len(t, got, 2)
	assert.True(t, math.IsNaN(got[0]) && math.IsNaN(got[1]))
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"1\n1e999":                      `line 2: "1e999" overflows`,
		"1\r\n\r\n9007199254740993":     "line 3: float64 would round the integer 9007199254740993",
		"1.2.3\n4":                      `line 1: "1.2.3" is not a number`,
		"O.5\n4":                        `line 1: "O.5" is not a number`,
		"$5\n4":                         `line 1: "$5" is not a number`,
		"12 kg\n4":                      `line 1: "kg" is not a number (if the line is a heading, start it with #)`,
		"NA\n4":                         `line 1: "NA" is not a number; remove missing values`,
		"values: 1 2 3\n4":              `line 1: "values:" is not a number`,
		"1\r2\rtotal":                   `line 3: "total" is not a number`,
		"1\n#N/A\n2":                    `line 2: "#N/A" is a spreadsheet's error`,
		"1\n1.#INF":                     `line 2: "1.#INF" is not a number`,
		"1\n(2)":                        `line 2: "(2)" is not a number; write a negative`,
		"count\nabout 5\n6":             `line 2: "about" is not a number`,
		"about 0.5\n6":                  `line 1: "about" is not a number`,
		"x,note\n1,checked":             `line 2: "checked" is not a number; give one column`,
		"1\n2,5\n3":                     `line 2: "2,5" is ambiguous: the comma may be a decimal comma`,
		"1,5;2,5":                       `line 1: "1,5" is ambiguous`,
		"price\n1,5\n2,5":               `line 2: "1,5" is ambiguous`,
		"1,5\n2,5\n1,2,5":               `line 1: "1,5" is ambiguous`,
		"987\n1,234":                    `line 2: "1,234" is ambiguous`,
		"1,234,567.5, 2":                `line 1: "1,234,567.5" is ambiguous`,
		"1.234,5":                       `line 1: "1.234,5" is ambiguous`,
		"12,34,567":                     `line 1: "12,34,567" is ambiguous`,
		"1,000,2,000":                   `line 1: "1,000,2,000" is ambiguous`,
		"1,2,3\n\"4,5\",6,7":            `line 2: "4,5" is ambiguous`,
		`["1,5", "2"]`:                  `line 1: "1,5" is ambiguous`,
		"987\n1 234.5":                  `line 2: "1 234.5" is ambiguous: the space`,
		"1\u202f234":                    `line 1: '\u202f' before "234" may be a thousands separator`,
		"1'234":                         "thousands separator",
		"id\trate\n1001\t.097":          `line 2: 2 columns under the header "id\trate" on line 1`,
		"a,b\n1,2\n3,4":                 "line 2: 2 columns",
		",value\n0,1.5":                 "line 2: 2 columns",
		"\"x\"\n\"1\" 0.5\n\"2\" 0.7":   "line 3: 2 columns",
		"name,size\na,1\nb,2":           `line 2: "a" is not a number; give one column`,
		"name\nab\ncd":                  `line 1: expected numbers, found "name"`,
		"[1] 0.5 0.7":                   "line 1: numbers stand both inside and outside",
		"\n[1,\n2,":                     `line 2: "[" is never closed`,
		"1]":                            `line 1: "]" closes no list`,
		"1\x002\x00":                    "line 1: found byte 0x00",
		strings.Repeat("7", 5000):       "too long for a number",
		strings.Repeat("x\n", 60) + "1": "line 1: expected numbers",
	} {
		_, err := parse(text)
		assert.Contains(t, remedy.Spell(err), want, "%.40q", text)
	}
}

func TestDecimalCommasAreRefusedLongBeforeTheEnd(t *testing.T) {
	got, err := parse(strings.Repeat("1,5\n", 10*decisiveRuns))
	assert.ErrorContains(t, err, "line 1: ")
	assert.LessOrEqual(t, len(got), 2*decisiveRuns)
}

func TestOneLongLine(t *testing.T) {
	got, err := parse(strings.Repeat("0.125,", 30000))
	require.NoError(t, err)
	assert.Len(t, got, 30000)
}

func TestHeadingsAndLines(t *testing.T) {
	r := NewReader(strings.NewReader("Table 1\r\n\r\n# note\r\nrate\r\n1\r\n\r\n2 3"))
	for _, line := range []int64{5, 7, 7} {
		_, err := r.Read(make([]float64, 1))
		require.NoError(t, err)
		assert.Equal(t, line, r.Line())
	}
	assert.Equal(t, []Heading{{1, "Table 1"}, {4, "rate"}}, r.Headings())
}

func TestAReadErrorIsNotAnEnd(t *testing.T) {
	_, err := readAll(NewReader(io.MultiReader(strings.NewReader("1 2 3"), iotest.ErrReader(assert.AnError))))
	assert.ErrorIs(t, err, assert.AnError)
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"title\r\n1,2,3 # c\n", "[[1e3, −2], [nan]]", "\"1,5\";1 234\t1'0", "\xff\xfe1\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		values, err := parse(text)
		if err != nil {
			require.Regexp(t, `^line [1-9]\d*: `, err)
			return
		}
		var clean strings.Builder
		for _, v := range values {
			clean.WriteString(strconv.FormatFloat(v, 'f', -1, 64) + "\n")
		}
		again, err := parse(clean.String())
		require.NoError(t, err)
		require.Len(t, again, len(values))
		for i, v := range values {
			require.Equal(t, math.Float64bits(v), math.Float64bits(again[i]))
		}
	})
}
