package corpus

// EntityCounts counts entities. One is correct if its type and both its ends are.
type EntityCounts struct {
	Gold, Found, Correct int
}

// Precision is the share of the entities found that are correct, or 0.
func (c EntityCounts) Precision() float64 { return float64(c.Correct) / float64(max(c.Found, 1)) }

// Recall is the share of the gold entities that were found, or 0.
func (c EntityCounts) Recall() float64 { return float64(c.Correct) / float64(max(c.Gold, 1)) }

// F1 is the harmonic mean of precision and recall, from 0 to 1.
func (c EntityCounts) F1() float64 { return 2 * float64(c.Correct) / float64(max(c.Gold+c.Found, 1)) }

// TagScore compares predicted tags with gold ones. Its zero value is ready.
type TagScore struct {
	Tokens, CorrectTokens int
	// CorrectSentences counts those with every tag right.
	Sentences, CorrectSentences int
	Entities                    EntityCounts
	// Types splits Entities by type.
	Types map[string]EntityCounts
}

// Add counts one sentence. A tag that predicted lacks is wrong.
func (s *TagScore) Add(gold, predicted []string) {
	correct := 0
	for i := range min(len(gold), len(predicted)) {
		if gold[i] == predicted[i] {
			correct++
		}
	}
	s.Tokens += len(gold)
	s.CorrectTokens += correct
	s.Sentences++
	if correct == len(gold) {
		s.CorrectSentences++
	}
	want := Entities(gold)
	for _, e := range want {
		s.count(e.Type, EntityCounts{Gold: 1})
	}
	// Both lists are in order, so one pass over each finds the matches.
	for _, e := range Entities(predicted) {
		s.count(e.Type, EntityCounts{Found: 1})
		for len(want) > 0 && want[0].Start < e.Start {
			want = want[1:]
		}
		if len(want) > 0 && want[0] == e {
			s.count(e.Type, EntityCounts{Correct: 1})
		}
	}
}

func (s *TagScore) count(kind string, more EntityCounts) {
	plus := func(c EntityCounts) EntityCounts {
		return EntityCounts{c.Gold + more.Gold, c.Found + more.Found, c.Correct + more.Correct}
	}
	if s.Types == nil {
		s.Types = map[string]EntityCounts{}
	}
	s.Entities = plus(s.Entities)
	s.Types[kind] = plus(s.Types[kind])
}
