package attributes

import "fmt"

// PairScore counts pairs of labelled names.
type PairScore struct {
	// Synonyms are those by the labels, Found those by the method, and Right those by both.
	Synonyms, Found, Right int
}

// Precision is the share of the pairs found that are right.
func (s PairScore) Precision() float64 { return float64(s.Right) / float64(max(s.Found, 1)) }

// Recall is the share of the synonyms that were found.
func (s PairScore) Recall() float64 { return float64(s.Right) / float64(max(s.Synonyms, 1)) }

// F1 is the harmonic mean of precision and recall.
func (s PairScore) F1() float64 { return 2 * float64(s.Right) / float64(max(s.Synonyms+s.Found, 1)) }

// count adds a pair that was found.
func (t truth) count(s *PairScore, a, b int32) {
	synonyms, known := t.judge(a, b)
	if known {
		s.Found++
	}
	if synonyms {
		s.Right++
	}
}

// emptyScore has only the synonyms.
func (t truth) emptyScore() (s PairScore) {
	seen := map[string]int{}
	for _, attributes := range t {
		if len(attributes) > 0 {
			key := fmt.Sprintf("%q", attributes)
			s.Synonyms += seen[key]
			seen[key]++
		}
	}
	return s
}

func (t truth) scoreGroups(groups []int32) PairScore {
	s, members := t.emptyScore(), map[int32][]int32{}
	for i, group := range groups {
		if len(t[i]) == 0 {
			continue
		}
		for _, other := range members[group] {
			t.count(&s, other, int32(i))
		}
		members[group] = append(members[group], int32(i))
	}
	return s
}

func (t truth) scoreLinks(links []link, threshold float64) PairScore {
	s := t.emptyScore()
	for _, l := range links {
		if l.chance >= threshold {
			t.count(&s, l.a, l.b)
		}
	}
	return s
}
