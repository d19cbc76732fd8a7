package attributes

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
)

// stock is all that is kept of the listings. Texts are numbers in a pool.
type stock struct {
	texts    *pool
	listings []storedListing
	// categories ascend by name.
	categories []*category
	// rare counts the names that too few sellers use.
	rare int
}

type storedListing struct {
	id, category, seller uint32
}

// category holds the names that enough sellers use, in ascending order.
type category struct {
	name  string
	names []*name
}

// name is one spelling of an attribute.
type name struct {
	text string
	// uses ascend by listing.
	uses []use
	// sellers ascend too.
	sellers []uint32
}

type use struct{ listing, value uint32 }

// anonymous marks the number of a listing that stands for its unknown seller.
const anonymous = 1 << 31

// maxUses keeps the numbers of texts and listings below anonymous.
const maxUses = math.MaxInt32 / 4

// gatherer reads the listings twice: for their specifications and the candidates of their texts, and then for the
// names that it chooses among those.
type gatherer struct {
	stock
	discoverer *discoverer
	minSellers int
	names      map[nameInCategory]*name
	uses       int
	hasText    bool
}

type nameInCategory struct {
	category uint32
	text     string
}

var errChanged = errors.New("the listings changed while they were read")

func gather(ctx context.Context, source Source, s Settings) (*stock, error) {
	if source == nil {
		return nil, errors.New("there is no source of listings")
	}
	g := &gatherer{
		stock: stock{texts: newPool()}, discoverer: newDiscoverer(allPatterns &^ s.without),
		minSellers: s.MinSellers, names: map[nameInCategory]*name{},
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
	return new(g.stock), nil
}

func (s *stock) sellerOf(listing uint32) uint32 {
	if seller := s.listings[listing].seller; s.texts.text(seller) != "" {
		return seller
	}
	return listing | anonymous
}

func (g *gatherer) addListing(l Listing) error {
	listing, category := uint32(len(g.listings)), g.texts.add(tidy(l.Category))
	g.listings = append(g.listings, storedListing{g.texts.add(l.ID), category, g.texts.add(tidy(l.Seller))})
	seller := g.sellerOf(listing)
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
	if listing >= len(g.listings) || g.texts.add(l.ID) != g.listings[listing].id {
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
	key := nameInCategory{g.listings[listing].category, text}
	n := g.names[key]
	if n == nil {
		n = &name{text: strings.Clone(text)}
		key.text = n.text
		g.names[key] = n
	}
	n.uses = append(n.uses, use{listing, g.texts.add(value)})
	g.uses++
	return true
}

func (g *gatherer) sortIntoCategories() {
	categories := map[uint32]*category{}
	for key, n := range g.names {
		n.uses = g.distinctUses(n.uses)
		n.sellers = g.sellersOf(n.uses)
		if len(n.sellers) < g.minSellers {
			g.rare++
			continue
		}
		if categories[key.category] == nil {
			categories[key.category] = &category{name: g.texts.text(key.category)}
			g.categories = append(g.categories, categories[key.category])
		}
		categories[key.category].names = append(categories[key.category].names, n)
	}
	slices.SortFunc(g.categories, func(a, b *category) int { return cmp.Compare(a.name, b.name) })
	for _, c := range g.categories {
		slices.SortFunc(c.names, func(a, b *name) int { return cmp.Compare(a.text, b.text) })
	}
}

// distinctUses sorts uses by listing and text, and drops a listing's repeats of a value.
func (s *stock) distinctUses(uses []use) []use {
	slices.SortFunc(uses, func(a, b use) int {
		if a.listing != b.listing {
			return cmp.Compare(a.listing, b.listing)
		}
		return cmp.Compare(s.texts.text(a.value), s.texts.text(b.value))
	})
	return slices.Compact(uses)
}

func (s *stock) sellersOf(uses []use) []uint32 {
	sellers := make([]uint32, len(uses))
	for i, u := range uses {
		sellers[i] = s.sellerOf(u.listing)
	}
	slices.Sort(sellers)
	return slices.Clone(slices.Compact(sellers))
}
