package corpus

import "strings"

// TreeScore counts how far predicted trees agree with the right ones.
// Punctuation counts like any other word. The zero value is ready to use.
type TreeScore struct {
	Sentences, Words int
	// Heads counts the words with the right head, and Labelled those of them
	// that also have the right relation.
	Heads, Labelled int
	// Universal is Labelled with subtypes ignored, so that nmod:poss equals nmod.
	Universal int
	// Complete counts the sentences in which every head is right.
	Complete int
}

// Add scores one sentence. A word that predicted lacks is wrong.
func (s *TreeScore) Add(right, predicted []Word) {
	if len(right) == 0 {
		return
	}
	before := s.Heads
	for i, got := range predicted[:min(len(right), len(predicted))] {
		if got.Head != right[i].Head {
			continue
		}
		s.Heads++
		if got.Deprel == right[i].Deprel {
			s.Labelled++
		}
		if withoutSubtype(got.Deprel) == withoutSubtype(right[i].Deprel) {
			s.Universal++
		}
	}
	s.Sentences++
	s.Words += len(right)
	if s.Heads-before == len(right) {
		s.Complete++
	}
}

func withoutSubtype(relation string) string {
	universal, _, _ := strings.Cut(relation, ":")
	return universal
}

// UAS is the unlabelled attachment score, from 0 to 1.
func (s TreeScore) UAS() float64 { return float64(s.Heads) / float64(max(s.Words, 1)) }

// LAS is the labelled attachment score, from 0 to 1.
func (s TreeScore) LAS() float64 { return float64(s.Labelled) / float64(max(s.Words, 1)) }
