package attributes

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func find(t testing.TB, listings []Listing, s Settings) *Catalog {
	t.Helper()
	catalog, err := Find(t.Context(), Slice(listings), s)
	require.NoError(t, err)
	return catalog
}

func groupsOf(catalog *Catalog) (groups []string) {
	for _, a := range catalog.Attributes {
		groups = append(groups, strings.Join(slices.Sorted(slices.Values(a.Names)), "|"))
	}
	slices.Sort(groups)
	return groups
}

// shop has sellers who each keep to one spelling.
func shop(n int) (listings []Listing) {
	r := rand.New(rand.NewPCG(1, 2))
	weights := []string{"Weight", "Item weight", "Gewicht"}
	colours := []string{"red", "Red", "black", "white", "green"}
	for i := range n {
		seller := i % 6
		listings = append(listings, Listing{
			ID: fmt.Sprint(i), Seller: fmt.Sprint("s", seller),
			Description: fmt.Sprintf("%s: %s\nWidth: %d cm; Height: %d cm\nWireless: yes\nFolding: yes",
				[]string{"Colour", "Color"}[seller%2], colours[r.IntN(5)], 10+r.IntN(4), 10+r.IntN(4)),
			Specs: [][2]string{{weights[seller%3], fmt.Sprint(1+r.IntN(5), " kg")}},
		})
	}
	return listings
}

func TestSynonymsAreMergedAndLookAlikesAreNot(t *testing.T) {
	stored, err := os.ReadFile("testdata/synonyms-v2.model")
	require.NoError(t, err)
	model, err := Load(stored)
	require.NoError(t, err)
	for _, s := range []Settings{{}, {Model: model}} {
		require.Equal(t,
			[]string{"color|colour", "folding", "gewicht|item weight|weight", "height", "width", "wireless"},
			groupsOf(find(t, shop(60), s)))
	}
	again, err := model.MarshalBinary()
	require.NoError(t, err)
	require.Equal(t, stored, again)
}

// Stored models rely on these values.
func TestFeaturesKeepTheirMeaning(t *testing.T) {
	found := gatherAll(t, shop(60), Settings{})
	names := found.categories[0].names
	c, err := found.compare(t.Context(), names, 1)
	require.NoError(t, err)
	got := map[string]string{}
	for _, p := range c.pairs {
		got[names[p.a].text+"|"+names[p.b].text] = fmt.Sprintf("%.2f", c.features(p))
	}
	require.Equal(t,
		"[0.50 1.00 0.62 0.61 1.00 0.00 1.00 0.79 0.86 1.00 1.00 0.89 0.93 0.00 0.00 0.00 0.00 0.00 1.00 0.78]",
		got["item weight|weight"])
	require.Equal(t,
		"[0.00 0.00 0.00 0.00 0.00 0.00 1.00 0.99 0.99 1.00 1.00 0.99 1.00 0.00 0.00 1.00 1.00 1.00 1.00 0.00]",
		got["height|width"])
	require.Equal(t,
		"[0.00 0.00 0.00 0.00 0.00 0.00 0.00 0.00 0.00 0.00 0.00 0.00 0.00 1.00 1.00 1.00 1.00 1.00 1.00 0.00]",
		got["folding|wireless"])
}

// invented has so many names, in groups of four synonyms. A fifth of the values are never repeated.
func invented(n, names int, visit func(Listing)) {
	r := rand.New(rand.NewPCG(3, 4))
	word := func(i int) (letters string) {
		for range 4 { // so that a listing is as long, however many there are
			letters += string("bcdfghjklmnprstvwxyz"[i%20]) + string("aeiou"[i%5])
			i /= 20
		}
		return letters
	}
	for i := range n {
		seller := r.IntN(n/50 + 10)
		l := Listing{ID: fmt.Sprint(i), Seller: fmt.Sprint(seller)}
		l.Title = "A fine " + word(r.IntN(n)) + " for the home"
		for k := range 15 {
			attribute := int(float64(names/4) * math.Pow(r.Float64(), 2))
			name := word(attribute%500) + " " + word(attribute) + []string{"", "s", " type", " value"}[seller%4]
			value := word(attribute*8 + r.IntN(8))
			switch attribute % 5 {
			case 0:
				value = fmt.Sprintf("X%dZ", r.Uint64N(1e12))
			case 1, 2:
				value = fmt.Sprint(attribute%500+r.IntN(30), []string{" cm", " kg", " W"}[attribute%3])
			}
			if k < 10 {
				l.Specs = append(l.Specs, [2]string{name, value})
			} else {
				l.Description += name + ": " + value + "; "
			}
		}
		visit(l)
	}
}

func TestOrderAndThreadsChangeNothing(t *testing.T) {
	listings := shop(30)
	invented(100, 120, func(l Listing) {
		l.Description = strings.ReplaceAll(l.Description, ";", "")
		if len(listings)%3 == 0 {
			l.Seller = ""
		}
		listings = append(listings, l)
	})
	result := func(threads int) ([]Attribute, []string) {
		catalog := find(t, listings, Settings{Threads: threads})
		var text strings.Builder
		require.NoError(t, catalog.WriteTable(t.Context(), &text, ','))
		return catalog.Attributes, slices.Sorted(strings.Lines(text.String()))
	}
	want, wantRows := result(1)
	r := rand.New(rand.NewPCG(5, 6))
	r.Shuffle(len(listings), func(i, j int) { listings[i], listings[j] = listings[j], listings[i] })
	got, rows := result(3)
	require.Equal(t, want, got)
	require.Equal(t, wantRows, rows)
}

func TestARareNameConflictsWithACommonOne(t *testing.T) {
	listings := shop(60)
	for i := range 6 {
		listings[i].Specs = append(listings[i].Specs, [2]string{"Net width", fmt.Sprint(10+i%4, ".0 cm")})
	}
	found := gatherAll(t, listings, Settings{})
	names := found.categories[0].names
	c, err := found.compare(t.Context(), names, 1)
	require.NoError(t, err)
	at := slices.IndexFunc(c.pairs, func(p pair) bool { return names[p.a].text+names[p.b].text == "net widthwidth" })
	require.True(t, c.pairs[at].conflict)
}

func TestTheTableKeepsCategoriesApartAndTextAsText(t *testing.T) {
	catalog := find(t, []Listing{
		{ID: "=1", Category: "a", Specs: [][2]string{{"Size", "L"}, {"size", "l"}, {"size", "M"}, {"ID", "@x"}}},
		{Category: "b", Seller: "s", Specs: [][2]string{{"size", "-5"}}},
		{ID: "3"},
	}, Settings{MinSellers: 1})
	require.Equal(t, []string{"id", "size", "size"}, groupsOf(catalog))
	require.Equal(t, []Value{{"L", 1}, {"M", 1}}, catalog.Attributes[1].Values)
	var text strings.Builder
	require.NoError(t, catalog.WriteTable(t.Context(), &text, ','))
	require.Equal(t, "id,category,seller,id_2,size\n'=1,a,,'@x,L; M\n,b,s,,-5\n3,,,,\n", text.String())
}

func TestFacets(t *testing.T) {
	for values, want := range map[string]string{
		`17 in|19"|23.6 Inches|24-inch|24 in (61 cm)|32 in`: "up to 20 in 2, 20 to 30 in 3, above 30 in 1",
		"1 kg|2 kg|2 kg|500 g|900 grams":                    "up to 1 kg 1, above 1 kg 2, up to 500 g 1, above 500 g 1",
		"2,5 m|1.000 m":                                     "up to 500 m 1, above 500 m 1",
		"2.5|1,000|-3":                                      "up to 0 1, 0 to 500 1, above 500 1",
		"$5|7 $|€9":                                         "up to 5 $ 1, above 5 $ 1",
		"1000:1|3000:1":                                     "up to 2000:1 1, above 2000:1 1",
		"0.21 mm|0.29 mm":                                   "up to 0.25 mm 1, above 0.25 mm 1",
		"5 kg|5.0 kg":                                       "",
		"4006381333931|4006381333948|007":                   "",
		"1|2|red|1920 x 1080":                               "",
		strings.Repeat("1|2|3|", 10) + "9000":               "up to 1 10, 1 to 2 10, above 2 11",
	} {
		var listings []Listing
		for value := range strings.SplitSeq(values, "|") {
			listings = append(listings, Listing{Specs: [][2]string{{"size", value}}})
		}
		var ranges []string
		for _, f := range find(t, listings, Settings{}).Attributes[0].Facets {
			for _, r := range f.Ranges {
				ranges = append(ranges, fmt.Sprint(r.Label, " ", r.Values))
			}
		}
		require.Equal(t, want, strings.Join(ranges, ", "), values)
	}
}

func TestAChangedSourceAndCancellingAreErrors(t *testing.T) {
	for _, second := range []int{2, 4} {
		sizes := []int{3, second}
		_, err := Find(t.Context(), func(visit func(Listing) error) error {
			defer func() { sizes = sizes[1:] }()
			return Slice(shop(sizes[0]))(visit)
		}, Settings{})
		require.ErrorIs(t, err, errChanged)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Find(ctx, Slice(shop(3)), Settings{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestThePoolNumbersEachTextOnce(t *testing.T) {
	p := newPool()
	for range 2 {
		for i := range uint32(3 * blockTexts) {
			text := strings.TrimPrefix(fmt.Sprint(i), "0")
			require.Equal(t, i, p.add(text))
			require.Equal(t, text, p.text(i))
		}
	}
	require.Len(t, p.text(p.add(strings.Repeat("x", maxTextBytes+1))), maxTextBytes)
}

func TestDamagedModelsAreRefused(t *testing.T) {
	_, err := Load(bytes.Replace(builtInFile, []byte("threshold"), []byte("thresholt"), 1))
	require.ErrorContains(t, err, "checksum")
	model, err := builtIn()
	require.NoError(t, err)
	for _, threshold := range []float64{0, 2, math.NaN()} {
		data, err := (&Model{model.classifier, threshold, 0.5}).MarshalBinary()
		require.NoError(t, err)
		_, err = Load(data)
		require.ErrorContains(t, err, "malformed")
	}
}

// BenchmarkScale reads JSON lines of 15 values each: 100,000 with 2,000 names, and ten times as many of both.
func BenchmarkScale(b *testing.B) {
	run := func(n, names int) (seconds float64) {
		file, err := os.Create(filepath.Join(b.TempDir(), "listings.jsonl"))
		require.NoError(b, err)
		defer func() { require.NoError(b, file.Close()) }()
		w := bufio.NewWriter(file)
		invented(n, names, func(l Listing) { require.NoError(b, json.NewEncoder(w).Encode(l)) })
		require.NoError(b, w.Flush())

		start := time.Now()
		source := File{Open: func() io.Reader { return io.NewSectionReader(file, 0, math.MaxInt64) }}
		catalog, err := Find(b.Context(), source.Each, Settings{})
		require.NoError(b, err)
		require.GreaterOrEqual(b, len(catalog.stock.categories[0].names), names)
		return time.Since(start).Seconds()
	}
	for b.Loop() {
		// The small run is short enough for noise to matter, so it is timed before and after.
		small := run(100_000, 2000) / 2
		large := run(1_000_000, 20_000)
		small += run(100_000, 2000) / 2
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(large, "s/million")
		b.ReportMetric(large/small, "large/small")
		b.ReportMetric(float64(memory.Sys)/1e9, "peak-GB")
	}
}
