package section

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/quant/packed"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func distinct(n int, next func() uint64) []uint64 {
	keys := make([]uint64, n)
	for i := range keys {
		keys[i] = next()
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// trieKeys are those of word pairs: a few contexts have most of the words after them.
func trieKeys(r *rand.Rand, n int) []uint64 {
	const words = 1 << 17
	return distinct(n, func() uint64 { return uint64(math.Pow(words, r.Float64()))*words + r.Uint64N(words) })
}

func TestSearchAgreesWithBinarySearch(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	sets := [][]uint64{nil, {0}, {math.MaxUint64}, {0, math.MaxUint64}, trieKeys(r, 20_000)}
	for _, n := range []int{2, 63, 64, 65, 255, 256, 511, 512, 513, 3000} {
		next := uint64(0)
		run := distinct(n, func() uint64 { next++; return next - 1 })
		sets = append(sets, run, append(slices.Clone(run), 1<<40), append(slices.Clone(run), math.MaxUint64),
			distinct(n, r.Uint64), distinct(n, func() uint64 { return r.Uint64() >> r.IntN(64) }))
	}
	for _, keys := range sets {
		shuffled := slices.Clone(keys)
		r.Shuffle(len(keys), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		table := must(NewTable(shuffled, 0))
		require.Equal(t, []int{len(keys), 0}, table.Shape())
		probes := []uint64{0, math.MaxUint64}
		for row, key := range keys {
			if table.Key(row) != key {
				t.Fatalf("row %d of %d has key %d, not %d", row, len(keys), table.Key(row), key)
			}
			probes = append(probes, key-1, key, key+1, r.Uint64()>>r.IntN(64))
		}
		var listed []uint64
		for row, key := range table.Keys() {
			listed = append(listed[:row], key)
		}
		require.True(t, slices.Equal(keys, listed), "Keys lists others than those stored")
		for _, key := range probes {
			table.Prefetch(key) // which must stay inside the table
			want, isKey := slices.BinarySearch(keys, key)
			if row, found := table.Search(key); row != want || found != isKey {
				t.Fatalf("key %d among %d gave %d %v, not %d %v", key, len(keys), row, found, want, isKey)
			}
		}
	}
}

func TestSelectInWord(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	words := []uint64{1, 1 << 63, math.MaxUint64}
	for range 300 {
		words = append(words, r.Uint64()&r.Uint64(), r.Uint64()|r.Uint64(), r.Uint64()<<r.IntN(64))
	}
	for _, word := range words {
		for rank, rest := 0, word; rest != 0; rank, rest = rank+1, rest&(rest-1) {
			if place := selectInWord(word, rank); place != bits.TrailingZeros64(rest) {
				t.Fatalf("one number %d of %b is not at %d", rank, word, place)
			}
		}
	}
}

func TestColumnsKeepTheNearestLevel(t *testing.T) {
	values := []float64{-7, -1.6, -1.5, -0.1, 0.3, 9}
	table := must(NewTable([]uint64{50, 40, 30, 20, 10, 0}, 0,
		Column{Values: values, Levels: []float64{-2, -1, 0}},
		Column{Values: values},
		Column{Values: values, Levels: []float64{0, 0.5, 2}, Symmetric: true},
		Column{Values: values, Levels: []float64{4}}))
	for column, want := range [][]float64{
		{-2, -2, -2, 0, 0, 0},
		{-7, float64(float32(-1.6)), -1.5, float64(float32(-0.1)), float64(float32(0.3)), 9},
		{-2, -2, -2, 0, 0.5, 2},
		{4, 4, 4, 4, 4, 4},
	} {
		for i, v := range want {
			require.Equal(t, math.Float64bits(v), math.Float64bits(table.Value(5-i, column)), "%d, %d", i, column)
		}
	}
	require.EqualValues(t, 2+32+3+0, table.keys.rowBits-uint64(table.keys.lowBits))
}

func TestAHashedTableMatchesFalselyAtItsOdds(t *testing.T) {
	const n, odds = 20_000, 256
	keys, values := make([]uint64, n), make([]float64, n)
	for i := range keys {
		keys[i], values[i] = uint64(i), float64(i)
	}
	table := must(NewTable(keys, odds, Column{Values: values}))
	var own, matches int
	for _, key := range keys {
		row, found := table.Search(key)
		require.True(t, found)
		require.LessOrEqual(t, table.Value(row, 0), float64(key), "the first of colliding keys keeps its row")
		if table.Value(row, 0) == float64(key) {
			own++
		}
	}
	require.Equal(t, table.Rows(), own)
	for key := range uint64(10 * n) {
		if _, found := table.Search(n + key); found {
			matches++
		}
	}
	require.InEpsilon(t, 1.0/odds, table.FalseMatch(), 0.01)
	require.InEpsilon(t, table.FalseMatch(), float64(matches)/(10*n), 0.15)
	require.InDelta(t, 8+2+32, 8*float64(len(table.Bytes()))/n, 0.1)
}

func TestALargeTableIsUsedWhereItLies(t *testing.T) {
	keys := trieKeys(rand.New(rand.NewPCG(1, 2)), 200_000)
	column := Column{Values: make([]float64, len(keys)), Levels: []float64{0, 1}}
	data := must(NewTable(keys, 0, column)).Bytes()

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	table := must(Parse(TableType, data)).(*Table)
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(len(keys))/8)
	require.Zero(t, testing.AllocsPerRun(10, func() { table.Search(keys[9]) }))
	rows := fields(data[len(data)-len(table.keys.rows):])
	rows.put(uint64(table.keys.lowBits), 1)
	require.Equal(t, 1.0, table.Value(0, 0))
}

func TestFloatsAndStrings(t *testing.T) {
	narrow, wide := must(NewFloats([]float32{1, 2, 3, 4, 5, 0.1}, 3, 1, 2)), must(NewFloats([]float64{0.1, -1e300}))
	require.Equal(t, []int{3, 1, 2}, narrow.Shape())
	require.Equal(t, float64(float32(0.1)), narrow.At(5))
	require.Equal(t, []float64{0.1, -1e300}, []float64{wide.At(0), wide.At(1)})

	words := []string{"", "\x00", "a", "ab", "é", "\xff\xfe"}
	list := must(NewStrings(words))
	require.Equal(t, len(words), list.Len())
	for i, word := range words {
		require.Equal(t, word, string(list.At(i)))
	}
	for _, word := range append(words, "aa", "b", "\xff\xff") {
		want, isWord := slices.BinarySearch(words, word)
		got, found := list.Search(word)
		require.Equal(t, []any{want, isWord}, []any{got, found})
	}
}

func TestWhatCannotBeStoredIsRefused(t *testing.T) {
	second := func(_ any, err error) error { return err }
	one := []uint64{1}
	for want, err := range map[string]error{
		"occur twice":      second(NewTable([]uint64{1, 1}, 0)),
		"0 values for 1":   second(NewTable(one, 0, Column{})),
		"which is NaN":     second(NewTable(one, 0, Column{Values: []float64{math.NaN()}, Levels: []float64{1}})),
		"which is 1e+300":  second(NewTable(one, 0, Column{Values: []float64{1e300}})),
		"that ascend":      second(NewTable(one, 0, Column{Values: []float64{1}, Levels: []float64{1, 1}})),
		"from 0":           second(NewTable(nil, 0, Column{Levels: []float64{-1}, Symmetric: true})),
		"in the shape [2]": second(NewFloats([]float32{1}, 2)),
		"shape [-1 -1]":    second(NewFloats([]float32{1}, -1, -1)),
		"which is +Inf":    second(NewFloats([]float64{math.Inf(1)})),
		"not packed":       second(NewPacked(new(packed.Tensor))),
		"update condense":  second(Parse(StringsType+1, nil)),
	} {
		require.ErrorContains(t, err, want)
	}
}

func samples() []Section {
	tensor, _, _ := packed.Pack([]float32{1, 2, 3, 4, 5, 6}, []int{2, 3}, 2)
	values := []float64{1, -2, 3}
	return []Section{
		must(NewTable([]uint64{3, 900, 901}, 0, Column{Values: values}, Column{values, []float64{1, 2, 3}, true})),
		must(NewTable([]uint64{3, 900, 901}, 16, Column{Values: values, Levels: []float64{-2, 1, 3}})),
		must(NewFloats(values)), must(NewStrings([]string{"a", "", "bc"})), must(NewPacked(tensor)),
	}
}

// readAll uses every part of a section that Parse accepted.
func readAll(s Section) {
	switch s := s.(type) {
	case *Table:
		for row := range s.Rows() {
			s.Search(s.Key(row))
			s.Search(s.Key(row) << 1)
			for column := range s.Shape()[1] {
				s.Value(row, column)
			}
		}
		s.Search(math.MaxUint64)
	case *Strings:
		for i := range s.Len() {
			s.Search(string(s.At(i)))
		}
	}
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	for _, s := range samples() {
		data := s.Bytes()
		require.Equal(t, s, must(Parse(s.Type(), data)))
		require.Error(t, func() error { _, err := Parse(s.Type(), append(slices.Clone(data), 0)); return err }())
		for bit := range 8 * len(data) {
			_, err := Parse(s.Type(), data[:bit/8])
			require.Error(t, err)
			flipped := slices.Clone(data)
			flipped[bit/8] ^= 1 << (bit % 8)
			if damaged, err := Parse(s.Type(), flipped); err == nil {
				readAll(damaged)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range samples() {
		f.Add(uint8(s.Type()), s.Bytes())
	}
	f.Fuzz(func(t *testing.T, kind uint8, data []byte) {
		if s, err := Parse(Type(kind), data); err == nil {
			require.Equal(t, data, s.Bytes())
			readAll(s)
		}
	})
}

// BenchmarkSearch compares a table with a binary search of the same keys at 64 bits each.
func BenchmarkSearch(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	keys := trieKeys(r, 1<<23)
	table := must(NewTable(keys, 0))
	probes := make([]uint64, 1<<20)
	for i := range probes {
		probes[i] = keys[r.IntN(len(keys))]
	}
	b.Run("table", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			table.Search(probes[i%len(probes)])
		}
		b.ReportMetric(8*float64(len(table.Bytes()))/float64(len(keys)), "bits/key")
	})
	b.Run("slice", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			_, _ = slices.BinarySearch(keys, probes[i%len(probes)])
		}
	})
}
