// Package grammar trains and runs a constituency parser: a PCFG whose symbols have hidden states. It learns them by
// one SVD a symbol, or by EM, and packs the rules' tensors to a few bits.
//
// A sentence goes through the plain PCFG first. The spans that are likely there are scored again with the states, and
// the tree is the one whose brackets have the greatest chances.
package grammar
