// Package dtype names the element types of arrays in files and decodes their
// bytes, with the same result on every host.
package dtype

import "fmt"

// Type is the type of an array's elements, whatever their byte order.
type Type uint8

// The types from Bool to Float64 can be decoded. The others are recognised so
// that a file which holds them can be listed and its other arrays read.
const (
	Unknown Type = iota
	Bool
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float16
	BFloat16
	Float32
	Float64
	Float4
	Float6
	Float8
	LongDouble
	Complex
	Time
	Text
	Record
	Object
	Opaque
)

const convertToFloat32 = "convert the array to float32 first"

var facts = [...]struct {
	name   string
	size   int
	advice string // what to do about a type that cannot be decoded
}{
	Unknown:  {"unknown", 0, convertToFloat32},
	Bool:     {"bool", 1, ""},
	Int8:     {"int8", 1, ""},
	Int16:    {"int16", 2, ""},
	Int32:    {"int32", 4, ""},
	Int64:    {"int64", 8, ""},
	Uint8:    {"uint8", 1, ""},
	Uint16:   {"uint16", 2, ""},
	Uint32:   {"uint32", 4, ""},
	Uint64:   {"uint64", 8, ""},
	Float16:  {"float16", 2, ""},
	BFloat16: {"bfloat16", 2, ""},
	Float32:  {"float32", 4, ""},
	Float64:  {"float64", 8, ""},
	Float4:   {"FP4", 0, convertToFloat32},
	Float6:   {"FP6", 0, convertToFloat32},
	Float8:   {"FP8", 0, convertToFloat32},
	LongDouble: {
		"longdouble", 0, "their layout depends on the machine that wrote them; convert the array to float64 first",
	},
	Complex: {"complex", 0, "save their real parts, imaginary parts or magnitudes instead"},
	Time:    {"date or duration", 0, "convert the array to numbers first"},
	Text:    {"text", 0, "convert the array to numbers first"},
	Record:  {"record", 0, "save one field as an array of its own"},
	Object:  {"Python object", 0, "they are pickled; convert the array to float64 first"},
	Opaque: {"opaque", 0, "numpy saves bfloat16 and FP8 without naming them; " +
		"convert the array to float32 or save it as .safetensors"},
}

func (t Type) String() string { return facts[t].name }

// Size returns the bytes in one element, or 0 if t cannot be decoded.
func (t Type) Size() int { return facts[t].size }

// FitsFloat32 reports whether float32 holds every value of t exactly.
func (t Type) FitsFloat32() bool {
	return t == Float32 || t.Size() == 1 || t.Size() == 2
}

// Check returns nil if t can be decoded, and otherwise an error that says what
// to do. The error quotes spelling, the file's own name for the type.
func (t Type) Check(spelling string) error {
	if t.Size() > 0 {
		return nil
	}
	return fmt.Errorf("%s values (type %.40q) are not supported: %s", t, spelling, facts[t].advice)
}
