// Package condense fits optimal codebooks on Apache Beam, with the partition that [quant.Fit] finds.
//
// A fit makes a few passes over the data. In each, every bundle fills a [quant.Sketch], with the
// state so far as a side input, and a combiner merges the sketches. Only sketches are shuffled.
// The graph has a fixed number of passes, and those after an exact answer do nothing.
package condense
