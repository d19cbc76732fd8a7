package linear

import (
	"context"
	"fmt"

	"github.com/condense-go/condense/models/corpus"
)

// Fold is the score on one part of a dataset, of a model trained on the rest.
type Fold struct {
	// Correct counts the part's examples that got their own label, and Size all of them.
	Correct, Size int
}

// CrossValidate scores the settings by stratified k-fold cross-validation, on the
// parts of [corpus.Dataset.Split]. It trains one model for each of folds, in turn.
// If progress is not nil, it is called as each fold is done.
func CrossValidate(ctx context.Context, data *corpus.Dataset, folds int, settings Settings,
	progress func(Fold),
) ([]Fold, error) {
	if err := checkInput(data, settings); err != nil {
		return nil, err
	}
	switch {
	case folds < 2:
		return nil, fmt.Errorf("cross-validation needs at least 2 folds, not %d", folds)
	case folds > len(data.Examples):
		return nil, fmt.Errorf("%d examples are too few for %d folds", len(data.Examples), folds)
	}
	scores := make([]Fold, folds)
	for fold := range folds {
		rest, part := data.Split(fold, folds)
		model, err := Train(ctx, rest, settings)
		if err != nil {
			return nil, fmt.Errorf("training without fold %d: %w", fold+1, err)
		}
		scores[fold] = Fold{Correct: model.Correct(part.Examples), Size: len(part.Examples)}
		if progress != nil {
			progress(scores[fold])
		}
	}
	return scores, nil
}
