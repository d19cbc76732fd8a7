package lm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// MaxOrder is the most words in an n-gram.
const MaxOrder = 6

const (
	defaultOrder = 3
	defaultBits  = 8
	maxBits      = 16 // as package quant has at most 65,536 levels
	// maxDimensions keeps each cubic step of the SVD to about a second.
	maxDimensions = 1000
)

// Settings control a [Trainer]. The zero value gives an unpruned trigram model at 8 bits.
type Settings struct {
	// Order is the most words in an n-gram, from 1 to [MaxOrder]. The default is 3, or that of an ARPA file.
	Order int
	// Prune drops the n-grams that occur at most Prune[n−1] times. The last number holds for all higher orders,
	// and none may be less than the one before it. Words that the first drops become unknown.
	Prune []int
	// Bits is the width of each probability and backoff from order 2 up: 1 to 16, and by default 8.
	// Word vectors take as many, up to 8.
	Bits int
	// Dense keeps every number as a float32.
	Dense bool

	// LSA is the number of dimensions of the word vectors, up to 1,000, or 0 for none.
	LSA int
	// Dev holds questions with answers, on which the mix of the two scores is chosen. It needs LSA.
	Dev []Question

	// MemoryLimit refuses training that needs more than about this many bytes. The default is no limit.
	MemoryLimit int64
	// Threads is the most to use, or 0 for all. The model does not depend on it.
	Threads int
	// Progress, if set, is told what the trainer is doing.
	Progress func(stage string) `json:"-"`
	// Note, if set, is told where the model is not quite what was asked for.
	Note func(note string) `json:"-"`
}

// Validate returns the first fault of the settings.
func (s Settings) Validate() error {
	switch {
	case s.Order < 0 || s.Order > MaxOrder:
		return fmt.Errorf("the order must be from 1 to %d, not %d", MaxOrder, s.Order)
	case s.Bits < 0 || s.Bits > maxBits:
		return fmt.Errorf("the bits must be from 1 to %d, not %d", maxBits, s.Bits)
	case s.Dense && s.Bits != 0:
		return errors.New("a dense model keeps floats, so it takes no number of bits")
	case len(s.Prune) > s.order():
		return fmt.Errorf("there are %d counts to prune at, but the order is %d", len(s.Prune), s.order())
	case !slices.IsSorted(s.Prune) || s.threshold(1) < 0:
		return fmt.Errorf("the counts to prune at must start from 0 or more and never fall, but are %v", s.Prune)
	case s.LSA < 0 || s.LSA > maxDimensions:
		return fmt.Errorf("LSA takes from 1 to %d dimensions, not %d", maxDimensions, s.LSA)
	case s.LSA == 0 && len(s.Dev) > 0:
		return errors.New("dev questions choose how LSA is mixed in, so they need LSA")
	case s.Threads < 0:
		return fmt.Errorf("the threads must not be negative, but are %d", s.Threads)
	}
	return checkAnswers(s.Dev)
}

func (s Settings) order() int { return cmp.Or(s.Order, defaultOrder) }

func (s Settings) bits() int { return cmp.Or(s.Bits, defaultBits) }

// threshold is the greatest count at which an n-gram is pruned.
func (s Settings) threshold(n int) int {
	if len(s.Prune) == 0 {
		return 0
	}
	return s.Prune[min(n, len(s.Prune))-1]
}

func (s Settings) progressf(format string, args ...any) {
	if s.Progress != nil {
		s.Progress(fmt.Sprintf(format, args...))
	}
}

func (s Settings) notef(format string, args ...any) {
	if s.Note != nil {
		s.Note(fmt.Sprintf(format, args...))
	}
}
