// Package packed stores tensors at 1 to 8 bits a weight and computes on them
// without unpacking.
//
// Each weight becomes a code into a table of levels. By default every block of 32
// weights also has 16 bits that choose its scale and one of many tables, which the
// format holds or the tensor learns; [WithOneTable] and [WithRowTables] use optimal
// tables alone. [WithCalibration] keeps a layer's output, in place of its weights.
//
// [Pack] makes a [Tensor], [Save] writes tensors as a .safetensors file, and
// [Open] reads such a file, or one from "condense pack". The layout is specified
// in docs/packed-format.md.
package packed
