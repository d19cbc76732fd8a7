package flags

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// KRange is a flag such as 5 or 1..9. It is zero if it was not given.
type KRange struct {
	Least, Most int
	IsRange     bool
}

func (r *KRange) UnmarshalText(text []byte) error {
	from, to, isRange := strings.Cut(string(text), "..")
	if !isRange {
		to = from
	}
	least, leastErr := strconv.Atoi(strings.TrimSpace(from))
	most, mostErr := strconv.Atoi(strings.TrimSpace(to))
	if leastErr != nil || mostErr != nil || least > most {
		return fmt.Errorf("%q is not a number of levels such as 5, or a range such as 1..9", text)
	}
	*r = KRange{least, most, isRange}
	return cmp.Or(CheckLevels(least), CheckLevels(most))
}
