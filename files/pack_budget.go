package files

import (
	"context"
	"errors"
	"math"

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

// spendBudget packs every tensor by every recipe, and gives each the recipe that
// makes the total error least within the budget: a multiple-choice knapsack problem.
func (job *packJob) spendBudget(ctx context.Context) error {
	recipes, candidates := job.budgetRecipes(), job.toPack()
	measuring := startStage(job.Progress, "measuring", countWeights(candidates)*int64(len(recipes)))
	measure := func(ctx context.Context, t *packTensor, threads int) (options []knapsack.Option, err error) {
		n := float64(t.array.Len())
		err = job.tryRecipes(ctx, t, threads, recipes, func(result *packed.Tensor, relativeError float64) error {
			size := int64(math.Round(n * result.BitsPerWeight()))
			options = append(options, knapsack.Option{Size: size, Cost: n * relativeError})
			measuring.add(t.array.Len())
			return nil
		})
		return options, err
	}
	var items [][]knapsack.Option
	var leastBits int64
	collect := func(t *packTensor, options []knapsack.Option) error {
		if t.reason == "" {
			least := options[0].Size
			for _, o := range options {
				least = min(least, o.Size)
			}
			items, leastBits = append(items, options), leastBits+least
		}
		return nil
	}
	if err := eachInOrder(ctx, candidates, threadCount(job.Threads), measure, collect); err != nil {
		return err
	}

	candidates = job.toPack()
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
