package attributes

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/shareddata"
	"github.com/condense-go/condense/internal/textio"
	"github.com/condense-go/condense/models/corpus"
)

func eachSharedLine(t testing.TB, set string, visit func(line string)) {
	t.Helper()
	if testing.Short() {
		t.Skip("reads whole sets of listings")
	}
	file, err := os.Open(shareddata.Path(t, "listings", set+".jsonl.gz"))
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	require.NoError(t, corpus.EachLine(textio.Gunzip(file), func(_ int, line string) error {
		visit(line)
		return nil
	}))
}

// sharedListings samples monitors as the prototype did, at 100 listings a site.
func sharedListings(t testing.TB, set string) (all []Listing) {
	t.Helper()
	seen := map[string]int{}
	eachSharedLine(t, set, func(line string) {
		l, err := parseListing(line)
		require.NoError(t, err)
		seen[l.Seller]++
		if set != "monitor" || seen[l.Seller] <= 100 {
			all = append(all, l)
		}
	})
	return all
}

func gatherAll(t testing.TB, listings []Listing, s Settings) *stock {
	t.Helper()
	found, err := gather(t.Context(), Slice(listings), s.withDefaults())
	require.NoError(t, err)
	return found
}

// rankedNames puts those of most sellers first, and then those of most uses.
func rankedNames(found *stock) (texts []string) {
	var names []*name
	for _, c := range found.categories {
		names = append(names, c.names...)
	}
	slices.SortStableFunc(names, func(a, b *name) int {
		return cmp.Or(len(b.sellers)-len(a.sellers), len(b.uses)-len(a.uses))
	})
	for _, n := range names {
		texts = append(texts, n.text)
	}
	return texts
}

// shareIn is the share of some names that are among others.
func shareIn(names, others []string) float64 {
	set, in := map[string]bool{}, 0.0
	for _, name := range others {
		set[name] = true
	}
	for _, name := range names {
		if set[name] {
			in++
		}
	}
	return in / float64(max(len(names), 1))
}

// specNames returns those that so many sellers use, whatever the category.
func specNames(t testing.TB, listings []Listing, sellers int) []string {
	var specs []Listing
	for _, l := range listings {
		specs = append(specs, Listing{Seller: l.Seller, Specs: l.Specs})
	}
	return rankedNames(gatherAll(t, specs, Settings{MinSellers: sellers}))
}

// constructed writes each listing's specifications as text, and returns the precision of the top 50 names, and the
// recall of those that two sellers use.
func constructed(t testing.TB, listings []Listing, write func(name, value string) string, s Settings) []float64 {
	var texts []Listing
	for _, l := range listings {
		var text strings.Builder
		for _, pair := range l.Specs {
			text.WriteString(write(tidy(pair[0]), tidy(pair[1])))
		}
		texts = append(texts, Listing{Seller: l.Seller, Description: text.String()})
	}
	found := rankedNames(gatherAll(t, texts, s))
	t.Logf("%d names, of which %.2f are true", len(found), shareIn(found, specNames(t, listings, 1)))
	precision := shareIn(found[:min(len(found), 50)], specNames(t, listings, 1))
	return []float64{precision, shareIn(specNames(t, listings, 2), found)}
}

func onOneLine(name, value string) string { return name + ": " + value + " " }

func asDashedLine(name, value string) string { return name + " - " + value + "\n" }

func asHTMLRow(name, value string) string {
	return fmt.Sprintf("<tr><td>%s</td><td>%s</td></tr>", html.EscapeString(name), html.EscapeString(value))
}

// freeText returns the shares of the top 25, the top 100 and all names that are also in some specifications.
func freeText(t testing.TB, known []string, s Settings) []float64 {
	listings := sharedListings(t, "freetext")
	for i := range listings {
		listings[i].Category = ""
	}
	found := rankedNames(gatherAll(t, listings, s))
	t.Log(len(found), "names")
	return []float64{shareIn(found[:25], known), shareIn(found[:100], known), shareIn(found, known)}
}

// offers returns the share of the extracted values that are annotated, and the recall of the annotated values that
// the description holds. Case and punctuation do not count.
func offers(t testing.TB, s Settings) []float64 {
	var listings []Listing
	var gold []map[string]bool
	present := 0
	eachSharedLine(t, "offers", func(line string) {
		var offer struct {
			Description string
			Gold        [][2]string
		}
		require.NoError(t, json.Unmarshal([]byte(line), &offer))
		values := map[string]bool{}
		for _, pair := range offer.Gold {
			if strings.Contains(lower(offer.Description), lower(pair[1])) {
				values[normalName(pair[1])] = true
			}
		}
		listings, gold = append(listings, Listing{Description: offer.Description}), append(gold, values)
		present += len(values)
	})
	s.MinSellers = 3
	found := gatherAll(t, listings, s)
	var extracted, right, recalled float64
	for _, n := range found.categories[0].names {
		for _, u := range n.uses {
			value := normalName(found.texts.text(u.value))
			unseen, annotated := gold[u.listing][value]
			extracted++
			if annotated {
				right++
			}
			if unseen {
				recalled++
				gold[u.listing][value] = false
			}
		}
	}
	return []float64{right / extracted, recalled / float64(present)}
}

func requireAtLeast(t *testing.T, what string, least, got []float64) {
	t.Helper()
	t.Logf("%s: %.3f", what, got)
	for i := range least {
		require.GreaterOrEqual(t, got[i], least[i], what)
	}
}

func TestDiscoveryOnRealListings(t *testing.T) {
	camera, monitor := sharedListings(t, "camera"), sharedListings(t, "monitor")
	all := slices.Concat(camera, monitor, sharedListings(t, "phone"), sharedListings(t, "headphone"))
	known := specNames(t, all, 1)
	requireAtLeast(t, "cameras", []float64{0.96, 0.94}, constructed(t, camera, onOneLine, Settings{}))
	requireAtLeast(t, "monitors", []float64{0.70, 0.80}, constructed(t, monitor, onOneLine, Settings{}))
	requireAtLeast(t, "free text", []float64{0.88, 0.70, 0.60}, freeText(t, known, Settings{}))
	requireAtLeast(t, "offers", []float64{0.36, 0.05}, offers(t, Settings{}))

	// Each other pattern must add to these, or to the recall on listings that are written in it.
	for _, c := range []struct {
		name    string
		pattern pattern
		measure func(Settings) float64
	}{
		{"number", numberPattern, func(s Settings) float64 { return offers(t, s)[1] }},
		{"line", linePattern, func(s Settings) float64 { return freeText(t, known, s)[1] }},
		{"dash", dashPattern, func(s Settings) float64 { return constructed(t, camera, asDashedLine, s)[1] }},
		{"HTML", htmlPattern, func(s Settings) float64 { return constructed(t, camera, asHTMLRow, s)[1] }},
	} {
		with, without := c.measure(Settings{}), c.measure(Settings{without: c.pattern})
		t.Logf("%s: %.3f, and %.3f without", c.name, with, without)
		require.Greater(t, with, without, c.name)
	}
}

func TestSynonymsOfCategoriesThatWereNeverSeen(t *testing.T) {
	least := map[string]float64{"camera": 0.71, "headphone": 0.61, "monitor": 0.22, "phone": 0.35}
	var data []Labelled
	for _, set := range slices.Sorted(maps.Keys(least)) {
		listings := sharedListings(t, set)
		text, err := os.ReadFile(shareddata.Path(t, "listings", set+".names.tsv"))
		require.NoError(t, err)
		labels, err := ReadLabels(bytes.NewReader(text))
		require.NoError(t, err)
		data = append(data, Labelled{Slice(listings), labels})
	}
	examples, err := NewExamples(t.Context(), data, Settings{})
	require.NoError(t, err)
	heldOut, err := examples.CrossValidate(t.Context())
	require.NoError(t, err)
	model, err := builtIn()
	require.NoError(t, err)
	seen, err := examples.Score(t.Context(), model)
	require.NoError(t, err)
	require.Len(t, heldOut, len(least))
	for _, s := range slices.Concat(heldOut, seen) {
		c := s.Clusters
		requireAtLeast(t, s.Category, []float64{max(least[s.Category], s.Trigrams.F1()+0.06)},
			[]float64{c.F1(), c.Precision(), c.Recall(), s.Trigrams.F1()})
	}
}
