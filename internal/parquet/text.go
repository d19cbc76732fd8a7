package parquet

import (
	"context"
	"encoding/binary"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"
)

// kind is what a column's values are.
type kind int

const (
	numberKind kind = iota
	textKind
	booleanKind
	otherKind // such as a date
)

// annotation returns a type's logical type, or nil.
func annotation(t parquet.Type) format.LogicalTypeValue {
	if t.LogicalType() == nil {
		return nil
	}
	return t.LogicalType().Value
}

func kindOf(t parquet.Type) kind {
	switch annotation(t).(type) {
	case *format.IntType, *format.DecimalType, *format.Float16Type:
		return numberKind
	case *format.StringType, *format.EnumType, *format.NullType:
		return textKind
	case nil:
	default:
		return otherKind
	}
	switch t.Kind() {
	case parquet.Int32, parquet.Int64, parquet.Float, parquet.Double:
		return numberKind
	case parquet.ByteArray:
		return textKind
	case parquet.Boolean:
		return booleanKind
	}
	return otherKind
}

func isUnsigned(t parquet.Type) bool {
	integer, isInteger := annotation(t).(*format.IntType)
	return isInteger && !integer.IsSigned
}

// appendText writes a value as a CSV file would have it, and nothing for a null.
func appendText(text []byte, t parquet.Type, v parquet.Value) []byte {
	if v.IsNull() {
		return text
	}
	switch logical := annotation(t).(type) {
	case *format.DecimalType:
		return appendDecimal(text, v, logical.Scale)
	case *format.Float16Type:
		half := float16.Frombits(binary.LittleEndian.Uint16(v.ByteArray()))
		return strconv.AppendFloat(text, float64(half.Float32()), 'f', -1, 32)
	case *format.DateType:
		return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())).AppendFormat(text, time.DateOnly)
	case *format.TimestampType:
		return appendTime(text, v.Int64(), logical)
	}
	switch {
	case v.Kind() == parquet.Int32 && isUnsigned(t):
		return strconv.AppendUint(text, uint64(v.Uint32()), 10)
	case v.Kind() == parquet.Int64 && isUnsigned(t):
		return strconv.AppendUint(text, v.Uint64(), 10)
	case v.Kind() == parquet.Double:
		return strconv.AppendFloat(text, v.Double(), 'f', -1, 64)
	case v.Kind() == parquet.Float:
		return strconv.AppendFloat(text, float64(v.Float()), 'f', -1, 32)
	case v.Kind() == parquet.ByteArray:
		return append(text, v.ByteArray()...)
	}
	return append(text, v.String()...)
}

// mostScale is far past the 76 digits of the widest decimal that is written.
const mostScale = 400

func appendDecimal(text []byte, v parquet.Value, scale int32) []byte {
	unscaled := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		unscaled.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		unscaled.SetInt64(v.Int64())
	default: // two's complement, the high byte first
		stored := v.ByteArray()
		unscaled.SetBytes(stored)
		if len(stored) > 0 && stored[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
		}
	}
	decimals := int(min(max(scale, 0), mostScale))
	if unscaled.Sign() < 0 {
		text = append(text, '-')
	}
	digits := unscaled.Abs(unscaled).Append(nil, 10)
	for len(digits) <= decimals {
		digits = append([]byte{'0'}, digits...)
	}
	text = append(text, digits[:len(digits)-decimals]...)
	if decimals == 0 {
		return text
	}
	return append(append(text, '.'), digits[len(digits)-decimals:]...)
}

func appendTime(text []byte, ticks int64, t *format.TimestampType) []byte {
	moment := time.Unix(0, ticks)
	switch t.Unit.Value.(type) {
	case *format.MilliSeconds:
		moment = time.UnixMilli(ticks)
	case *format.MicroSeconds:
		moment = time.UnixMicro(ticks)
	}
	return moment.UTC().AppendFormat(text, time.DateTime+".999999999")
}

// textColumn has each distinct text once.
type textColumn struct {
	texts []string
	codes []int32 // by row
}

func (c *textColumn) at(row int) string { return c.texts[c.codes[row]] }

func (t *Table) readText(ctx context.Context, column int) (*textColumn, error) {
	c, known := new(textColumn), map[string]int32{}
	typ := t.columns[column].Type()
	var text []byte
	add := func(v parquet.Value) {
		text = appendText(text[:0], typ, v)
		code, isKnown := known[string(text)]
		if !isKnown {
			code = int32(len(c.texts))
			c.texts = append(c.texts, string(text))
			known[c.texts[code]] = code
		}
		c.codes = append(c.codes, code)
	}
	return c, t.eachPage(ctx, column, func(page parquet.Page) error { return eachValue(page, add) })
}
