// Package text splits raw text, in one of two ways.
//
// [Words] and [NextWord] follow fixed rules, and suit a model that is trained on raw
// text, as the classifier is. A [Splitter] learns its rules from text that others
// have split, and suits a model that is trained on their tokens, as the tagger is.
//
// Both take any bytes, in time linear in the text. Stored models rely on both, so
// neither may change: docs/model-format.md and docs/tagger.md specify them.
package text
