package lm

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/condense-go/condense/models/internal/keysort"
	"github.com/condense-go/condense/models/internal/modelfile"
)

var errBadKey = malformed("an n-gram has no context")

// WriteARPA writes the n-grams as an ARPA file, each order sorted by the bytes of its words. A quantized model
// writes its levels, so the file scores as the model does. Word vectors have no place in the format.
func (m *Model) WriteARPA(ctx context.Context, w io.Writer) error {
	if m.Order() == 0 {
		return modelfile.ErrZero
	}
	if w == nil {
		return errors.New("the writer is nil")
	}
	a := &arpaWriter{model: m, out: bufio.NewWriterSize(w, headSize)}
	counts := m.Counts()
	if len(counts) == 1 { // KenLM loads no file below order 2
		counts = append(counts, 0)
	}
	a.printf("\\data\\\n")
	for i, count := range counts {
		a.printf("ngram %d=%d\n", i+1, count)
	}
	for i, count := range counts {
		a.printf("\n\\%d-grams:\n", i+1)
		if count == 0 {
			continue
		}
		if err := a.writeOrder(ctx, i+1); err != nil {
			return err
		}
	}
	a.printf("\n\\end\\\n")
	return a.out.Flush()
}

// arpaWriter sorts each order in turn. An n-gram's rank is its place in the file's section.
type arpaWriter struct {
	model *Model
	out   *bufio.Writer

	// words lists the vocabulary by rank.
	words []int32
	// ranks[n−1] has the rank of each row, and sorted[n−1] for each rank its context's rank·words + its word's.
	ranks  [][]int32
	sorted [][]uint64
}

func (a *arpaWriter) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(a.out, format, args...) // Flush reports it
}

func (a *arpaWriter) writeOrder(ctx context.Context, n int) error {
	rows, err := a.sort(n)
	if err != nil {
		return err
	}
	order := a.model.orders[n-1]
	probabilities, backoffs := spellings{}, spellings{}
	var line []byte
	for rank, row := range rows {
		if rank%checkEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		line = probabilities.append(line[:0], order.Value(int(row), probabilityColumn))
		line = a.appendWords(append(line, '\t'), n, uint64(rank))
		if n < len(a.model.orders) {
			line = backoffs.append(append(line, '\t'), order.Value(int(row), backoffColumn))
		}
		line = append(line, '\n')
		if _, err := a.out.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// sort returns the rows of an order by rank.
func (a *arpaWriter) sort(n int) (rows []int32, err error) {
	order := a.model.orders[n-1]
	if n > len(a.ranks)+1 { // the order below is empty
		return nil, errBadKey
	}
	var sorted []uint64
	if n == 1 {
		rows = a.sortWords()
	} else {
		keys := make([]uint64, order.Rows())
		for row, key := range order.Keys() {
			context, word, ok := order.split(key)
			if !ok {
				return nil, errBadKey
			}
			keys[row] = uint64(a.ranks[n-2][context])*order.words + uint64(a.ranks[0][word])
		}
		sorted, rows = keysort.Sort(keys)
	}
	a.sorted = append(a.sorted, sorted)
	if n < len(a.model.orders) {
		ranks := make([]int32, len(rows))
		for rank, row := range rows {
			ranks[row] = int32(rank)
		}
		a.ranks = append(a.ranks, ranks)
	}
	return rows, nil
}

func (a *arpaWriter) sortWords() []int32 {
	words := a.model.words
	a.words = make([]int32, words.Len())
	for i := range a.words {
		a.words[i] = int32(i)
	}
	slices.SortFunc(a.words, func(x, y int32) int {
		return cmp.Or(bytes.Compare(words.At(int(x)), words.At(int(y))), cmp.Compare(x, y))
	})
	return a.words
}

func (a *arpaWriter) appendWords(line []byte, n int, rank uint64) []byte {
	if n > 1 {
		key, words := a.sorted[n-1][rank], uint64(len(a.words))
		line = append(a.appendWords(line, n-1, key/words), ' ')
		rank = key % words
	}
	return append(line, a.model.words.At(int(a.words[rank]))...)
}

// spellings remembers the text of the first values of a column, which for a quantized one is all of them.
type spellings map[float64]string

func (s spellings) append(line []byte, value float64) []byte {
	const remembered = 1 << 10
	if text, ok := s[value]; ok {
		return append(line, text...)
	}
	start := len(line)
	line = strconv.AppendFloat(line, value, 'g', -1, 32)
	if len(s) < remembered {
		s[value] = string(line[start:])
	}
	return line
}
