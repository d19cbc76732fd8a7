package attributes

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// pairsOf returns the names and values of the first of some descriptions, each by another seller.
func pairsOf(t testing.TB, descriptions ...string) (pairs []string) {
	t.Helper()
	var listings []Listing
	for _, text := range descriptions {
		listings = append(listings, Listing{Description: text})
	}
	found := gatherAll(t, listings, Settings{MinSellers: 1})
	for _, c := range found.categories {
		for _, n := range c.names {
			for _, u := range n.uses {
				if u.listing == 0 {
					pairs = append(pairs, n.text+"="+found.texts.text(u.value))
				}
			}
		}
	}
	return pairs
}

var patternCases = map[string]string{
	"Colour: red; Screen size: 24 in":                      "colour=red|screen size=24 in",
	"Colour : red, Size: L.":                               "colour=red|size=L",
	"Weight: 2.5 kg. It is light. Made in: Peru":           "made in=Peru|weight=2.5 kg",
	"Specifications:\n* **Depth:**\n 2 in\r\n- Max. V: 3":  "depth=2 in|max v=3",
	"Ratio: 16:9 at 10:30, see https://a.example/b":        "ratio=16:9 at 10:30, see https://a.example/b",
	"Size (W x H): 3 x 4":                                  "size w x h=3 x 4",
	"It is sold as one CartridgeCOLOR: CyanUPC: 12":        "color=Cyan|upc=12",
	"A fine lamp for any room at all with Power: 5 W":      "power=5 W",
	"color - Red\nLength = 2 m\nFit – slim":                "color=Red|fit=slim|length=2 m",
	"Lamp - 5 ms - Black - New":                            "",
	"Part# 529FGSeagate, rated #1":                         "part number=529FG",
	"Größe: 42\nЦвет: красный\nरंग: लाल\nΎΨΟΣ: 2":          "größe=42|ύψος=2|цвет=красный|रंग=लाल",
	"颜色：红色，尺寸：大 重量：2千克。":                                   "尺寸=大|重量=2千克|颜色=红色",
	"ＣＯＬＯＲ：red":                                            "color=red",
	"<ul><li><b>Colour:</b> red<li>Size: 2&quot;</ul>":     `colour=red|size=2"`,
	"<dl><dt>Colour<dd>red<dd>blue<dt>Size:<dd>L</dl>":     "colour=red blue|size=L",
	"<tr><th>Name<th>Value<tr><td>Ratio<td>a: b</table>":   "ratio=a: b",
	"<tr><th>Size<td>L<th>Fit<td>slim<tr><td>a<td>b<td>c":  "fit=slim|size=L",
	"<tr><td>Size: L<td>Fit: slim":                         "fit=slim|size=L",
	"<style>p {color: red}</style><!-- a: b --><p>Fit: <5": "fit=<5",
}

func TestPatterns(t *testing.T) {
	for text, want := range patternCases {
		require.Equal(t, want, strings.Join(pairsOf(t, text), "|"), text)
	}
}

func TestOtherSellersShowWhereANameStarts(t *testing.T) {
	const text = "Colour: dark red screen size: 24 in"
	require.Equal(t, []string{"colour=dark red screen", "size=24 in"}, pairsOf(t, text))
	const other = "Fit: very slim screen size: 2"
	require.Equal(t, []string{"colour=dark red", "screen size=24 in"}, pairsOf(t, text, other))
	// Though two sellers write "yes built in flash", the first name needs its value.
	const twice = "Zoom: yes built in flash: no"
	require.Equal(t, []string{"built in flash=no", "zoom=yes"}, pairsOf(t, twice, twice))
	// The end of another's name is none.
	require.Empty(t, pairsOf(t, "it has a very long and odd recording time: 2 h", "Playback time: 1 h"))

	const lines = "Colour\nred\nFit\nColour\nother words\nhere"
	require.Empty(t, pairsOf(t, lines))
	require.Equal(t, []string{"colour=red", "fit=Colour"}, pairsOf(t, lines, "Colour: a; Fit: b", "Colour: c; Fit: d"))
}

func TestADashInATitleNeedsANameFromElsewhere(t *testing.T) {
	listings := []Listing{{Title: "Desk lamp - Black"}, {Title: "Desk lamp - Red"}, {Title: "Colour - Red"}}
	require.Empty(t, rankedNames(gatherAll(t, listings, Settings{})))
	listings = append(listings, Listing{Title: "Colour: blue"})
	require.Equal(t, []string{"colour"}, rankedNames(gatherAll(t, listings, Settings{})))
}

func TestRareNamesAreCountedBySellerAndCategory(t *testing.T) {
	listings := []Listing{
		{Seller: "a", Title: "Fit: x; Size: x; Make: x"}, {Seller: "a", Title: "Fit: x"},
		{Seller: "b", Title: "Size: x"},
		{Seller: "b", Category: "other", Title: "Make: x"}, {Title: "Tone: x"}, {Title: "Tone: x"},
	}
	found := gatherAll(t, listings, Settings{})
	require.Equal(t, []string{"size", "tone"}, rankedNames(found))
	require.Equal(t, 3, found.rare)
	require.Empty(t, rankedNames(gatherAll(t, listings, Settings{MinSellers: 3})))
}

func FuzzText(f *testing.F) {
	for text := range patternCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		listings := []Listing{{Title: text}, {Description: text}, {Specs: [][2]string{{text, text}}}}
		catalog, err := Find(t.Context(), Slice(listings), Settings{MinSellers: 1})
		require.NoError(t, err)
		for _, a := range catalog.Attributes {
			require.False(t, slices.Contains(a.Names, ""))
			require.NotEmpty(t, a.Values)
		}
	})
}
