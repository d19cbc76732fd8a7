package parser

// family lists the children of each word of a tree, from left to right.
type family struct {
	// first[w] is the first child of w, and next[w] the sibling after it. Both are 0 if there is none.
	first, next []int
}

func (f *family) set(heads []int) {
	f.first, f.next = zeroed(f.first, len(heads)), zeroed(f.next, len(heads))
	for word := len(heads) - 1; word > 0; word-- {
		f.next[word], f.first[heads[word]] = f.first[heads[word]], word
	}
}

// appendRelation appends the features that choose a word's relation, once the
// tree is known. Each has a weight for every relation that it was seen with.
func (s *sentence) appendRelation(keys []uint64, heads []int, f *family, word int) []uint64 {
	const relatives = 8 // the most children and siblings that are looked at
	head := heads[word]
	h, m := s.at(head), s.at(word)
	side, span := bases(head, word)
	pair := join(h.coarse, m.coarse)
	keys = append(keys,
		join(side+500, m.coarse), join(span+501, pair), key2(side+502, h.fine, m.fine), key2(side+503, m.lemma, m.coarse),
		key2(side+504, h.coarse, m.word), key2(side+505, h.lemma, m.coarse), key2(side+506, h.lemma, m.lemma),
		key2(side+507, pair, m.morph), key2(side+508, pair, h.morph), key2(side+509, pair, s.at(word-1).rich),
		key2(side+510, pair, s.at(word+1).rich), key2(side+511, pair, s.at(max(heads[head], 0)).coarse),
		key2(side+512, pair, s.at(head-1).rich), key3(side+513, pair, agreement(h, m), s.between(head, word, punct, 1)),
	)
	var marker uint64
	for child, left := f.first[word], relatives; child != 0 && left > 0; child, left = f.next[child], left-1 {
		c, where := s.at(child), uint64(direction(word, child))
		keys = append(keys, key3(side+520, pair, c.rich, where), key3(side+521, m.fine, c.coarse, where))
		if marker == 0 && c.class.in(1<<adp|1<<sconj|1<<cconj|1<<part) {
			marker = c.rich
		}
	}
	keys = append(keys, key2(side+522, pair, marker), key3(side+523, h.lemma, m.coarse, marker), key3(side+524, h.coarse, m.lemma, marker))
	for sibling, left := f.first[head], relatives; sibling != 0 && left > 0; sibling, left = f.next[sibling], left-1 {
		if sibling != word {
			where := uint64(2*direction(head, sibling) + direction(word, sibling))
			keys = append(keys, key3(side+530, pair, s.at(sibling).rich, where))
		}
	}
	return keys
}

// zeroed returns n zeros, in the memory of old if that is large enough.
func zeroed[T any](old []T, n int) []T {
	old = resized(old, n)
	clear(old)
	return old
}

// resized returns n elements of any value.
func resized[T any](old []T, n int) []T {
	if cap(old) < n {
		return make([]T, n, n+n/4)
	}
	return old[:n]
}
