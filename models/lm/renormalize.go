package lm

import (
	"context"
	"maps"
	"math"
	"slices"
)

// longest returns the number of words in a state's longest context.
func (s State) longest() (n int) {
	for n = len(s.rows); n > 0 && s.rows[n-1] == 0; {
		n--
	}
	return n
}

// shorter returns the state that s backs off to. It must remember something.
func (s State) shorter() State {
	s.rows[s.longest()-1] = 0
	return s
}

// contextSums adds up the probabilities of the words listed after one context.
type contextSums struct {
	shorter State
	// listed is their sum here, and replaced their sum in the shorter state.
	listed, replaced float64
}

// totals finds the sum of all words' probabilities after each of some states, without scoring every word:
//
//	total(context) = listed + backoff · (total(shorter context) − replaced)
type totals struct {
	model *Model
	// unigrams is the total of the state that remembers nothing.
	unigrams float64
	// sums[n−1] holds the contexts of n words, by row.
	sums [MaxOrder - 1]map[uint32]*contextSums
}

// sumLogTotals adds up the log10 of each state's total, as often as the state was used.
func (m *Model) sumLogTotals(ctx context.Context, uses map[State]int64) (sum float64, err error) {
	states := slices.SortedFunc(maps.Keys(uses), func(a, b State) int { return slices.Compare(a.rows[:], b.rows[:]) })
	t, err := m.newTotals(ctx, states)
	if err != nil {
		return 0, err
	}
	for _, state := range states {
		sum += float64(uses[state]) * math.Log10(t.of(state))
	}
	return sum, nil
}

func (m *Model) newTotals(ctx context.Context, states []State) (*totals, error) {
	t := &totals{model: m}
	for word := range m.words.Len() {
		if Word(word) != m.start {
			t.unigrams += power10(m.orders[0].Value(word, probabilityColumn))
		}
	}
	for n := range t.sums {
		t.sums[n] = map[uint32]*contextSums{}
	}
	for _, state := range states {
		for n := state.longest(); n > 0 && t.sums[n-1][state.rows[n-1]-1] == nil; n = state.longest() {
			t.sums[n-1][state.rows[n-1]-1] = &contextSums{shorter: state.shorter()}
			state = state.shorter()
		}
	}
	for n := 1; n < len(m.orders); n++ {
		if err := t.addFollowers(ctx, n); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// addFollowers goes through the n-grams whose contexts have n words.
func (t *totals) addFollowers(ctx context.Context, n int) error {
	order := t.model.orders[n]
	isWanted := make([]uint64, order.contexts/64+1) // far quicker to ask than the map
	for context := range t.sums[n-1] {
		isWanted[context/64] |= 1 << (context % 64)
	}
	for row, key := range order.Keys() {
		if row%checkEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		context, word, ok := order.split(key)
		if !ok {
			return errBadKey
		}
		if isWanted[context/64]>>(context%64)&1 == 0 || word == t.model.start {
			continue
		}
		sums := t.sums[n-1][context]
		replaced, _ := t.model.Score(sums.shorter, word)
		sums.replaced += power10(replaced)
		sums.listed += power10(order.Value(row, probabilityColumn))
	}
	return nil
}

func (t *totals) of(state State) float64 {
	n := state.longest()
	if n == 0 {
		return t.unigrams
	}
	row := state.rows[n-1] - 1
	sums := t.sums[n-1][row]
	backoff := power10(t.model.orders[n-1].Value(int(row), backoffColumn))
	return sums.listed + backoff*max(t.of(sums.shorter)-sums.replaced, 0)
}
