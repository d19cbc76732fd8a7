package main

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// fingerprint adds up SplitMix64's finaliser of the values' bits. v − v is 0 unless v is not
// finite, so the bits of those differences tell whether any was not.
func fingerprint() {
	const step = 8
	begin("Fingerprint", "func(x []float64) (hash, notFinite uint64)", needsMultiple(step))
	x := pointer("x")
	zero, sum := zeroVector(), zeroVector()
	notFinite := zeroVector()
	increment := words("golden", 0x9e3779b97f4a7c15)
	first, second := newMultiplier("firstMix", 0xbf58476d1ce4e5b9), newMultiplier("secondMix", 0x94d049bb133111eb)
	loop("next", length("x"), step, func(i reg.Register) {
		g.PREFETCHT0(at(x, i).Offset(prefetchBytes))
		for h := range step / 4 {
			v, difference := g.YMM(), g.YMM()
			g.VADDPD(at(x, i).Offset(32*h), zero, v) // −0 + 0 is +0
			g.VSUBPD(v, v, difference)
			g.VPOR(difference, notFinite, notFinite)
			g.VPADDQ(increment, v, v)
			xorShift(v, 30)
			first.multiply(v)
			xorShift(v, 27)
			second.multiply(v)
			xorShift(v, 31)
			g.VPADDQ(v, sum, sum)
		}
	})
	hash, flags := foldWords(sum, g.VPADDQ), foldWords(notFinite, g.VORPD)
	g.Store(hash, g.Return("hash"))
	g.Store(flags, g.Return("notFinite"))
	end()
}

// words returns a vector of equal words.
func words(name string, word uint64) reg.VecVirtual { return broadcast(table(name, word)) }

func xorShift(v reg.VecVirtual, shift uint8) {
	shifted := g.YMM()
	g.VPSRLQ(op.U8(shift), v, shifted)
	g.VPXOR(shifted, v, v)
}

// multiplier is a 64-bit factor in halves, since AVX2 multiplies only 32 bits by 32.
type multiplier struct{ low, high reg.VecVirtual }

func newMultiplier(name string, factor uint64) multiplier {
	return multiplier{words(name+"Low", factor), words(name+"High", factor>>32)}
}

// multiply keeps the low 64 bits of each product.
func (m multiplier) multiply(v reg.VecVirtual) {
	const swapHalves = 0b10_11_00_01
	cross, other := g.YMM(), g.YMM()
	g.VPSHUFD(op.U8(swapHalves), v, cross)
	g.VPMULUDQ(m.low, cross, cross)
	g.VPMULUDQ(m.high, v, other)
	g.VPMULUDQ(m.low, v, v)
	g.VPADDQ(other, cross, cross)
	g.VPSLLQ(op.U8(32), cross, cross)
	g.VPADDQ(cross, v, v)
}

// foldWords joins the four words of a vector.
func foldWords(v reg.VecVirtual, join func(...op.Op)) reg.Register {
	other, word := g.XMM(), g.GP64()
	g.VEXTRACTI128(op.U8(1), v, other)
	join(other, v.AsX(), v.AsX())
	g.VPUNPCKHQDQ(v.AsX(), v.AsX(), other)
	join(other, v.AsX(), v.AsX())
	g.VMOVQ(v.AsX(), word)
	return word
}
