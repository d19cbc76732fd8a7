package attributes

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/condense-go/condense/models/internal/training"
)

const (
	defaultMinSellers = 2
	defaultRanges     = 3
	maxRanges         = 100
	defaultValues     = 5
)

// Settings steer [Find]. The zero value works.
type Settings struct {
	// MinSellers drops the names that fewer use. The default is 2.
	MinSellers int
	// Model judges synonyms. The default is the built-in one.
	Model *Model
	// Values is how many of an attribute's commonest are listed, by default 5.
	Values int
	// Ranges is the most that a facet has, by default 3.
	Ranges int

	// Threads is by default GOMAXPROCS. It does not affect the result.
	Threads int
	// Progress, if set, is told of each stage.
	Progress func(stage string)

	without pattern
}

// Validate returns the error that Find would for these settings, whatever the data.
func (s Settings) Validate() error {
	switch {
	case min(s.MinSellers, s.Values, s.Threads) < 0:
		return errors.New("the sellers, values and threads cannot be negative")
	case s.Ranges < 0 || s.Ranges == 1 || s.Ranges > maxRanges:
		return fmt.Errorf("the ranges must be from 2 to %d", maxRanges)
	}
	return nil
}

func (s Settings) withDefaults() Settings {
	s.MinSellers = cmp.Or(s.MinSellers, defaultMinSellers)
	s.Values = cmp.Or(s.Values, defaultValues)
	s.Ranges = cmp.Or(s.Ranges, defaultRanges)
	s.Threads = training.Threads(s.Threads)
	if s.Progress == nil {
		s.Progress = func(string) {}
	}
	return s
}
