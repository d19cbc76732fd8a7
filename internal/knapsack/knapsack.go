// Package knapsack solves the multiple-choice knapsack problem exactly: take
// one option of each item so that the sizes fit and the total cost is least.
//
// It is dynamic programming over sizes, with reduced-cost fixing. By Lagrangian relaxation at
// a price for size, every choice costs a lower bound, plus the reduced costs of its options, plus
// the price of the room left over. So a partial choice may be dropped if its reduced cost exceeds
// the gap between that bound and a known solution. At worst the time is O(options · capacity).
package knapsack

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
)

// ErrNoFit is returned if even the smallest options exceed the capacity.
var ErrNoFit = errors.New("the smallest options exceed the capacity")

// Option is one way to take an item. Neither field is negative.
type Option struct {
	Size int64
	Cost float64
}

// Solve returns the index of each item's option. Every item needs one.
func Solve(ctx context.Context, items [][]Option, capacity int64) ([]int, error) {
	best, price := atLeastPrice(items, capacity)
	if total(items, best).Size > capacity {
		return nil, ErrNoFit
	}
	bound := total(items, best).Cost - price*float64(capacity-total(items, best).Size)
	priced := slices.Clone(best)
	rounding := 1e-12 * total(items, best).Cost

	// A narrow search is quick, and what it finds narrows the gap for the last. There are at most seven.
	const firstShare, growth = 1.0 / 4096, 4
	for limit := (total(items, best).Cost - bound) * firstShare; ; limit *= growth {
		gap := total(items, best).Cost - bound
		found, err := search(ctx, items, capacity, price, priced, min(limit, gap)+rounding)
		if err != nil {
			return nil, err
		}
		if total(items, found).Cost < total(items, best).Cost {
			best = found
		}
		if limit+rounding >= total(items, best).Cost-bound {
			return best, nil
		}
	}
}

func total(items [][]Option, choice []int) Option {
	var sum Option
	for i, options := range items {
		sum.Size += options[choice[i]].Size
		sum.Cost += options[choice[i]].Cost
	}
	return sum
}

// atLeastPrice finds the lowest price at which the options that are cheapest,
// with their sizes paid for, fit. If none does, it returns the smallest options.
func atLeastPrice(items [][]Option, capacity int64) (choice []int, price float64) {
	choice = make([]int, len(items))
	fits := func(price float64) bool {
		for i, options := range items {
			choice[i] = 0
			for j, o := range options {
				held := options[choice[i]]
				byPricedCost := cmp.Compare(o.Cost-held.Cost, price*float64(held.Size-o.Size))
				if cmp.Or(byPricedCost, cmp.Compare(o.Size, held.Size)) < 0 {
					choice[i] = j
				}
			}
		}
		return total(items, choice).Size <= capacity
	}
	var lo, hi uint64 = 0, math.Float64bits(1e200) // floats are in the order of their bits
	for lo < hi {
		if mid := lo + (hi-lo)/2; fits(math.Float64frombits(mid)) {
			hi = mid
		} else {
			lo = mid + 1
		}
	}
	fits(math.Float64frombits(hi))
	return choice, math.Float64frombits(hi)
}

// change is a list of departures from the priced choice.
type change struct {
	item, option int
	earlier      *change
}

// state is the priced choice with some changes, and what they add.
type state struct {
	Option
	changes *change
}

// search returns the best choice whose reduced cost against priced is within limit.
func search(
	ctx context.Context, items [][]Option, capacity int64, price float64, priced []int, limit float64,
) ([]int, error) {
	reducedCost := func(added Option) float64 { return added.Cost + price*float64(added.Size) }
	states := []state{{}}
	for i, options := range items {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		held, before := options[priced[i]], states
		for j, o := range options {
			added := Option{o.Size - held.Size, o.Cost - held.Cost}
			if j == priced[i] || reducedCost(added) > limit {
				continue
			}
			for _, s := range before {
				if sum := (Option{s.Size + added.Size, s.Cost + added.Cost}); reducedCost(sum) <= limit {
					states = append(states, state{sum, &change{i, j, s.changes}})
				}
			}
		}
		if len(states) > len(before) {
			states = undominated(states)
		}
	}

	var last state
	room := capacity - total(items, priced).Size
	for _, s := range states {
		if s.Size <= room {
			last = s
		}
	}
	choice := slices.Clone(priced)
	for c := last.changes; c != nil; c = c.earlier {
		choice[c.item] = c.option
	}
	return choice, nil
}

// undominated keeps the states that cost less than all smaller ones, by size.
func undominated(states []state) []state {
	slices.SortFunc(states, func(a, b state) int {
		return cmp.Or(cmp.Compare(a.Size, b.Size), cmp.Compare(a.Cost, b.Cost))
	})
	kept := states[:1]
	for _, s := range states[1:] {
		if s.Cost < kept[len(kept)-1].Cost {
			kept = append(kept, s)
		}
	}
	return kept
}
