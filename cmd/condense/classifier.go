package main

// Kind returns the classifier's part of each command.
func ClassifierKind() KindKind {
	predicting := new(classifierPredictFlags)
	return KindKind{
		Name: "classifier", Group: "Classifiers", Inspect: InspectCondensed,
		Train: &struct {
			Classifier classifierTrainCommand `cmd:"" help:"Train a linear classifier on labelled text or LIBSVM data."`
		}{},
		Predict: Action{
			Flags: predicting, Run: predicting.run,
			Help: "With a classifier, line N of the output answers line N of the input, at once, " +
				"so an empty line gets an empty line.",
			Examples: []string{
				"condense predict reviews.model new.txt",
				"echo 'a warm and funny film' | condense predict reviews.model --probabilities",
			},
		},
		Eval: Action{
			Run: classifierEvaluate, Help: "A classifier gets its accuracy.",
			Examples: []string{"condense eval reviews.model test.txt", "condense eval a9a.model a9a.t --json"},
		},
	}
}
