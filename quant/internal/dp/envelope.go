package dp

// triangle sums a stretch of pairs (a, b) of numbers that are not negative. Joining two
// stretches only adds and multiplies, so nothing cancels.
type triangle struct {
	a, b float64 // Σ a and Σ b
	sum  float64 // Σ a[s]·b[t] over s ≤ t
}

func pair(a, b float64) triangle { return triangle{a, b, float64(a * b)} }

// then returns the stretch s followed by t.
func (s triangle) then(t triangle) triangle {
	return triangle{s.a + t.a, s.b + t.b, s.sum + t.sum + float64(s.a*t.b)}
}

// partial is a solution up to some point. Its penalties are counted apart from its cost,
// as adding them would round away the cost's last digits.
type partial struct {
	cost  float64
	runs  int32
	start int32 // of its last run
}

func (p partial) total(penalty float64) float64 { return p.cost + float64(penalty*float64(p.runs)) }

// candidate is a partial solution that may be the best to extend.
type candidate struct {
	partial
	step  triangle // from the candidate before
	ahead triangle // to the anchor
	// overtakes is the Σ b beyond this candidate from which it beats the one before.
	overtakes float64
}

// envelope finds, at each position of a sequence of pairs, the earlier candidate whose cost,
// penalties and triangle sum up to there are least. It is the convex hull trick: a queue of
// the lower envelope, in amortised O(1) time a position.
//
// The usual form takes differences of prefix sums, which one heavy weight ruins. Here a
// stretch is joined from two parts that meet at an anchor, as in a two-stack sliding window.
type envelope struct {
	queue
	penalty float64
	// Candidates before this one have their field ahead set.
	anchored                int
	sinceAnchor, sinceFirst triangle
}

func (e *envelope) reset(penalty float64) {
	e.queue.reset()
	e.penalty, e.anchored = penalty, 0
}

// advance moves on by one pair, adds a candidate there, and returns the best one, extended.
func (e *envelope) advance(step triangle, p partial) partial {
	e.sinceAnchor = e.sinceAnchor.then(step)
	e.sinceFirst = e.sinceFirst.then(step)
	e.add(step, p)
	for e.tail-e.head > 1 {
		if e.anchored <= e.head+1 {
			e.moveAnchor()
		}
		second := e.at(e.head + 1)
		if second.ahead.b+e.sinceAnchor.b < second.overtakes {
			break
		}
		e.sinceFirst = second.ahead.then(e.sinceAnchor)
		e.popFront()
	}
	best := e.at(e.head).partial
	best.cost += e.sinceFirst.sum
	return best
}

// add appends p. It first drops each candidate that p overtakes before that one is ever the best.
func (e *envelope) add(step triangle, p partial) {
	overtakes := 0.0
	for e.tail > e.head {
		last := e.at(e.tail - 1)
		// p is behind by this much now, and gains step.a for each further unit of b.
		behind := (p.cost - last.cost) + float64(e.penalty*float64(p.runs-last.runs)) - step.sum
		if behind > 0 {
			overtakes = behind / step.a
			if e.tail-e.head == 1 || step.b+overtakes > last.overtakes {
				break
			}
		}
		step = last.step.then(step)
		e.tail--
	}
	if e.tail == e.head {
		step, e.sinceFirst = triangle{}, triangle{}
	}
	e.anchored = min(e.anchored, e.tail)
	last := e.pushBack()
	last.partial = p
	last.step = step
	last.overtakes = overtakes
}

// moveAnchor puts the anchor at the last candidate, and sums each earlier one's way to it.
// No candidate is summed twice, so this is amortised O(1).
func (e *envelope) moveAnchor() {
	var ahead triangle
	for i := e.tail - 1; i > e.head; i-- {
		c := e.at(i)
		c.ahead = ahead
		ahead = c.step.then(ahead)
	}
	e.anchored, e.sinceAnchor = e.tail, triangle{}
}
