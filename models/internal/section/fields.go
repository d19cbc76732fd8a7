package section

// maxFieldBits is the widest field that one load of 8 bytes covers, at any bit of its first byte.
const maxFieldBits = 56

// fields is a string of bits, lowest first, that holds unsigned numbers. It ends in a spare word,
// so that a load never runs past it.
type fields []byte

func fieldsSize(bits uint64) uint64 { return (bits+63)/64*wordSize + wordSize }

func (f fields) get(at uint64, width int) uint64 {
	return le.Uint64(f[at/8:]) >> (at % 8) & (1<<(uint(width)%64) - 1)
}

// put sets bits that were zero.
func (f fields) put(at uint64, value uint64) {
	le.PutUint64(f[at/8:], le.Uint64(f[at/8:])|value<<(at%8))
}
