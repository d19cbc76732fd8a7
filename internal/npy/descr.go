package npy

import (
	"strconv"
	"strings"

	"github.com/condense-go/condense/internal/dtype"
)

var (
	typesByCode = map[string]dtype.Type{
		"b1": dtype.Bool, "?": dtype.Bool,
		"i1": dtype.Int8, "i2": dtype.Int16, "i4": dtype.Int32, "i8": dtype.Int64,
		"u1": dtype.Uint8, "u2": dtype.Uint16, "u4": dtype.Uint32, "u8": dtype.Uint64,
		"f1": dtype.Float8, "f2": dtype.Float16, "f4": dtype.Float32, "f8": dtype.Float64,
		"f12": dtype.LongDouble, "f16": dtype.LongDouble,
	}
	typesByKind = map[string]dtype.Type{
		"c": dtype.Complex, "M": dtype.Time, "m": dtype.Time, "O": dtype.Object,
		"S": dtype.Text, "U": dtype.Text, "V": dtype.Opaque,
	}
)

// parseDescr reads a type string such as "<f4": byte order, kind and size.
// Without "<" or ">" the order is the writer's own, taken as little-endian.
func parseDescr(descr string) (typ dtype.Type, bigEndian bool) {
	code := strings.TrimLeft(descr, "<>|=")
	typ, ok := typesByCode[code]
	if !ok && code != "" {
		typ = typesByKind[code[:1]]
	}
	return typ, strings.HasPrefix(descr, ">")
}

// spellRecord stands in for a record type's list of fields in messages.
func spellRecord(fields []any) string {
	return "[" + strconv.Itoa(len(fields)) + " fields]"
}
