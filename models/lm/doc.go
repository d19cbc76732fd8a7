// Package lm trains and runs n-gram language models whose probabilities are stored as codes into optimal codebooks.
//
// A [Trainer] estimates interpolated modified Kneser–Ney from text, or condenses an ARPA file. It can add LSA word
// vectors, with which [Model.Complete] answers fill-in-the-gap questions. [Load] opens a model where it lies, and
// [Model.Score] takes it word by word. Probabilities are log10 throughout.
//
// docs/language-models.md has the methods and their figures.
package lm
