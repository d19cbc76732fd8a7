package corpus

import (
	"fmt"
	"slices"
)

// BracketScore counts how far predicted constituency trees agree with the right ones, as EVALB does with COLLINS.prm.
//
// A bracket is a phrase's label and the words that it covers. Words that the right tree tags as a comma, colon, full
// stop or quotation mark do not count, nor does [Top], and PRT equals ADVP. The zero value is ready to use.
type BracketScore struct {
	// Sentences leaves out those of only such punctuation. Exact counts those whose brackets all agree.
	Sentences, Exact int
	// Right and Predicted count the brackets of each side, and Matched those of both.
	Right, Predicted, Matched int
}

// unscored are the labels that COLLINS.prm deletes, but for -NONE-, which a [PhraseReader] has dropped.
var unscored = []string{Top, ",", ":", ".", "``", "''"}

type bracket struct {
	label      string
	start, end int
}

// Add scores one sentence. It fails if the trees differ in their words.
func (s *BracketScore) Add(right, predicted Phrase) error {
	sentence := right.Tagged()
	if err := sameWords(sentence.Tokens, predicted.Tagged().Tokens); err != nil {
		return err
	}
	scoredBefore := []int{0}
	for i, tag := range sentence.Tags {
		scoredBefore = append(scoredBefore, scoredBefore[i])
		if !slices.Contains(unscored, tag) {
			scoredBefore[i+1]++
		}
	}
	if scoredBefore[len(sentence.Tags)] == 0 {
		return nil
	}
	var own BracketScore
	unmatched := map[bracket]int{}
	eachBracket(right, 0, scoredBefore, func(b bracket) {
		own.Right++
		unmatched[b]++
	})
	eachBracket(predicted, 0, scoredBefore, func(b bracket) {
		own.Predicted++
		if unmatched[b] > 0 {
			unmatched[b]--
			own.Matched++
		}
	})
	s.Sentences++
	s.Right += own.Right
	s.Predicted += own.Predicted
	s.Matched += own.Matched
	if own.Matched == own.Right && own.Matched == own.Predicted {
		s.Exact++
	}
	return nil
}

func sameWords(right, predicted []string) error {
	if len(right) != len(predicted) {
		return fmt.Errorf("the right tree has %d words, and the predicted one %d", len(right), len(predicted))
	}
	for i, word := range right {
		if Bracketed(word) != Bracketed(predicted[i]) {
			return fmt.Errorf("word %d is %.40q in the right tree, and %.40q in the predicted one",
				i+1, word, predicted[i])
		}
	}
	return nil
}

// eachBracket visits the brackets of a phrase that starts at a word, and returns the word after its end.
func eachBracket(p Phrase, start int, scoredBefore []int, visit func(bracket)) (end int) {
	if p.IsLeaf() {
		return start + 1
	}
	end = start
	for _, child := range p.Children {
		end = eachBracket(child, end, scoredBefore, visit)
	}
	b := bracket{p.Label, scoredBefore[start], scoredBefore[end]}
	if b.label == "PRT" {
		b.label = "ADVP"
	}
	if b.start < b.end && !slices.Contains(unscored, b.label) {
		visit(b)
	}
	return end
}

// Precision is the share of the predicted brackets that are right.
func (s BracketScore) Precision() float64 { return float64(s.Matched) / float64(max(s.Predicted, 1)) }

// Recall is the share of the right brackets that were predicted.
func (s BracketScore) Recall() float64 { return float64(s.Matched) / float64(max(s.Right, 1)) }

// F1 is the harmonic mean of precision and recall.
func (s BracketScore) F1() float64 {
	return 2 * float64(s.Matched) / float64(max(s.Right+s.Predicted, 1))
}
