package main

import (
	"compress/zlib"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// The page's strings are UTF-16, and its font maps each code to that character.
func TestPDFTextIsUnicode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plot.pdf")
	for name, want := range map[string]string{
		"Température °C": "Température °C", "Tempe\u0301rature": "Température", "Ωμέγα Жук": "Ωμέγα Жук",
		"人口": "人口", "a👍": "U0001f44d",
	} {
		o := condense(t, "place,"+name+"\nA,1\nB,5\n", "fit", "--plot", path)
		o.succeeds(t)
		require.Equal(t, strings.ContainsAny(name, "人👍"), strings.Contains(o.stderr, "font lacks"), name)

		file := contentOf(t, path)
		require.Contains(t, file, "/ToUnicode")
		_, firstStream, _ := strings.Cut(file, "\nstream\n")
		inflated, err := zlib.NewReader(strings.NewReader(firstStream))
		require.NoError(t, err)
		page, err := io.ReadAll(inflated)
		require.NoError(t, err)
		encoded, err := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(want)
		require.NoError(t, err)
		require.Contains(t, string(page), encoded, name)
	}
}
