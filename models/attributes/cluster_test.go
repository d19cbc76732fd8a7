package attributes

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// plainAverageLink looks at all pairs of groups before each join.
func plainAverageLink(chances [][]float64, threshold float64) []int32 {
	groups := groupsAfter(len(chances), nil, 0)
	for {
		sums, counts := map[[2]int32]float64{}, map[[2]int32]float64{}
		for a, row := range chances {
			for b, chance := range row {
				if groups[a] < groups[b] {
					sums[[2]int32{groups[a], groups[b]}] += chance
					counts[[2]int32{groups[a], groups[b]}]++
				}
			}
		}
		best := link{chance: -1}
		for both, sum := range sums {
			if sum/counts[both] > best.chance {
				best = link{both[0], both[1], sum / counts[both]}
			}
		}
		if best.chance < threshold {
			return groups
		}
		for i := range groups {
			if groups[i] == best.b {
				groups[i] = best.a
			}
		}
	}
}

func TestAverageLinkAgreesWithThePlainMethod(t *testing.T) {
	const names = 20
	r := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		var links []link
		chances := make([][]float64, names)
		for b := range int32(names) {
			chances[b] = make([]float64, names)
			for a := range b {
				chance := []float64{0, 0, 0, 0, r.Float64(), r.Float64(), r.Float64(), math.Inf(-1)}[r.IntN(8)]
				chances[a][b], chances[b][a] = chance, chance
				if chance != 0 {
					links = append(links, link{a, b, chance})
				}
			}
		}
		joins, err := averageLink(t.Context(), names, links, 0.1)
		require.NoError(t, err)
		for _, threshold := range []float64{0.1, 0.5} {
			require.Equal(t, plainAverageLink(chances, threshold), groupsAfter(names, joins, threshold))
		}
	}
}

func TestSharedListingsAndSellersAreCounted(t *testing.T) {
	var listings []Listing
	invented(150, 40, func(l Listing) { listings = append(listings, l) })
	found := gatherAll(t, listings, Settings{})
	c, err := found.compare(t.Context(), found.categories[0].names, 2)
	require.NoError(t, err)
	require.NotEmpty(t, c.pairs)
	shared := func(a, b []uint32) int32 {
		return int32(len(slices.DeleteFunc(slices.Clone(a), func(n uint32) bool { return !slices.Contains(b, n) })))
	}
	for _, p := range c.pairs {
		a, b := c.profiles[p.a], c.profiles[p.b]
		require.Equal(t, shared(a.listings, b.listings), p.sharedListings)
		require.Equal(t, shared(a.sellers, b.sellers), p.sharedSellers)
	}
}

func TestPairsAreScoredByEqualAndDisjointAttributes(t *testing.T) {
	const text = "My labels\n\nName;Attribute\nA;x\nb;x\nc;y\nd;x\nd;y\ngr e;x\n"
	labels, err := ReadLabels(strings.NewReader(text))
	require.NoError(t, err)
	var names []*name
	for _, text := range []string{"a", "b", "c", "d", "unlabelled", "größe"} {
		names = append(names, &name{text: text})
	}
	score := labels.truthOf(names).scoreGroups([]int32{0, 0, 0, 0, 0, 5})
	require.Equal(t, PairScore{Synonyms: 3, Found: 3, Right: 1}, score)
	score.Found++
	shares := []float64{score.Precision(), score.Recall(), score.F1()}
	require.InDeltaSlice(t, []float64{1.0 / 4, 1.0 / 3, 2.0 / 7}, shares, 1e-12)
}

func TestATrainedModelFollowsItsLabels(t *testing.T) {
	labels := Labels{
		"colour": {"c"}, "color": {"c"}, "weight": {"w"}, "item weight": {"w"}, "gewicht": {"w"},
		"height": {"h"}, "width": {"d"}, "wireless": {"i"}, "folding": {"f"},
	}
	data := []Labelled{{Slice(shop(40)), labels}, {Slice(shop(25)), labels}}
	examples, err := NewExamples(t.Context(), data, Settings{})
	require.NoError(t, err)
	scores, err := examples.CrossValidate(t.Context())
	require.NoError(t, err)
	require.Len(t, scores, 2)
	require.Equal(t, PairScore{4, 4, 4}, scores[0].Clusters)
	require.Less(t, scores[0].Trigrams.F1(), 1.0)

	_, err = NewExamples(t.Context(), []Labelled{{Slice(shop(9)), Labels{"colour": {"c"}}}}, Settings{})
	require.ErrorContains(t, err, "no two names")
}

func TestHeaviestPrefersTheLesserNameOnATie(t *testing.T) {
	postings := []posting{{5, 1}, {4, 2}, {3, 0}, {6, 2}, {2, 3}, {1, 2}}
	require.Equal(t, []posting{{2, 3}, {1, 2}, {4, 2}}, heaviest(postings, 3))
}
