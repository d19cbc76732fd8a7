package packfile

// The limits of a packed tensor, and the size of block that serves by default.
const (
	MaxBits      = 8
	MaxBlock     = 4096
	DefaultBlock = 32
)

// IsBits reports whether codes can have so many bits.
func IsBits(bits int) bool { return bits >= 1 && bits <= MaxBits }

// IsBlock reports whether so many weights can share a scale. Their codes then fill whole bytes.
func IsBlock(size int) bool { return size >= 8 && size <= MaxBlock && size%8 == 0 }
