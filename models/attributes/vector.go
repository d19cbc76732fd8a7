package attributes

import (
	"cmp"
	"math"
	"slices"
)

// vector ascends by key. Once weighed, its length is 1, or it is empty.
type vector []term

type term struct {
	key    uint64
	weight float32
}

// maxTerms bounds the vector of a bag of terms.
const maxTerms = 100

func heaviestTerms(bag map[uint64]float64) vector {
	v := make(vector, 0, len(bag))
	for key, count := range bag {
		v = append(v, term{key, float32(math.Sqrt(count))})
	}
	slices.SortFunc(v, func(a, b term) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.key, b.key))
	})
	v = slices.Clone(v[:min(len(v), maxTerms)])
	slices.SortFunc(v, func(a, b term) int { return cmp.Compare(a.key, b.key) })
	return v
}

func evenly(uint64) float64 { return 1 }

// weigh multiplies each term by a factor, and scales the vector to length 1.
func (v vector) weigh(factor func(key uint64) float64) {
	square := 0.0
	for i, t := range v {
		v[i].weight *= float32(factor(t.key))
		square += float64(v[i].weight) * float64(v[i].weight)
	}
	for i := range v {
		v[i].weight /= float32(math.Sqrt(square))
	}
}

// overlap is what two vectors have in common.
type overlap struct {
	cosine float64
	// containment is the greater share of one vector's square that lies in the other's terms.
	containment float64
	jaccard     float64
}

func overlapOf(a, b vector) (o overlap) {
	var inA, inB, shared float64
	for i, j := 0, 0; i < len(a) && j < len(b); {
		keyA, keyB := a[i].key, b[j].key
		if keyA == keyB {
			x, y := float64(a[i].weight), float64(b[j].weight)
			o.cosine += x * y
			inA += x * x
			inB += y * y
			shared++
		}
		// Which key is less cannot be predicted, so this does not branch.
		i += oneIf(keyA <= keyB)
		j += oneIf(keyB <= keyA)
	}
	o.containment = max(inA, inB)
	o.jaccard = shared / max(float64(len(a)+len(b))-shared, 1)
	return o
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
