package lm

import (
	"cmp"
	"context"
	"slices"
	"strconv"
)

// Choice is one way to fill a gap.
type Choice struct {
	Text string `json:"text"`
	// Score is Log10 + [Model.Mix] · Similarity. The highest wins.
	Score float64 `json:"score"`
	// Log10 is the probability of the whole sentence.
	Log10 float64 `json:"log10_probability"`
	// Similarity is a weighted mean of LSA's cosines with the sentence's other words, or 0 without word vectors.
	Similarity float64 `json:"similarity"`
}

// Complete scores a question's options, in their order. It also returns the index of the best, which is the first on a
// tie, and −1 if there are none.
func (m *Model) Complete(q Question) (choices []Choice, best int) {
	m = m.orZero()
	for i, similarity := range m.similarities(q) {
		log10, _ := m.ScoreSentence(m.Split(q.Before + q.Options[i] + q.After))
		choices = append(choices, Choice{q.Options[i], log10 + m.mix*similarity, log10, similarity})
	}
	return choices, bestChoice(choices, m.mix)
}

func bestChoice(choices []Choice, mix float64) (best int) {
	best = -1
	for i, c := range choices {
		if best < 0 || c.Log10+mix*c.Similarity > choices[best].Log10+mix*choices[best].Similarity {
			best = i
		}
	}
	return best
}

// Likeliest returns up to count words that best fill the gap between two texts, the best first. It tries the whole
// vocabulary but for <s>, </s> and <unk>. Only the n-grams judge, as LSA would favour rare words that do not fit.
func (m *Model) Likeliest(before, after string, count int) []Choice {
	if m.Order() == 0 || count < 1 {
		return nil
	}
	var rest []Word
	for _, text := range m.Split(after) {
		rest = append(rest, m.inSentence(text))
	}
	rest = append(rest, m.end)
	near := rest[:min(len(rest), len(m.orders)-1)] // the gap cannot affect the others

	opening, state := 0.0, m.Start()
	for _, text := range m.Split(before) {
		var log10 float64
		log10, state = m.Score(state, m.inSentence(text))
		opening += log10
	}
	candidates := make([]candidate, 0, m.words.Len())
	for word := range Word(m.words.Len()) {
		if word != m.start && word != m.end && word != m.unknown {
			candidates = append(candidates, candidate{word, m.scoreRun(state, word, near)})
		}
	}
	var choices []Choice
	for _, c := range bestCandidates(candidates, count) {
		log10 := opening + m.scoreRun(state, c.word, rest)
		choices = append(choices, Choice{Text: m.Text(c.word), Score: log10, Log10: log10})
	}
	return choices
}

type candidate struct {
	word  Word
	log10 float64
}

// bestCandidates sorts only those that reach the worst of the first few, which for a small count are few.
func bestCandidates(candidates []candidate, count int) []candidate {
	const sample = 1 << 12
	byScore := func(a, b candidate) int { return cmp.Or(cmp.Compare(b.log10, a.log10), cmp.Compare(a.word, b.word)) }
	if count < sample && sample < len(candidates) {
		slices.SortFunc(candidates[:sample], byScore)
		bar := candidates[count-1].log10
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.log10 < bar })
	}
	slices.SortFunc(candidates, byScore)
	return candidates[:min(count, len(candidates))]
}

// scoreRun returns the log10 probability of a word and those after it.
func (m *Model) scoreRun(state State, first Word, rest []Word) float64 {
	sum, state := m.Score(state, first)
	for _, word := range rest {
		var log10 float64
		log10, state = m.Score(state, word)
		sum += log10
	}
	return sum
}

const (
	// defaultMix was chosen on the dev half of the MSR Sentence Completion Challenge.
	defaultMix = 160
	maxMix     = 10_000
)

// mixes are those that dev questions choose among. Of equally good ones the first wins, so the default leads.
var mixes = []float64{defaultMix, 120, 240, 80, 320, 60, 640, 40, 30, 1280, 20, 15, 10, maxMix, 5, 2, 1, 0}

// storeMix chooses the mix that answers the most dev questions, with the vectors as they are stored.
func (b *builder) storeMix(ctx context.Context) error {
	b.file.Attributes[mixAttribute] = strconv.Itoa(defaultMix)
	m, err := open(b.file)
	if err != nil {
		return err
	}
	correct := make([]int, len(mixes))
	for _, q := range b.settings.Dev {
		if err := ctx.Err(); err != nil {
			return err
		}
		choices, _ := m.Complete(q)
		for i, mix := range mixes {
			if q.Options[bestChoice(choices, mix)] == q.Answer {
				correct[i]++
			}
		}
	}
	best := mixes[slices.Index(correct, slices.Max(correct))]
	b.file.Attributes[mixAttribute] = strconv.FormatFloat(best, 'g', -1, 64)
	return nil
}
