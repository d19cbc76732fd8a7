package section

import (
	"fmt"
	"math"
	"math/bits"
	"sort"
)

// Strings is a list of strings of any bytes: a vocabulary, or even another model file.
type Strings struct {
	stored
	n, endBits int
	ends       fields // of each string, in text
	text       []byte
}

// NewStrings stores strings in the order given.
func NewStrings(list []string) (*Strings, error) {
	var size uint64
	for _, s := range list {
		size += uint64(len(s))
	}
	if size > math.MaxInt32 || len(list) > maxRows {
		return nil, fmt.Errorf("cannot store %d strings of %d bytes", len(list), size)
	}
	width := uint64(endBits(int(size)))
	ends := make(fields, fieldsSize(uint64(len(list))*width))
	text := make([]byte, 0, size)
	for i, s := range list {
		text = append(text, s...)
		ends.put(uint64(i)*width, uint64(len(text)))
	}
	data := appendWords(nil, uint64(len(list)), size)
	data = append(data, ends...)
	return parseStrings(append(data, text...))
}

// endBits is at least 1, so that a file's size bounds its number of strings.
func endBits(size int) int { return max(bits.Len(uint(size)), 1) }

func parseStrings(data []byte) (*Strings, error) {
	c := &cursor{rest: data}
	s := &Strings{stored: data, n: c.upTo(maxRows)}
	size := c.upTo(math.MaxInt32)
	s.endBits = endBits(size)
	s.ends = c.take(fieldsSize(uint64(s.n) * uint64(s.endBits)))
	s.text = c.take(uint64(size))
	if err := c.end(); err != nil {
		return nil, err
	}
	for i := range s.n {
		c.check(s.start(i) <= s.start(i+1), "has strings that overlap")
	}
	c.check(s.start(s.n) == size, "has strings that do not fill its text")
	return s, c.err
}

func (s *Strings) start(i int) int {
	if i == 0 {
		return 0
	}
	return int(s.ends.get(uint64(i-1)*uint64(s.endBits), s.endBits))
}

// Type is StringsType.
func (*Strings) Type() Type { return StringsType }

// Shape is the number of strings.
func (s *Strings) Shape() []int { return []int{s.n} }

// Len is the number of strings.
func (s *Strings) Len() int { return s.n }

// At returns a string where it lies. It is read-only.
func (s *Strings) At(i int) []byte {
	end := s.start(i + 1)
	return s.text[s.start(i):end:end]
}

// Search is a binary search, for strings that were stored in ascending order.
func (s *Strings) Search(word string) (i int, found bool) {
	i = sort.Search(s.n, func(i int) bool { return string(s.At(i)) >= word })
	return i, i < s.n && string(s.At(i)) == word
}
