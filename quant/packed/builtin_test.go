package packed

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/x448/float16"

	"github.com/condense-go/condense/internal/packfile"
)

// Stored files name these tables, so a change would silently change their weights.
func TestBuiltInTablesAreFrozen(t *testing.T) {
	const sum = "9c128c9f5aba64186f33d70b93fae645e38fbd2e285bbd2cdc472d3ff9dac9df"
	require.Equal(t, sum, fmt.Sprintf("%x", sha256.Sum256(builtInData)))
	for bits := 1; bits <= packfile.MaxBits; bits++ {
		for family := range families {
			levels := builtInSets[bits-1][family]().Levels[:familySize(bits)<<bits]
			for i, table := range slices.Collect(slices.Chunk(levels, 1<<bits)) {
				require.True(t, slices.IsSorted(table) && (slices.Contains(table, 0) || bits < 4 && i%4 != 0))
			}
		}
	}
}

// A shape returns the source of one block's values. No real model's weights are among them.
type shape func(r *rand.Rand) func() float64

// student has tails of a degree between least and most.
func student(least, most float64) shape {
	return func(r *rand.Rand) func() float64 {
		degree := least * math.Pow(most/least, r.Float64())
		return func() float64 { // Bailey's polar method
			return math.Sqrt(degree*(math.Pow(1-r.Float64(), -2/degree)-1)) * math.Cos(2*math.Pi*r.Float64())
		}
	}
}

// flat is what training makes of weights that start uniform.
func flat(r *rand.Rand) func() float64 {
	noise := 0.4 * r.Float64()
	return func() float64 { return 2*r.Float64() - 1 + noise*r.NormFloat64() }
}

func wave(r *rand.Rand) func() float64 {
	return func() float64 { return math.Sin(2*math.Pi*r.Float64()) * (1 - 0.5*r.Float64()) }
}

func shifted(r *rand.Rand) func() float64 {
	mean, next := 3*r.Float64()*r.Float64(), student(2, 30)(r)
	return func() float64 { return mean + next() }
}

var familyShapes = [families][]shape{
	{student(10, 1000)},
	{student(3, 20)},
	{student(1, 4)},
	{flat, flat, wave, student(10, 1000)},
	{student(1, 4), student(3, 100), shifted, shifted, flat, wave},
}

var tablesPath = flag.String("tables", "", "make tables as tables.bin was made, and write them here")

// TestMakeTables is the record of how the tables were made. It takes minutes, and the last bits of its result
// depend on the machine.
func TestMakeTables(t *testing.T) {
	if *tablesPath == "" {
		t.Skip("give -tables FILE")
	}
	sets := make([][]byte, packfile.MaxBits*families)
	set, err := readOptions(nil)
	require.NoError(t, err)
	require.NoError(t, set.inParallel(len(sets), func() func(int) {
		return func(i int) {
			for _, level := range makeFamily(t, 1+i/families, familyShapes[i%families]) {
				sets[i] = le.AppendUint16(sets[i], float16.Fromfloat32(level).Bits())
			}
		}
	}))
	require.NoError(t, os.WriteFile(*tablesPath, slices.Concat(sets...), 0o600))
}

// makeFamily doubles the tables again and again. Lloyd's algorithm then moves them all, with a share of the
// blocks kept to each of the shorter lists, so that those stay good.
func makeFamily(t *testing.T, bits int, shapes []shape) []float32 {
	const size, rounds = packfile.DefaultBlock, 24
	r := rand.New(rand.NewPCG(uint64(bits), 2))
	x := make([]float32, size<<17)
	for values := range slices.Chunk(x, size) {
		next := shapes[r.IntN(len(shapes))](r)
		var squares float64
		for i := range values {
			values[i] = float32(next())
			squares += float64(values[i]) * float64(values[i])
		}
		for i := range values { // so that every block counts alike
			values[i] /= float32(math.Sqrt(squares))
		}
	}
	set, err := readOptions([]Option{WithThreads(1)})
	require.NoError(t, err)
	from, err := newScaled(newSource(x), &header{bits: bits}, set)
	require.NoError(t, err)
	drawn := draw(from.shares, from.shares, len(x))
	whole := newSearch(newPlan(bits, familySize(bits)))
	blocks := from.loadSample(whole, drawn)

	var searches []*search
	for tables := 8; tables <= whole.tables; tables *= 2 {
		s := newSearch(newPlan(bits, tables))
		require.NoError(t, s.seed(blocks[:64*tables<<bits/size], drawn.weights, set))
		if len(searches) > 0 {
			interleave(s)
			copy(s.levels, whole.levels[:len(s.levels)/2])
		}
		copy(whole.levels, s.levels)
		s.levels = whole.levels[:len(s.levels)]
		searches = append(searches, s)
		part := min(len(blocks), 16*tables<<max(bits, 4))
		for range rounds {
			for _, s := range searches {
				s.tabulate()
			}
			start := r.IntN(len(blocks) - part + 1)
			some := blocks[start:][:part]
			for i := range some { // half choose among all, a quarter among half of them, and so on
				shorter := min(len(searches)-1, int(-math.Log2(1-r.Float64())))
				searches[len(searches)-1-shorter].choose(some[i : i+1])
			}
			whole.moveLevels(some, drawn.weights[start:])
		}
	}
	whole.tabulate()
	return whole.levels
}

// interleave moves every other table to the second half, which then has the whole range of shapes.
func interleave(s *search) {
	seeded := slices.Clone(s.levels)
	for i := range s.tables / 2 {
		copy(s.table(s.tables/2+i), seeded[(i/4*8+i%4)<<s.bits:])
	}
}
