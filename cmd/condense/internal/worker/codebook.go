package worker

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/saved"
	"github.com/condense-go/condense/internal/wholefile"
	"github.com/condense-go/condense/quant"
)

// A codebook crosses as a record of 8-byte words. These come first, and then the levels, thresholds,
// counts, minima, maxima and breaks. A saved codebook may have no counts and bounds, or no breaks.
const (
	levelsWord = iota // the number of levels
	countsWord        // of counts
	breaksWord        // of breaks, or −1
	skippedWord
	objectiveWord
	sseWord
	costWord
	headerWords
)

func recordWords(book *quant.Codebook, breaks []float64) int {
	return headerWords + len(book.Levels) + len(book.Thresholds) + 3*len(book.Counts) + len(breaks)
}

func writeRecord(record []byte, book *quant.Codebook, breaks []float64) {
	ints, floats := view[int64](record), view[float64](record)
	ints[levelsWord], ints[countsWord] = int64(len(book.Levels)), int64(len(book.Counts))
	ints[breaksWord] = int64(len(breaks))
	if breaks == nil {
		ints[breaksWord] = -1
	}
	ints[skippedWord], ints[objectiveWord] = book.Skipped, int64(book.Objective)
	floats[sseWord], floats[costWord] = book.SSE, book.Cost
	at := headerWords
	at += copy(floats[at:], book.Levels)
	at += copy(floats[at:], book.Thresholds)
	at += copy(ints[at:], book.Counts)
	at += copy(floats[at:], book.Min)
	at += copy(floats[at:], book.Max)
	copy(floats[at:], breaks)
}

var errRecord = errors.New("the codebook's record is damaged")

// readRecord returns classes that refer to the record.
func readRecord(record []byte) (*quant.Classes, error) {
	ints, floats := view[int64](record), view[float64](record)
	if len(ints) < headerWords {
		return nil, errRecord
	}
	levels, counts := ints[levelsWord], ints[countsWord]
	breaks := max(ints[breaksWord], 0)
	inRange := levels >= 1 && counts >= 0 && max(levels, counts, breaks) <= quant.MaxLevels
	if !inRange || int64(len(ints)) != headerWords+2*levels-1+3*counts+breaks {
		return nil, errRecord
	}
	at := int64(headerWords)
	next := func(length int64) []float64 {
		at += length
		return floats[at-length : at]
	}
	classes := &quant.Classes{Codebook: quant.Codebook{
		Skipped: ints[skippedWord], Objective: quant.Objective(ints[objectiveWord]),
		SSE: floats[sseWord], Cost: floats[costWord],
	}}
	book := &classes.Codebook
	book.Levels = next(levels)
	book.Thresholds = next(levels - 1)
	book.Counts = ints[at : at+counts]
	at += counts
	book.Min = next(counts)
	book.Max = next(counts)
	if ints[breaksWord] >= 0 {
		classes.Breaks = next(breaks)
	}
	return classes, nil
}

func (c *call) putRecord(book *quant.Codebook, breaks []float64) error {
	record, err := c.memory.add(8 * int64(recordWords(book, breaks)))
	if err == nil {
		writeRecord(record, book, breaks)
	}
	return err
}

func (c *call) putCodebook(book *quant.Codebook, err error) error {
	if err != nil {
		return err
	}
	return c.putRecord(book, nil)
}

// putCodebooks replies with the offset at which each record ends, and then all the records in one part.
func (c *call) putCodebooks(books []quant.Codebook, err error) error {
	if err != nil {
		return err
	}
	ends, err := addArray[int64](c.memory, len(books))
	if err != nil {
		return err
	}
	size := int64(0)
	for i := range books {
		size += 8 * int64(recordWords(&books[i], nil))
		ends[i] = size
	}
	records, err := c.memory.add(size)
	if err != nil {
		return err
	}
	start := int64(0)
	for i, end := range ends {
		writeRecord(records[start:end], &books[i], nil)
		start = end
	}
	return nil
}

func (c *call) roundBreaks() error {
	classes, err := readRecord(c.part())
	if err != nil {
		return err
	}
	return c.putFloats(classes.Codebook.RoundBreaks()...)
}

// readJSON takes the text or its path. It replies with the record, and with the text as Go writes it,
// which has the keys that a record lacks.
func (c *call) readJSON() error {
	var classes *quant.Classes
	var err error
	if c.Call == "from_json" {
		classes, err = saved.Read(bytes.NewReader(c.part()))
	} else {
		classes, err = readPath(string(c.part()), saved.Read)
	}
	if err != nil {
		return err
	}
	text, err := classes.MarshalJSON()
	if err != nil {
		return err
	}
	if err := c.putRecord(&classes.Codebook, classes.Breaks); err != nil {
		return err
	}
	return c.memory.put(text)
}

func readPath[T any](path string, read func(io.Reader) (T, error)) (value T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer func() { _ = file.Close() }() // only read
	value, err = read(file)
	return value, console.InFile(path, err)
}

// writeJSON takes a record, the text that it was read from if any, and for save_json a path.
func (c *call) writeJSON() error {
	classes, err := readRecord(c.part())
	if err != nil {
		return err
	}
	text := c.part()
	if len(text) == 0 {
		text, err = classes.MarshalJSON()
	}
	switch {
	case err != nil:
		return err
	case c.Call == "to_json":
		return c.memory.put(text)
	}
	return wholefile.Write(string(c.part()), func(w io.Writer) error {
		_, err := io.WriteString(w, string(text)+"\n")
		return err
	})
}
