// Package quant finds the k levels that represent a set of numbers with least
// squared error: optimal scalar quantization, or exact k-means in one dimension.
//
// [Fit] is the usual way in. [FitInto] reuses memory, [FitRows] and [FitColumns]
// fit the parts of a matrix, and a [Sketch] takes data that is too large to hold
// or spread over shards. [Encode] and [Decode] apply the resulting [Codebook].
// [Settings] holds a fit's options as plain data, to store or send.
//
// A fit's error is within 1e-9, relative, of the true optimum. The same input
// gives the same bits on every architecture, backend and number of threads. No
// function changes its input.
package quant
