package files

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/condense-go/condense/internal/knapsack"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/quant/packed"
)

// mostBitsPerWeight is more than any recipe takes, even with a table for each weight.
const mostBitsPerWeight = 1 << 14

// budgetRecipes lists what a budget chooses among: every width of code and, unless the layout
// was given, other sizes of block for the widths near the budget.
func (job *packJob) budgetRecipes() (recipes []recipe) {
	for bits := 1; bits <= packfile.MaxBits; bits++ {
		if job.Block != 0 || !job.hasScales() {
			recipes = append(recipes, recipe{bits, job.Block})
			continue
		}
		recipes = append(recipes, recipe{bits, packfile.DefaultBlock})
		if math.Abs(float64(bits)+0.25-job.Budget) < 2 || bits == 1 {
			recipes = append(recipes, recipe{bits, 2 * packfile.DefaultBlock}, recipe{bits, 4 * packfile.DefaultBlock})
		}
		if bits == int(min(job.Budget-1, packfile.MaxBits)) {
			recipes = append(recipes, recipe{bits, packfile.DefaultBlock / 2})
		}
	}
	return recipes
}

// measured is a band's estimate under each recipe.
type measured struct {
	*band
	estimates  []packed.Estimate
	calibrated bool
	// weights counts its own, and importance is their mean.
	weights, importance float64
}

func (job *packJob) measure(ctx context.Context, recipes []recipe) (all []measured, err error) {
	candidates := job.toPack()
	measuring := startStage(job.Progress, "measuring", countWeights(candidates)*int64(len(recipes)))
	one := func(ctx context.Context, t *packTensor, threads int) (bands []measured, err error) {
		loaded, err := job.load(ctx, t, threads)
		if err != nil {
			return nil, err
		}
		t.cutIntoBands(loaded.sensitivity)
		for _, b := range t.bands {
			weights := t.array.Len() / t.array.Shape[0] * int64(b.end-b.first)
			m := measured{band: b, calibrated: t.calibrated}
			m.weights, m.importance = float64(weights), loaded.meanImportance
			for _, r := range recipes {
				estimate, err := loaded.try(b, r.bits, job.layout(r))
				if err != nil {
					return nil, t.explain(err)
				}
				if len(t.bands) > 1 {
					estimate.Bytes += bandOverhead
				}
				m.estimates = append(m.estimates, estimate)
				measuring.add(weights)
			}
			bands = append(bands, m)
		}
		return bands, nil
	}
	err = eachInOrder(ctx, candidates, threadCount(job.Threads), one, func(_ *packTensor, bands []measured) error {
		all = append(all, bands...)
		return nil
	})
	return all, err
}

// costsOf makes errors comparable. A calibrated tensor costs its loss. Any other costs its robust error for each
// weight, at the rate at which that is a loss in the calibrated ones under the usual recipe.
// An informed budget may rob a tensor, and so must know what a large error costs.
func costsOf(all []measured, usual int, isInformed bool) (items [][]knapsack.Option) {
	var loss, relativeError float64
	for _, m := range all {
		if m.calibrated {
			loss += m.estimates[usual].Loss
			relativeError += float64(m.weights * m.estimates[usual].Error)
		}
	}
	rate := 1.0
	if loss > 0 && relativeError > 0 {
		rate = loss / relativeError
	}
	for _, m := range all {
		var options []knapsack.Option
		for _, estimate := range m.estimates {
			option := knapsack.Option{Size: 8 * estimate.Bytes, Cost: rate * m.weights * m.importance * estimate.Error}
			if m.calibrated {
				option.Cost = estimate.Loss
			}
			if isInformed {
				option.Cost *= beyondQuadratic(estimate.Error)
			}
			options = append(options, option)
		}
		items = append(items, options)
	}
	return items
}

// beyondQuadratic is how far a loss exceeds its estimate, which holds only for small errors. On GPT-2 it is 1.7 at
// 2 bits. At 1 bit, words that should be all but impossible become likely.
func beyondQuadratic(relativeError float64) float64 {
	x := float64(5 * relativeError)
	return 1 + float64(x*(1+float64(x*(1+x))))
}

// keepEqualBits finds the best recipe that all tensors can have alike, and forbids each whatever is worse for it.
// With nothing to say which tensors matter, robbing one to pay another is a guess that real models punish.
func keepEqualBits(items [][]knapsack.Option, capacity int64) {
	best, least := -1, math.Inf(1)
	for r := range items[0] {
		var total knapsack.Option
		for _, options := range items {
			total.Size, total.Cost = total.Size+options[r].Size, total.Cost+options[r].Cost
		}
		if total.Size <= capacity && total.Cost < least {
			best, least = r, total.Cost
		}
	}
	if best < 0 {
		return
	}
	for _, options := range items {
		equal := options[best]
		for r, option := range options {
			// Between two estimates that are close, the larger recipe is the safer.
			if option.Cost > equal.Cost || option.Size < equal.Size && option.Cost > equal.Cost/2 {
				options[r].Size = capacity + 1
			}
		}
	}
}

// spendBudget tries every recipe on every tensor, and gives each the recipe that
// makes the total cost least within the budget: a multiple-choice knapsack problem.
func (job *packJob) spendBudget(ctx context.Context) error {
	recipes := job.budgetRecipes()
	all, err := job.measure(ctx, recipes)
	if err != nil {
		return err
	}
	usual := slices.IndexFunc(recipes, func(r recipe) bool { return r.bits == defaultPackBits })
	isInformed := job.Importance != nil || job.Calibration != nil
	items := costsOf(all, usual, isInformed)
	var leastBits int64
	for _, options := range items {
		leastBits += slices.MinFunc(options, func(a, b knapsack.Option) int { return cmp.Compare(a.Size, b.Size) }).Size
	}
	weights := float64(countWeights(job.toPack()))
	capacity := int64(min(job.Budget, mostBitsPerWeight) * weights)
	if !isInformed && len(items) > 0 {
		keepEqualBits(items, capacity)
	}
	choice, err := knapsack.Solve(ctx, items, capacity)
	if errors.Is(err, knapsack.ErrNoFit) {
		return badSetting("Budget", "%v is too small: with 1-bit codes these tensors take %.3f bits a weight",
			job.Budget, math.Ceil(1000*float64(leastBits)/weights)/1000)
	}
	for i, option := range choice {
		all[i].recipe = recipes[option]
	}
	return err
}
