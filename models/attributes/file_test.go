package attributes

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func readAll(text string, f *File) (all []Listing, err error) {
	f.Open = func() io.Reader { return strings.NewReader(text) }
	err = f.Each(func(l Listing) error {
		all = append(all, l)
		return nil
	})
	return all, err
}

var sameListings = []string{
	`{"id": 1, "seller": "a", "description": "Size: 24\", red"}` + "\n\n" + `{"ID": "2", "text": "b", "x": {}}`,
	"\ufeff \r\n" + `{"id": "1", "seller": "a", "description": "Size: 24\", red"}` + "\r\n" +
		`{"id": 2, "text": ["b"]}`,
	"id,seller,description\n1,a,\"Size: 24\"\", red\"\n2,,b\n",
	"Our stock; all of it\n\nText;Seller;ID\r\nSize: 24\", red;a;1\r\n;;\r\nb;;2",
	"id\tdescription\tseller\n1\tSize: 24\", red\ta\n2\tb\n",
}

func TestEveryFormGivesTheSameListings(t *testing.T) {
	want := []Listing{{ID: "1", Seller: "a", Description: `Size: 24", red`}, {ID: "2", Description: "b"}}
	for _, text := range sameListings {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		_, err := io.WriteString(w, text)
		require.NoError(t, err)
		require.NoError(t, w.Close())
		for _, text := range []string{text, zipped.String()} {
			got, err := readAll(text, &File{})
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	}
}

func TestColumnsAndSpecs(t *testing.T) {
	got, err := readAll("Body,Vendor\nx,y\n", &File{Format: Format{Text: "body", Seller: "Vendor"}})
	require.NoError(t, err)
	require.Equal(t, []Listing{{Seller: "y", Description: "x"}}, got)

	got, err = readAll("title\n\"a; b, c\"\nFit: x; Size: 1,5\n", &File{})
	require.NoError(t, err)
	require.Equal(t, []Listing{{Title: "a; b, c"}, {Title: "Fit: x; Size: 1,5"}}, got)

	got, err = readAll(`{"specs": {"b": 1.50, "a": [true, "x"]}}`+"\n"+`{"specs": [["c", null]]}`, &File{})
	require.NoError(t, err)
	require.Equal(t, []Listing{{Specs: [][2]string{{"a", "true; x"}, {"b", "1.50"}}}, {Specs: [][2]string{{"c"}}}}, got)
}

func TestABrokenLineIsNamedOrSkipped(t *testing.T) {
	const good = `{"title": "a"}` + "\n"
	for text, message := range map[string]string{
		good + `{"title": "a"`:            "line 2: the JSON is broken",
		good + `{"title": "a"},`:          `line 2: "," follows`,
		good + `{"title": {}}`:            `line 2: "title" is an object`,
		good + `{"specs": [["a"]]}`:       `line 2: "specs" must be`,
		"oops\n" + good:                   `line 1: "oops" is not a JSON object`,
		"id,description\n1,a\n2,b, c\n\n": "line 3: 3 cells",
	} {
		_, err := readAll(text, &File{})
		require.ErrorContains(t, err, message)

		f := &File{SkipBroken: true}
		got, err := readAll(text, f)
		require.NoError(t, err)
		require.Len(t, got, 1)
		require.Equal(t, 1, f.Skipped)
		require.ErrorContains(t, f.FirstSkipped, message)
	}
	_, err := readAll("id,body\n1,a\n", &File{})
	require.ErrorContains(t, err, `has no column "description"`)
}

func FuzzFile(f *testing.F) {
	for _, text := range sameListings {
		f.Add(text)
	}
	f.Add("name\tattribute\ncolour\tcolor\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ReadLabels(strings.NewReader(text))
		strict, err := readAll(text, &File{})
		lenient, _ := readAll(text, &File{SkipBroken: true})
		if err == nil {
			require.Equal(t, strict, lenient)
		}
	})
}
