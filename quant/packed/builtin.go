package packed

import (
	_ "embed"
	"sync"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/kernels"
)

// builtInData is part of the format, and must never change: the tables that a tensor can name in place of storing its
// own. For each width of code it has each family's tables, as float16. builtin_test.go made it.
//
//go:embed tables.bin
var builtInData []byte

// families is the number of sets of tables, each made for another shape of distribution.
const families = 5

// familySize is the number of a family's tables. The first 16, 32, 64 or 128 of them also serve well alone.
func familySize(bits int) int { return min(maxTables, 4096>>bits) }

// builtInSets holds each family ready for the kernels, by bits − 1.
var builtInSets = func() (sets [packfile.MaxBits][families]func() kernels.Coded) {
	offset := 0
	for bits := 1; bits <= packfile.MaxBits; bits++ {
		for family := range families {
			start, count := offset, familySize(bits)<<bits
			offset += 2 * count
			sets[bits-1][family] = sync.OnceValue(func() kernels.Coded {
				c := kernels.Coded{Bits: bits, Block: packfile.DefaultBlock, Levels: make([]float32, count+8)}
				dtype.Float16.DecodeFloat32(c.Levels[:count], builtInData[start:])
				c.Prepare()
				return c
			})
		}
	}
	return sets
}()

// builtInSearches keeps the searches that have been made, since a model's tensors need the same few.
var builtInSearches sync.Map

// builtInSearch returns the search among a family's first tables. It is shared, and must not be changed.
func builtInSearch(bits, family, tables int) *search {
	key := [3]int{bits, family, tables}
	if s, ok := builtInSearches.Load(key); ok {
		return s.(*search)
	}
	s := newSearch(newPlan(bits, tables))
	s.family = family
	copy(s.levels, builtInSets[bits-1][family]().Levels)
	s.tabulate()
	if s.candidates == 4*len(kernels.LaneRow{}) {
		s.tabulateLanes()
	}
	builtInSearches.Store(key, s)
	return s
}
