package attributes

import (
	"cmp"
	"slices"
)

// stock is all that is kept of the listings. Texts are numbers in a pool.
type stock struct {
	texts    *pool
	listings []storedListing
	// sellerOf numbers each listing's seller, by the first listing that has it.
	sellerOf []uint32
	// categories ascend by name.
	categories []*category
	// rare counts the names that too few sellers use.
	rare int
	sets []nameSets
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
		sellers[i] = s.sellerOf[u.listing]
	}
	slices.Sort(sellers)
	return slices.Clone(slices.Compact(sellers))
}
