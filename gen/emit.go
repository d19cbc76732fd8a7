package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Predicates of VCMPPD and VCMPPS. All are false for NaN.
const (
	equal   = op.U8(0x00)
	less    = op.U8(0x11)
	atLeast = op.U8(0x1d)
)

// element is a type of input value.
type element struct {
	suffix, goType string
	size           int
}

var (
	float32s = element{"32", "float32", 4}
	float64s = element{"64", "float64", 8}
)

// begin starts a kernel. Its doc continues a sentence that starts with its name.
func begin(name, signature, doc string) {
	name += nameSuffix
	g.Function(name)
	g.Attributes(attr.NOSPLIT)
	g.SignatureExpr(signature)
	g.Doc(name + " " + doc)
}

// end returns from a kernel. Without VZEROUPPER the scalar code that follows
// would pay for the dirty upper halves.
func end() {
	g.VZEROUPPER()
	g.RET()
}

// pointer loads the address of a slice parameter's first element.
func pointer(param string) reg.Register { return g.Load(g.Param(param).Base(), g.GP64()) }

// length loads the length of a slice parameter.
func length(param string) reg.Register { return g.Load(g.Param(param).Len(), g.GP64()) }

// integer loads a parameter that is an int or a pointer.
func integer(param string) reg.Register { return g.Load(g.Param(param), g.GP64()) }

func zeroed() reg.GPVirtual {
	r := g.GP64()
	g.XORL(r.As32(), r.As32())
	return r
}

func immediate(v uint32) reg.GPVirtual {
	r := g.GP64()
	g.MOVL(op.U32(v), r.As32())
	return r
}

func zeroVector() reg.VecVirtual {
	v := vector()
	g.VXORPD(v, v, v)
	return v
}

func zeroVectors(count int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, count)
	for i := range vectors {
		vectors[i] = zeroVector()
	}
	return vectors
}

// at addresses element index of an array of 8-byte values.
func at(base, index reg.Register) op.Mem { return op.Mem{Base: base, Index: index, Scale: 8} }

// address locates a scalar parameter.
func address(param string) op.Mem {
	resolved, err := g.Param(param).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

// broadcast fills a vector with the 8 bytes at src.
func broadcast(src op.Op) reg.VecVirtual {
	v := vector()
	g.VBROADCASTSD(src, v)
	return v
}

// table defines read-only data on its first use.
func table(name string, words ...uint64) op.Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = g.StaticGlobal(name)
		g.DataAttributes(attr.RODATA | attr.NOPTR)
		for i, word := range words {
			g.AddDatum(8*i, op.U64(word))
		}
	}
	return tables[name]
}

// constant defines a vector of equal values.
func constant(name string, value float64) op.Mem {
	bits := math.Float64bits(value)
	return table(sized(name), slices.Repeat([]uint64{bits}, vectorBytes/8)...)
}

func loaded(src op.Mem) reg.VecVirtual {
	v := vector()
	g.VMOVUPD(src, v)
	return v
}

// loop emits body for i = 0, step, 2·step … below n, which must be positive.
func loop(name string, n reg.Register, step int, body func(i reg.Register)) {
	i := zeroed()
	g.Label(name)
	body(i)
	g.ADDQ(op.U32(step), i)
	g.CMPQ(i, n)
	g.JLT(op.LabelRef(name))
}

// allOnes returns a new vector with every bit set. Each gather of AVX2 needs one as its mask, which it clears.
func allOnes() reg.VecVirtual {
	v := zeroVector()
	if isWide() {
		g.VPTERNLOGD(op.U8(0xff), v, v, v)
	} else {
		g.VPCMPEQD(v, v, v)
	}
	return v
}
