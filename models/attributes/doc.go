// Package attributes turns product listings into a table, after Mauge, Rohanimanesh and Ruvini (ACL 2012).
//
// [Find] takes names from the listings' specifications, and finds more in their text by a few patterns. A logistic
// model judges which names are synonyms, and average link joins those into attributes. A numeric attribute gets ranges
// from the exact quantizer. [Examples.Train] makes a model from labelled names, in place of the built-in one.
package attributes
