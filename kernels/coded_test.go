package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/x448/float16"

	"github.com/condense-go/condense/internal/guarded"
)

// capped limits a length, and much more so for the slow targets that run short tests.
func capped(n, limit int) int {
	if testing.Short() {
		limit = 100
	}
	return min(n, limit)
}

// randomCoded returns n values, with every slice as short as it may be.
func randomCoded(t *testing.T, r *rand.Rand, side guarded.Side, n, bits, block int) *Coded {
	randomBytes := func(n int) []byte { return fill(n, func() byte { return byte(r.Uint32()) }) }
	c := &Coded{Bits: bits, Block: block, TableMask: 1<<r.IntN(4) - 1, Base: math.Float32bits(0.5), Step: 512}
	c.Codes = guarded.Copy(t, side, randomBytes((n*bits+7)/8))
	c.Words = guarded.Copy(t, side, randomBytes((n+block-1)/block*2))
	if len(c.Words) > 2 {
		c.Words[2], c.Words[3] = byte(c.TableMask), 0x80 // a scale of −0
	}
	count, level := (c.TableMask+1)<<bits, func() float32 { return float32(r.NormFloat64()) }
	if r.IntN(3) > 0 {
		level = func() float32 { return float16.Fromfloat32(float32(r.NormFloat64())).Float32() }
	}
	c.Levels = guarded.Copy(t, side, fill(count+8, level))
	c.Prepare()
	if c.Planes != nil {
		c.Planes = guarded.Copy(t, side, c.Planes[:len(c.Planes)/len(c.Levels)*count])
	}
	return c
}

// codeOf follows the documentation of Coded, a bit at a time.
func codeOf(c *Coded, i int) (code int) {
	for b := range c.Bits {
		at := i*c.Bits + b
		code |= int(c.Codes[at/8]>>(at%8)&1) << b
	}
	return code
}

func valueOf(c *Coded, i int) float32 {
	word := int(c.Words[i/c.Block*2]) + 256*int(c.Words[i/c.Block*2+1])
	table := word % (c.TableMask + 1)
	magnitude := word%32768 - table
	if magnitude == 0 {
		return 0
	}
	scale := math.Float32frombits(c.Base + uint32(magnitude)*c.Step)
	if word >= 32768 {
		scale = -scale
	}
	return scale * c.Levels[table<<c.Bits+codeOf(c, i)]
}

func TestCoded(t *testing.T) {
	for _, bits := range []int{1, 2, 3, 4, 5, 6, 7, 8} {
		if testing.Short() && bits != 3 && bits != 4 {
			continue
		}
		t.Run(strconv.Itoa(bits), func(t *testing.T) {
			everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
				n = capped(n, n)
				start, block := r.IntN(2)*r.IntN(70), []int{8, 24, 32, 32, 64, 96}[r.IntN(6)]
				c := randomCoded(t, r, side, start+n, bits, block)
				x := guarded.Copy(t, side, fill(n, func() float32 { return float32(r.NormFloat64()) }))
				values := guarded.Copy(t, side, make([]float32, n))
				ExpandCoded(values, c, start)
				var dot, size float64
				for i, v := range values {
					if math.Float32bits(v) != math.Float32bits(valueOf(c, start+i)) {
						t.Fatalf("value %d of %d is %g, not %g", i, n, v, valueOf(c, start+i))
					}
					dot += float64(v) * float64(x[i])
					size += math.Abs(float64(v) * float64(x[i]))
				}
				got := float64(DotCoded(x, c, start))
				require.InDelta(t, dot, got, 1e-6*size)
				return []float64{got}
			})
		})
	}
}

func TestCodedRefusesShortSlices(t *testing.T) {
	for name, damage := range map[string]func(*Coded){
		"codes":  func(c *Coded) { c.Codes = c.Codes[1:] },
		"words":  func(c *Coded) { c.Words = c.Words[1:] },
		"levels": func(c *Coded) { c.Levels = c.Levels[1:] },
		"planes": func(c *Coded) { c.Planes = c.Planes[1:] },
	} {
		for bits := 4; bits <= 8; bits++ {
			c := randomCoded(t, rand.New(rand.NewPCG(1, 2)), guarded.End, 64, bits, 32)
			clear(c.Levels) // which float16 holds, so there are planes
			c.Prepare()
			c.Planes = c.Planes[:len(c.Planes)/len(c.Levels)*(len(c.Levels)-8)]
			damage(c)
			require.PanicsWithValue(t, "kernels: Coded lacks "+name, func() { DotCoded(make([]float32, 64), c, 0) })
		}
	}
}

func TestCheapestColumn(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
		const height = 8
		n = capped(n, longestBlock)
		columns := 16 * (1 + n%16)
		costs := guarded.Copy(t, side, fill(height*columns, r.Float32))
		rows := guarded.Copy(t, side, fill(n, func() uint16 { return uint16(r.Uint32()) }))
		var found []float64
		for _, w := range [][]float32{nil, guarded.Copy(t, side, fill(n, r.Float32))} {
			sums := make([]float64, columns)
			for i, row := range rows {
				weight := 1.0
				if w != nil {
					weight = float64(w[i])
				}
				for column := range sums {
					sums[column] += weight * float64(costs[int(row)%height*columns+column])
				}
			}
			best, sum := CheapestColumn(costs, columns, rows, w)
			require.LessOrEqual(t, sums[best], slices.Min(sums)*1.0001)
			require.InDelta(t, sums[best], sum, 1e-4*sums[best])
			found = append(found, float64(best), float64(sum))
		}
		return found
	})
}

func TestCheapestLane(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
		const height = 8
		n = capped(n, longestBlock)
		rows := guarded.Copy(t, side, fill(n, func() uint16 { return uint16(r.Uint32()) }))
		costs, sums := make([]LaneRow, height), make([]int, 128)
		for lane := range sums {
			column := fill(height, func() int { return r.IntN(min(1<<16/(n+1), 9<<(n%12))) })
			for row, cost := range column {
				costs[row][lane/4] |= uint64(cost) << (16 * (lane % 4))
			}
			for _, row := range rows {
				sums[lane] += column[row%height]
			}
		}
		lane, sum := CheapestLane(guarded.Copy(t, side, costs), rows)
		require.Equal(t, slices.Min(sums), sum)
		require.Equal(t, slices.Index(sums, sum), lane)
		return []float64{float64(lane)}
	})
}

// documentedDot adds whole groups of 32 in the order that docs/kernels.md gives.
func documentedDot(c *Coded, x []float32) float32 {
	var s [16]float32
	for group := 0; group < len(x); group += 32 {
		levels, scale := c.block(group)
		p := func(l int) float32 { return float32(levels[codeOf(c, group+l)] * x[group+l]) }
		for l := range s {
			s[l] += float32((p(l) + p(l+16)) * scale)
		}
	}
	var t [8]float32
	for l := range t {
		t[l] = s[l] + s[l+8]
	}
	return ((t[0] + t[4]) + (t[2] + t[6])) + ((t[1] + t[5]) + (t[3] + t[7]))
}

// Blocks of 32 are taken eight at a time, and then singly.
func TestDotCodedOnEveryCountOfBlocks(t *testing.T) {
	everywhere(t, func(t *testing.T, r *rand.Rand, n int, side guarded.Side) []float64 {
		n = capped(32*(n%26), 800) &^ 31
		for bits := 1; bits <= 8; bits++ {
			c, x := randomCoded(t, r, side, n, bits, 32), normalFloats(t, r, side, n)
			got := DotCoded(x, c, 0)
			require.Equal(t, documentedDot(c, x), got, "%d values of %d bits", n, bits)
		}
		return nil
	})
}
