package corpus

import "strings"

// Entity is a run of tokens with a type, such as "PER".
type Entity struct {
	Type string
	// Start is the index of the first token, and End is one past the last.
	Start, End int
}

// splitTag splits "B-PER" into 'B' and "PER". BILOU's L and U become E and S.
// Any tag that is not of an entity scheme counts as O.
func splitTag(tag string) (role byte, kind string, ok bool) {
	if tag == "O" || tag == "o" {
		return 'O', "", true
	}
	if len(tag) == 1 || len(tag) > 2 && (tag[1] == '-' || tag[1] == '_') {
		if at := strings.IndexByte("BIESLUbieslu", tag[0]); at >= 0 {
			return "BIESES"[at%6], tag[min(2, len(tag)):], true
		}
	}
	return 'O', "", false
}

// IsEntityTag reports whether a tag belongs to IOB1, IOB2, BIOES or BILOU, as
// "O" and "B-PER" do and "NOUN" does not.
func IsEntityTag(tag string) bool {
	_, _, ok := splitTag(tag)
	return ok
}

// Entities returns the entities that a sentence's tags mark, in any of those
// schemes. As in conlleval, an I- tag that continues nothing starts an entity.
func Entities(tags []string) []Entity {
	var found []Entity
	open := false
	for i, tag := range tags {
		role, kind, _ := splitTag(tag)
		switch {
		case role == 'O':
		case open && (role == 'I' || role == 'E') && kind == found[len(found)-1].Type:
			found[len(found)-1].End++
		default:
			found = append(found, Entity{Type: kind, Start: i, End: i + 1})
		}
		open = role == 'B' || role == 'I'
	}
	return found
}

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
	s.Tokens, s.CorrectTokens = s.Tokens+len(gold), s.CorrectTokens+correct
	if s.Sentences++; correct == len(gold) {
		s.CorrectSentences++
	}
	want := Entities(gold)
	for _, e := range want {
		s.count(e.Type, EntityCounts{Gold: 1})
	}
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
	s.Entities, s.Types[kind] = plus(s.Entities), plus(s.Types[kind])
}
