package lm

// Word is a word's number in one model, from 0 to below the size of its vocabulary.
type Word uint32

// State is what a model remembers of the words so far. Equal states give equal scores, so a decoder can merge
// them. The zero State remembers nothing, as in the middle of a text; a sentence begins from [Model.Start].
type State struct {
	// rows[n−1] is 1 more than the row of the last n words, or 0 if the model lacks that n-gram.
	rows [MaxOrder - 1]uint32
}

// Word returns the number of a word, spelt exactly as in training. For any other text it returns that of <unk>,
// and false. It allocates nothing.
func (m *Model) Word(text string) (word Word, known bool) {
	m = m.orZero()
	word, found := m.find(text)
	if !found {
		return m.unknown, false
	}
	return word, word != m.unknown
}

func (m *Model) find(text string) (word Word, found bool) {
	if m.words == nil {
		return 0, false
	}
	for slot := homeSlot(text, m.words.Len()); ; slot++ {
		row, found := m.orders[0].Search(slot)
		if !found || string(m.words.At(row)) == text {
			return Word(row), found
		}
	}
}

// Text returns a word's spelling.
func (m *Model) Text(word Word) string {
	if m.Order() == 0 || uint64(word) >= uint64(m.words.Len()) {
		return unknownText
	}
	return string(m.words.At(int(word)))
}

// Start returns the state at the start of a sentence, after <s>.
func (m *Model) Start() State {
	_, state := m.Score(State{}, m.orZero().start)
	return state
}

// End returns </s>, the word that ends every sentence.
func (m *Model) End() Word { return m.orZero().end }

// Score returns the log10 probability of a word after a state, and the state after the word. A number outside the
// vocabulary counts as <unk>. It allocates nothing.
func (m *Model) Score(state State, word Word) (log10 float64, next State) {
	if m.Order() == 0 {
		return neverLog, next
	}
	if uint64(word) >= m.orders[0].words {
		word = m.unknown
	}
	// Every order's key is known from the state, so their look-ups wait for memory together.
	var keys [MaxOrder]uint64
	for n := len(m.orders) - 1; n > 0; n-- {
		if order := &m.orders[n]; order.hasContext(state.rows[n-1]) {
			keys[n] = order.key(state.rows[n-1]-1, word)
			order.Prefetch(keys[n])
		}
	}
	// The longest n-gram that is listed has so many words of context.
	longest, row := 0, int(word)
	for n := 1; n < len(m.orders); n++ {
		if longest == n-1 {
			next.rows[n-1] = uint32(row) + 1
		} else if m.hasSuffixes {
			break
		}
		if !m.orders[n].hasContext(state.rows[n-1]) {
			continue
		}
		if at, found := m.orders[n].Search(keys[n]); found {
			longest, row = n, at
		}
	}
	log10 = m.orders[longest].Value(row, probabilityColumn)
	for n := longest + 1; n < len(m.orders); n++ {
		if m.orders[n].hasContext(state.rows[n-1]) {
			log10 += m.orders[n-1].Value(int(state.rows[n-1]-1), backoffColumn)
		}
	}
	return log10, next
}

// hasContext takes an entry of a State. It is false for 0, and for a row that only another model has.
func (o *storedOrder) hasContext(entry uint32) bool { return uint64(entry-1) < o.contexts }

// ScoreSentence returns the log10 probability of a sentence's words and of its end, and how many words are unknown.
// [Model.Split] gives the words of raw text.
func (m *Model) ScoreSentence(words []string) (log10 float64, unknown int) {
	m = m.orZero()
	state := m.Start()
	for _, text := range words {
		word := m.inSentence(text)
		if word == m.unknown {
			unknown++
		}
		var score float64
		score, state = m.Score(state, word)
		log10 += score
	}
	score, _ := m.Score(state, m.end)
	return log10 + score, unknown
}

// inSentence is Word, but takes <s> for unknown, as a model gives it no probability.
func (m *Model) inSentence(text string) Word {
	word, _ := m.Word(text)
	if word == m.start {
		return m.unknown
	}
	return word
}
