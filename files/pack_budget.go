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

// budgetRecipes lists what a budget chooses among: every width of code and,
// unless the layout was given, two sizes of block.
func (job *packJob) budgetRecipes() []recipe {
	blocks := []int{packfile.DefaultBlock, 2 * packfile.DefaultBlock}
	if job.Block != 0 || !job.hasScales() {
		blocks = []int{job.Block}
	}
	var recipes []recipe
	for bits := 1; bits <= packfile.MaxBits; bits++ {
		for _, block := range blocks {
			recipes = append(recipes, recipe{bits, block})
		}
	}
	return recipes
}

// measured is a tensor's estimate under each recipe.
type measured struct {
	estimates  []packed.Estimate
	calibrated bool
	// weight is its number of weights, times their mean importance.
	weight, weights float64
}

func (job *packJob) measure(ctx context.Context, recipes []recipe) (all []measured, err error) {
	candidates := job.toPack()
	measuring := startStage(job.Progress, "measuring", countWeights(candidates)*int64(len(recipes)))
	one := func(ctx context.Context, t *packTensor, threads int) (m measured, err error) {
		loaded, err := job.load(ctx, t, threads)
		if err != nil {
			return m, err
		}
		m.calibrated, m.weights = t.calibrated, float64(t.array.Len())
		m.weight = m.weights * loaded.meanImportance
		for _, r := range recipes {
			estimate, err := loaded.try(r.bits, append(loaded.opts, job.layout(r))...)
			if err != nil {
				return m, t.explain(err)
			}
			m.estimates = append(m.estimates, estimate)
			measuring.add(t.array.Len())
		}
		return m, nil
	}
	err = eachInOrder(ctx, candidates, threadCount(job.Threads), one, func(t *packTensor, m measured) error {
		if t.reason == "" {
			all = append(all, m)
		}
		return nil
	})
	return all, err
}

// costsOf makes the tensors' errors comparable. A calibrated one costs its loss. Any other costs its robust error
// for each weight, at the rate at which that is a loss in the calibrated ones, on average.
func costsOf(all []measured) (items [][]knapsack.Option) {
	var loss, relativeError float64
	for _, m := range all {
		if middle := m.estimates[len(m.estimates)*3/8]; m.calibrated {
			loss, relativeError = loss+middle.Loss, relativeError+float64(m.weights*middle.Error)
		}
	}
	rate := 1.0
	if loss > 0 && relativeError > 0 {
		rate = loss / relativeError
	}
	for _, m := range all {
		var options []knapsack.Option
		for _, estimate := range m.estimates {
			option := knapsack.Option{Size: 8 * estimate.Bytes, Cost: rate * m.weight * estimate.Error}
			if m.calibrated {
				option.Cost = estimate.Loss
			}
			options = append(options, option)
		}
		items = append(items, options)
	}
	return items
}

// spendBudget tries every recipe on every tensor, and gives each the recipe that
// makes the total cost least within the budget: a multiple-choice knapsack problem.
func (job *packJob) spendBudget(ctx context.Context) error {
	recipes := job.budgetRecipes()
	all, err := job.measure(ctx, recipes)
	if err != nil {
		return err
	}
	items := costsOf(all)
	var leastBits int64
	for _, options := range items {
		leastBits += slices.MinFunc(options, func(a, b knapsack.Option) int { return cmp.Compare(a.Size, b.Size) }).Size
	}
	candidates := job.toPack()
	weights := float64(countWeights(candidates))
	choice, err := knapsack.Solve(ctx, items, int64(min(job.Budget*weights, 1<<62)))
	if errors.Is(err, knapsack.ErrNoFit) {
		return badSetting("Budget", "%v is too small: with 1-bit codes these tensors take %.3f bits a weight",
			job.Budget, math.Ceil(1000*float64(leastBits)/weights)/1000)
	}
	for i, option := range choice {
		candidates[i].recipe = recipes[option]
	}
	return err
}
