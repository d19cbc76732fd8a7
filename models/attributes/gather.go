package attributes

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
)

// maxUses keeps the numbers of texts, and the slots of their pool, within 32 bits.
const maxUses = math.MaxInt32 / 4

// gatherer reads the listings twice: for their specifications and the candidates of their texts, and then for the
// names that it chooses among those.
type gatherer struct {
	stock
	discoverer   *discoverer
	minSellers   int
	firstListing map[uint32]uint32 // of each seller
	hasText      bool

	// names holds each one after the four bytes of its category.
	names *pool
	// log has the uses as they come, in pages. Sorting them in later misses the cache far less than doing so at once.
	log  [][]loggedUse
	uses int
}

type loggedUse struct {
	name uint32
	use
}

const usesAPage = 1 << 12

var errChanged = errors.New("the listings changed while they were read")

func gather(ctx context.Context, source Source, s Settings) (*stock, error) {
	if source == nil {
		return nil, errors.New("there is no source of listings")
	}
	g := &gatherer{
		stock: stock{texts: newPool()}, discoverer: newDiscoverer(allPatterns &^ s.without),
		minSellers: s.MinSellers, names: newPool(), firstListing: map[uint32]uint32{},
	}
	s.Progress("reading")
	if err := source(func(l Listing) error { return cmp.Or(ctx.Err(), g.addListing(l)) }); err != nil {
		return nil, err
	}
	if g.hasText {
		s.Progress("finding names in the text")
		next := 0
		err := source(func(l Listing) error {
			next++
			return cmp.Or(ctx.Err(), g.addText(next-1, l))
		})
		if err == nil && next != len(g.listings) {
			err = errChanged
		}
		if err != nil {
			return nil, err
		}
	}
	g.sortIntoCategories()
	g.texts.slots = nil // no text is added now
	return new(g.stock), nil
}

// addSeller returns the number of a new listing's seller. An unknown one is like no other.
func (g *gatherer) addSeller(listing uint32) uint32 {
	text := g.listings[listing].seller
	first, known := g.firstListing[text]
	if !known || g.texts.text(text) == "" {
		first = listing
		g.firstListing[text] = first
	}
	g.sellerOf = append(g.sellerOf, first)
	return first
}

func (g *gatherer) addListing(l Listing) error {
	listing, category := uint32(len(g.listings)), g.texts.add(tidy(l.Category))
	g.listings = append(g.listings, storedListing{g.texts.add(l.ID), category, g.texts.add(tidy(l.Seller))})
	seller := g.addSeller(listing)
	state := func(pairs [][2]string) {
		for _, pair := range pairs {
			if text := normalName(pair[0]); g.addUse(listing, text, pair[1]) {
				g.discoverer.state(category, seller, text)
			}
		}
	}
	state(l.Specs)
	for i, text := range []string{l.Title, l.Description} {
		plain, pairs := readHTML(text)
		if g.discoverer.patterns&htmlPattern != 0 {
			state(pairs)
		}
		g.discoverer.count(category, seller, plain, i == 0)
		g.hasText = g.hasText || plain != ""
	}
	return g.checkSize()
}

func (g *gatherer) checkSize() error {
	if g.uses+len(g.listings) > maxUses {
		return errors.New("there are more than 500 million listings and values: give fewer categories at a time")
	}
	return nil
}

func (g *gatherer) addText(listing int, l Listing) error {
	if listing >= len(g.listings) || !strings.HasPrefix(l.ID, g.texts.text(g.listings[listing].id)) {
		return errChanged
	}
	category := g.listings[listing].category
	for _, text := range []string{l.Title, l.Description} {
		plain, _ := readHTML(text)
		g.discoverer.extract(category, plain, func(name, value string) { g.addUse(uint32(listing), name, value) })
	}
	return g.checkSize()
}

// addUse reports whether there is both a name and a value.
func (g *gatherer) addUse(listing uint32, text, value string) bool {
	value = tidy(value)
	if text == "" || value == "" {
		return false
	}
	if g.uses%usesAPage == 0 {
		g.log = append(g.log, make([]loggedUse, 0, usesAPage))
	}
	key := binary.LittleEndian.AppendUint32(make([]byte, 0, 64), g.listings[listing].category)
	page := &g.log[len(g.log)-1]
	*page = append(*page, loggedUse{g.names.add(string(append(key, text...))), use{listing, g.texts.add(value)}})
	g.uses++
	return true
}

// usesByName empties the log.
func (g *gatherer) usesByName() [][]use {
	counts := make([]int, len(g.names.ends))
	for _, page := range g.log {
		for _, u := range page {
			counts[u.name]++
		}
	}
	uses := make([][]use, len(counts))
	for i, count := range counts {
		uses[i] = make([]use, 0, count)
	}
	for _, page := range g.log {
		for _, u := range page {
			uses[u.name] = append(uses[u.name], u.use)
		}
	}
	g.log = nil
	return uses
}

func (g *gatherer) sortIntoCategories() {
	categories := map[uint32]*category{}
	for i, uses := range g.usesByName() {
		n := &name{text: g.names.text(uint32(i))[4:], uses: g.distinctUses(uses)}
		n.sellers = g.sellersOf(n.uses)
		if len(n.sellers) < g.minSellers {
			g.rare++
			continue
		}
		of := g.listings[uses[0].listing].category
		if categories[of] == nil {
			categories[of] = &category{name: g.texts.text(of)}
			g.categories = append(g.categories, categories[of])
		}
		categories[of].names = append(categories[of].names, n)
	}
	slices.SortFunc(g.categories, func(a, b *category) int { return cmp.Compare(a.name, b.name) })
	for _, c := range g.categories {
		slices.SortFunc(c.names, func(a, b *name) int { return cmp.Compare(a.text, b.text) })
	}
}
