package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/condense-go/condense/internal/table"
)

// A file ends with its metadata, the length of that, and the magic.
const (
	magic    = "PAR1"
	tailSize = 4 + len(magic)
)

// footerStart returns where a file's metadata begins.
func footerStart(file *io.SectionReader) (int64, error) {
	var tail [tailSize]byte
	end := file.Size() - int64(tailSize)
	_, err := io.ReadFull(io.NewSectionReader(file, max(end, 0), int64(tailSize)), tail[:])
	start := end - int64(binary.LittleEndian.Uint32(tail[:]))
	if err != nil || string(tail[4:]) != magic || start < int64(len(magic)) {
		return 0, damaged("it has no footer, so it is cut short or encrypted")
	}
	return start, nil
}

// Some writers keep a schema of their own under these keys. It would hide the new columns.
var staleKeys = []string{"ARROW:schema", "org.apache.spark.sql.parquet.row.metadata", "parquet.avro.schema"}

// Write copies the file with more columns, of nullable 32-bit integers. The others are not decoded: their bytes
// stay as they are, and the new pages and a new footer follow them.
func (t *Table) Write(w io.Writer, added []table.Added) (err error) {
	defer guard(&err)
	start, err := footerStart(t.bytes)
	if err != nil {
		return err
	}
	if _, err := io.Copy(w, io.NewSectionReader(t.bytes, 0, start)); err != nil {
		return err
	}
	footer := *t.file.Metadata()
	footer.Schema, footer.RowGroups = slices.Clone(footer.Schema), slices.Clone(footer.RowGroups)
	isStale := func(entry format.KeyValue) bool { return slices.Contains(staleKeys, entry.Key) }
	footer.KeyValueMetadata = slices.DeleteFunc(slices.Clone(footer.KeyValueMetadata), isStale)
	top := table.Header{}
	for _, column := range t.file.Root().Columns() {
		top.Names = append(top.Names, column.Name())
	}
	for i, name := range top.UnusedNames(added) {
		written, err := t.appendColumn(w, &footer, start, name, added[i].Classes)
		if err != nil {
			return err
		}
		start += written
	}
	data, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	if err != nil {
		return err
	}
	data = binary.LittleEndian.AppendUint32(data, uint32(len(data)))
	_, err = w.Write(append(data, magic...))
	return err
}

// appendColumn writes a column's pages at an offset, and adds it to the footer. It returns their size.
func (t *Table) appendColumn(
	w io.Writer, footer *format.FileMetaData, offset int64, name string, classes []int32,
) (size int64, err error) {
	schema := parquet.NewSchema("classes", parquet.Group{name: parquet.Optional(parquet.Leaf(parquet.Int32Type))})
	footer.Schema[0].NumChildren.V++
	footer.Schema = append(footer.Schema, format.SchemaElement{
		Name: name, Type: thrift.New(format.Int32), RepetitionType: thrift.New(format.Optional),
	})
	if len(footer.ColumnOrders) > 0 {
		footer.ColumnOrders = append(slices.Clone(footer.ColumnOrders), footer.ColumnOrders[0])
	}
	for i := range footer.RowGroups {
		group := &footer.RowGroups[i]
		pages, chunk, err := encodeChunk(schema, classes[:group.NumRows])
		if err != nil {
			return 0, fmt.Errorf("writing column %q: %w", name, err)
		}
		classes = classes[group.NumRows:]
		chunk.DataPageOffset = offset + size
		group.Columns = append(slices.Clone(group.Columns), format.ColumnChunk{MetaData: chunk})
		group.TotalByteSize += chunk.TotalUncompressedSize
		if group.TotalCompressedSize > 0 {
			group.TotalCompressedSize += chunk.TotalCompressedSize
		}
		if _, err := w.Write(pages); err != nil {
			return 0, err
		}
		size += int64(len(pages))
	}
	return size, nil
}

// encodeChunk has the library write a file of one row group, and takes the pages and their description from it.
func encodeChunk(schema *parquet.Schema, classes []int32) (pages []byte, chunk format.ColumnMetaData, err error) {
	const rowsAtOnce = 1 << 12
	if len(classes) == 0 {
		return nil, format.ColumnMetaData{Type: format.Int32, PathInSchema: schema.Columns()[0]}, nil
	}
	var file bytes.Buffer
	writer := parquet.NewWriter(&file, schema, parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1))
	values := make([]parquet.Value, rowsAtOnce)
	for part := range slices.Chunk(classes, rowsAtOnce) {
		for i, class := range part {
			values[i] = parquet.Int32Value(class).Level(0, 1, 0)
			if class == 0 {
				values[i] = parquet.NullValue().Level(0, 0, 0)
			}
		}
		if _, err := writer.ColumnWriters()[0].WriteRowValues(values[:len(part)]); err != nil {
			return nil, chunk, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, chunk, err
	}
	written, err := parquet.OpenFile(bytes.NewReader(file.Bytes()), int64(file.Len()), parquet.SkipPageIndex(true))
	if err != nil {
		return nil, chunk, err
	}
	chunk = written.Metadata().RowGroups[0].Columns[0].MetaData
	return file.Bytes()[chunk.DataPageOffset:][:chunk.TotalCompressedSize], chunk, nil
}
