package attributes

// Listing is a product on offer. Any field may be empty.
type Listing struct {
	ID string
	// Names of different categories are never compared. A listing without a Seller counts as one of its own.
	Category, Seller string
	// Title and Description are plain text or HTML.
	Title, Description string
	// Specs holds pairs of a name and its value.
	Specs [][2]string
}

// Source visits listings, and stops at the first error. It may be called twice, and must give the same each time.
type Source func(visit func(Listing) error) error

// Slice returns the source of some listings in memory.
func Slice(listings []Listing) Source {
	return func(visit func(Listing) error) error {
		for _, l := range listings {
			if err := visit(l); err != nil {
				return err
			}
		}
		return nil
	}
}
