package attributes

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/models/internal/modelfile"
)

// Catalog is what [Find] makes of some listings.
type Catalog struct {
	Listings int `json:"listings"`
	// Rare counts the names that were dropped, for too few sellers.
	Rare int `json:"rare_names"`
	// Attributes ascend by category, and within each those of most sellers come first.
	Attributes []Attribute `json:"attributes"`

	stock *stock
	// members holds the names of each attribute.
	members map[attributeKey][]*name
}

type attributeKey struct{ category, name string }

// Attribute is a group of synonyms in one category.
type Attribute struct {
	Category string `json:"category"`
	// Name is the one that most sellers use. It is the first of Names. A name is in lower case, and has only letters
	// and digits, with single spaces between its words.
	Name  string   `json:"name"`
	Names []string `json:"names"`

	Sellers  int `json:"sellers"`
	Listings int `json:"listings"`
	// Values lists the commonest. Those that differ only in case are one.
	Values []Value `json:"values"`
	// Facets has one for each common unit, if most values are numbers.
	Facets []Facet `json:"facets,omitempty"`
}

// Value is one of an attribute's, and the listings that have it.
type Value struct {
	Text     string `json:"value"`
	Listings int    `json:"listings"`
}

// Find returns the attributes of some listings. The result does not depend on their order. Memory grows with the
// values and their distinct texts, and not with the descriptions.
func Find(ctx context.Context, listings Source, s Settings) (*Catalog, error) {
	err := s.Validate()
	if err == nil && s.Model == nil {
		s.Model, err = builtIn()
	}
	if err != nil {
		return nil, err
	}
	if s.Model.isZero() {
		return nil, modelfile.ErrZero
	}
	s = s.withDefaults()
	found, err := gather(ctx, listings, s)
	if err != nil {
		return nil, err
	}
	catalog := &Catalog{
		Listings: len(found.listings), Rare: found.rare, Attributes: []Attribute{},
		stock: found, members: map[attributeKey][]*name{},
	}
	s.Progress("merging synonyms")
	for _, c := range found.categories {
		if err := catalog.addCategory(ctx, c, s); err != nil {
			return nil, err
		}
	}
	return catalog, nil
}

func (c *Catalog) addCategory(ctx context.Context, of *category, s Settings) error {
	groups, err := c.stock.groupSynonyms(ctx, of.names, s)
	if err != nil {
		return err
	}
	found := make([]Attribute, len(groups))
	err = parallel.For(ctx, s.Threads, len(groups), func(_, i int) (err error) {
		found[i], err = c.stock.describe(groups[i], s)
		found[i].Category = of.name
		return err
	})
	if err != nil {
		return err
	}
	for i, a := range found {
		c.members[attributeKey{a.Category, a.Name}] = groups[i]
	}
	slices.SortFunc(found, func(a, b Attribute) int {
		return cmp.Or(b.Sellers-a.Sellers, b.Listings-a.Listings, cmp.Compare(a.Name, b.Name))
	})
	c.Attributes = append(c.Attributes, found...)
	return nil
}

// groupSynonyms puts the most popular name of each group first.
func (s *stock) groupSynonyms(ctx context.Context, names []*name, settings Settings) ([][]*name, error) {
	compared, err := s.compare(ctx, names, settings.Threads)
	if err != nil {
		return nil, err
	}
	joins, err := settings.Model.join(ctx, compared, settings.Model.threshold, settings.Threads)
	if err != nil {
		return nil, err
	}
	groups := make([][]*name, len(names))
	for i, group := range groupsAfter(len(names), joins, settings.Model.threshold) {
		groups[group] = append(groups[group], names[i])
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b *name) int {
			return cmp.Or(len(b.sellers)-len(a.sellers), len(b.uses)-len(a.uses))
		})
	}
	return slices.DeleteFunc(groups, func(group []*name) bool { return len(group) == 0 }), nil
}

func (s *stock) describe(group []*name, settings Settings) (a Attribute, err error) {
	var uses []use
	for _, n := range group {
		a.Names = append(a.Names, n.text)
		uses = append(uses, n.uses...)
	}
	uses = s.distinctUses(uses)
	a.Name = a.Names[0]
	a.Sellers, a.Listings = len(s.sellersOf(uses)), len(listingsOf(uses))
	values := s.countValues(uses)
	a.Values = slices.Clone(values[:min(len(values), settings.Values)])
	a.Facets, err = facetsOf(values, settings.Ranges)
	return a, err
}

// countValues takes uses that ascend by listing. It returns each value in its commonest spelling, the commonest first.
func (s *stock) countValues(uses []use) []Value {
	type tally struct {
		Value
		spellingUses int
		lastListing  uint32
	}
	type spelling struct{ tally, uses int }
	var tallies []tally
	byLowerCase, spellings := map[string]int{}, map[uint32]spelling{}
	for _, u := range uses {
		text := s.texts.text(u.value)
		spelt, seen := spellings[u.value]
		if !seen {
			spelt.tally, seen = byLowerCase[lower(text)]
		}
		if !seen {
			spelt.tally = len(tallies)
			byLowerCase[lower(text)] = len(tallies)
			tallies = append(tallies, tally{lastListing: math.MaxUint32})
		}
		spelt.uses++
		spellings[u.value] = spelt
		t := &tallies[spelt.tally]
		if spelt.uses > t.spellingUses || spelt.uses == t.spellingUses && text < t.Text {
			t.Text, t.spellingUses = text, spelt.uses
		}
		if t.lastListing != u.listing {
			t.lastListing = u.listing
			t.Listings++
		}
	}
	values := make([]Value, len(tallies))
	for i, t := range tallies {
		values[i] = t.Value
	}
	slices.SortFunc(values, func(a, b Value) int { return cmp.Or(b.Listings-a.Listings, cmp.Compare(a.Text, b.Text)) })
	return values
}
