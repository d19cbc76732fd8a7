package parquet

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/internal/table"
)

// maxReservedRows bounds what a damaged footer makes us allocate.
const maxReservedRows = 1 << 25

// rounded marks an integer that float64 cannot hold, until it is known whether its row is read. An integer
// is never infinite.
var rounded = math.Inf(1)

// readNumbers returns a number for each row: NaN for a null, for no data, and in a row that is left out.
func (t *Table) readNumbers(ctx context.Context, column int, data *table.Data) ([]float64, error) {
	typ := t.columns[column].Type()
	switch kindOf(typ) {
	case otherKind:
		return nil, fmt.Errorf("column %.60q is of type %v, and not of numbers", t.Name(column), typ)
	case textKind:
		return t.readNumbersOfText(ctx, column, data)
	}
	d := newDecoder(typ, t.options.NoData.Words())
	values := make([]float64, 0, min(data.Rows, maxReservedRows))
	err := t.eachPage(ctx, column, func(page parquet.Page) (err error) {
		start := len(values)
		values = slices.Grow(values, int(page.NumValues()))[:start+int(page.NumValues())]
		return d.decodePage(values[start:], page, byte(t.columns[column].MaxDefinitionLevel()))
	})
	if err != nil {
		return nil, err
	}
	for row, v := range values {
		switch {
		case data.Group(row) == table.LeftOut:
			values[row] = math.NaN()
		case !math.IsInf(v, 0):
		case !d.element.IsFloat():
			return nil, fmt.Errorf("row %d: float64 would round the integer in column %.60q; subtract an offset",
				row+1, t.Name(column))
		case t.options.SkipInfinite:
			values[row] = math.NaN()
		default:
			return nil, remedy.SkipNonFinite.Mark(fmt.Errorf("row %d: column %.60q is infinite", row+1, t.Name(column)))
		}
	}
	return values, nil
}

func (t *Table) readNumbersOfText(ctx context.Context, column int, data *table.Data) ([]float64, error) {
	text, err := t.readText(ctx, column)
	if err != nil {
		return nil, err
	}
	cells := func(yield func(string) bool) {
		for row := range text.codes {
			cell := text.at(row)
			if data.Group(row) == table.LeftOut {
				cell = ""
			}
			if !yield(cell) {
				return
			}
		}
	}
	return table.ReadCells(t.Name(column), cells, t.options, data)
}

// decoder turns the pages of one column into numbers.
type decoder struct {
	typ parquet.Type
	// element is the type in which a value is compared with noData, the bits of the codes for that.
	element dtype.Type
	noData  []uint64

	dictionary parquet.Dictionary
	entries    []float64 // its values
}

func newDecoder(typ parquet.Type, noData []string) *decoder {
	d := &decoder{typ: typ, element: dtype.Float64}
	_, isHalf := annotation(typ).(*format.Float16Type)
	_, isDecimal := annotation(typ).(*format.DecimalType)
	switch {
	case isDecimal:
	case isHalf:
		d.element = dtype.Float16
	case typ.Kind() == parquet.Float:
		d.element = dtype.Float32
	case isUnsigned(typ):
		d.element = dtype.Uint64
	case typ.Kind() != parquet.Double:
		d.element = dtype.Int64
	}
	for _, code := range noData {
		d.noData = append(d.noData, d.element.Elements(code)...)
	}
	return d
}

// decodePage fills dst. A value is null unless it has the definition level present.
func (d *decoder) decodePage(dst []float64, page parquet.Page, present byte) error {
	stored := dst[:page.NumValues()-page.NumNulls()]
	if err := d.decodeStored(stored, page); err != nil || len(stored) == len(dst) {
		return err
	}
	levels, next := page.DefinitionLevels(), len(stored)
	for row := len(dst) - 1; row >= 0; row-- {
		if levels[row] == present {
			next--
			dst[row] = stored[next]
		} else {
			dst[row] = math.NaN()
		}
	}
	return nil
}

// decodeStored decodes the values that are not null.
func (d *decoder) decodeStored(dst []float64, page parquet.Page) error {
	if len(dst) == 0 {
		return nil
	}
	data, dictionary := page.Data(), page.Dictionary()
	if dictionary != nil {
		if dictionary != d.dictionary {
			d.dictionary, d.entries = dictionary, make([]float64, dictionary.Len())
			for i := range d.entries {
				d.entries[i] = d.number(dictionary.Index(int32(i)))
			}
		}
		for i, entry := range data.Int32()[:len(dst)] {
			dst[i] = d.entries[entry]
		}
		return nil
	}
	if d.typ.Kind() == parquet.Double && len(d.noData) == 0 {
		if copy(dst, data.Double()) < len(dst) {
			return damaged("a page has too few values")
		}
		return nil
	}
	count := 0
	err := eachValue(page, func(v parquet.Value) {
		if !v.IsNull() {
			dst[count] = d.number(v)
			count++
		}
	})
	if err == nil && count < len(dst) {
		err = damaged("a page has too few values")
	}
	return err
}

func (d *decoder) number(v parquet.Value) float64 {
	number, bits := d.numberAndBits(v)
	if slices.Contains(d.noData, bits) {
		return math.NaN()
	}
	return number
}

func (d *decoder) numberAndBits(v parquet.Value) (number float64, bits uint64) {
	switch {
	case d.element == dtype.Float16:
		half := binary.LittleEndian.Uint16(v.ByteArray())
		return float64(float16.Frombits(half).Float32()), uint64(half)
	case d.element == dtype.Float32:
		return float64(v.Float()), uint64(math.Float32bits(v.Float()))
	case v.Kind() == parquet.Double:
		return v.Double(), math.Float64bits(v.Double())
	case d.element == dtype.Float64:
		number = d.decimal(v)
		return number, math.Float64bits(number)
	case v.Kind() == parquet.Int32 && d.element == dtype.Uint64:
		return float64(v.Uint32()), uint64(v.Uint32())
	case v.Kind() == parquet.Int32:
		return float64(v.Int32()), uint64(int64(v.Int32()))
	case d.element == dtype.Int64 && v.Int64() < 0:
		return -exactly(-v.Uint64()), v.Uint64()
	}
	return exactly(v.Uint64()), v.Uint64()
}

// exactly returns an integer, or else rounded.
func exactly(n uint64) float64 {
	v := float64(n)
	if n > 1<<53 && (v >= 1<<64 || uint64(v) != n) {
		return rounded
	}
	return v
}

// decimal returns the nearest float64. Up to 15 digits, both they and the power of ten are exact.
func (d *decoder) decimal(v parquet.Value) float64 {
	const exactDigits = 15
	t := annotation(d.typ).(*format.DecimalType)
	isShort := t.Precision <= exactDigits && t.Scale >= 0 && t.Scale <= exactDigits
	switch {
	case isShort && v.Kind() == parquet.Int32:
		return float64(v.Int32()) / math.Pow10(int(t.Scale))
	case isShort && v.Kind() == parquet.Int64:
		return float64(v.Int64()) / math.Pow10(int(t.Scale))
	}
	number, _ := strconv.ParseFloat(string(appendDecimal(nil, v, t.Scale)), 64) // too large gives an infinity
	return number
}
