package modelfile

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/internal/section"
	"github.com/condense-go/condense/quant/packed"
)

const storedVersion2 = "testdata/sections-v2.model"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// withSections has a section of each type, and a column of each storage, in the uses that they are for.
// A pair's key is the row of its first word times the number of words, plus its second word.
func withSections() *File {
	vectors, _, _ := packed.Pack([]float32{1, 0, 0, 1, -1, 0}, []int{3, 2}, 2, packed.WithOneTable())
	weights := section.Column{Values: []float64{-0.5, 2}, Levels: []float64{0.5, 2}, Symmetric: true}
	return &File{
		Kind: "example", Labels: []string{"yes", "no"}, Attributes: map[string]string{"order": "2"},
		Sections: map[string]section.Section{
			"words": must(section.NewStrings([]string{"a", "cat", "sat"})),
			"pairs": must(section.NewTable([]uint64{0*3 + 1, 1*3 + 0, 1*3 + 2}, 0,
				section.Column{Values: []float64{-0.25, -3, -1}, Levels: []float64{-3, -1, -0.25}},
				section.Column{Values: []float64{0, -0.5, 0}})),
			"features": must(section.NewTable([]uint64{1 << 60, 7}, 1<<20, weights)),
			"rules":    must(section.NewFloats([]float32{1, 2, 3, 4, 5, 6, 7, 8}, 2, 2, 2)),
			"mix":      must(section.NewFloats([]float64{0.1})),
			"vectors":  must(section.NewPacked(vectors)),
		},
	}
}

func TestVersion2File(t *testing.T) {
	data := must(os.ReadFile(storedVersion2))
	file := must(Parse(data))
	require.Equal(t, data, file.Marshal())
	require.Equal(t, []string{"yes", "no"}, file.Labels)
	require.Equal(t, map[string]string{"order": "2"}, file.Attributes)

	words, pairs := must(Get[*section.Strings](file, "words")), must(Get[*section.Table](file, "pairs"))
	cat, _ := words.Search("cat")
	first, _ := pairs.Search(uint64(cat) * 3)
	end, _ := pairs.Search(uint64(cat+1) * 3)
	after := map[string][2]float64{}
	for row := first; row < end; row++ {
		after[string(words.At(int(pairs.Key(row)%3)))] = [2]float64{pairs.Value(row, 0), pairs.Value(row, 1)}
	}
	require.Equal(t, map[string][2]float64{"a": {-3, -0.5}, "sat": {-1, 0}}, after)

	features := must(Get[*section.Table](file, "features"))
	row, found := features.Search(1 << 60)
	require.True(t, found)
	require.Equal(t, -0.5, features.Value(row, 0))
	rules := must(Get[*section.Floats](file, "rules"))
	require.Equal(t, []int{2, 2, 2}, rules.Shape())
	require.Equal(t, 6.0, rules.At(5))
	require.Equal(t, 0.1, must(Get[*section.Floats](file, "mix")).At(0))
	require.Equal(t, float32(-3), must(must(Get[*section.Packed](file, "vectors")).Dot(2, []float32{3, 5})))

	_, err := Get[*section.Table](file, "words")
	require.ErrorContains(t, err, `no section "words" of type table`)
	require.ErrorContains(t, file.ExpectOneTable("example"), "update condense")
}

func TestSectionsAreWrittenAsStoredAndAligned(t *testing.T) {
	file, stored := withSections(), must(os.ReadFile(storedVersion2))
	file.Sections["vectors"] = must(Parse(stored)).Sections["vectors"] // a packed tensor has a version of its own
	data := file.Marshal()
	require.Equal(t, stored, data)
	for name, s := range file.Sections {
		require.Zero(t, bytes.Index(data, s.Bytes())%alignment, name)
	}
}

func TestDamagedSectionsAreRefused(t *testing.T) {
	body := unseal(withSections().Marshal())
	for i := range body {
		_, err := Parse(seal(body[:i]))
		require.ErrorContains(t, err, "malformed")
	}
	for want, body := range map[string][]byte{
		"bytes follow":          append(bytes.Clone(body), 0),
		"occurs twice":          {2, 0, 0, 0, 2, 0, 1, 0, 0, 1, 0},
		`section "" ends early`: {2, 0, 0, 0, 1, 0, 1, 0},
		"know: update condense": {2, 0, 0, 0, 1, 0, 9, 0},
	} {
		_, err := Parse(seal(body))
		require.ErrorContains(t, err, want)
	}
}
