package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sort"
	"sync"

	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/quant"
)

// defaultInPlaceLimit is the working memory of a fit in place, without a limit. One that needs more
// goes through a sketch.
const defaultInPlaceLimit = 192 << 20

// fitInPlace fits arrays where they lie in their files, which it reads twice.
func fitInPlace[T quant.Value](ctx context.Context, j *fitJob, result *FitResult) error {
	if err := j.data.verify(ctx); err != nil {
		return err
	}
	s := newArraySource[T](j, result)
	limit := quant.WithMemoryLimit(cmp.Or(j.memory, defaultInPlaceLimit))
	source := quant.Source[T]{Len: s.starts[len(s.starts)-1], Weighted: j.data.weighted(), Read: s.read}
	book, err := quant.FitSource(source, j.levels(), j.options(ctx, 0, limit)...)
	if bad, ok := errors.AsType[*quant.InputError](err); ok {
		part, index := s.find(bad.Index)
		r := j.data.parts[part].openAt()
		return locate(bad.Err, index, r.valueReader, r.weightReader)
	}
	if failed, ok := errors.AsType[readError](err); ok {
		return failed.error
	}
	if err != nil {
		return j.explain(err)
	}
	result.Count, result.Classes.Codebook = source.Len, *book
	return nil
}

// readError is a failure to read, whose message already names the file.
type readError struct{ error }

// verify reads each array that has a checksum to its end.
func (d *dataset) verify(ctx context.Context) error {
	for _, part := range d.parts {
		for _, a := range []*input.Array{part.values, part.weights} {
			if a == nil || !a.HasChecksum() {
				continue
			}
			r, err := a.OpenStored()
			if err == nil {
				_, err = countRest(ctx, r)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// arraySource reads a dataset as one list of values, for several goroutines at once.
type arraySource[T quant.Value] struct {
	job     *fitJob
	starts  []int64   // the index of each part's first value, and then the count
	readers sync.Pool // of *partReader, whose buffers are worth keeping

	mu     sync.Mutex // guards the progress
	result *FitResult
	pass   *stage
}

func newArraySource[T quant.Value](j *fitJob, result *FitResult) *arraySource[T] {
	s := &arraySource[T]{job: j, result: result, starts: []int64{0}}
	for i, part := range j.data.parts {
		s.starts = append(s.starts, s.starts[i]+part.values.Len())
	}
	return s
}

// find returns the part that holds a value, and its index there.
func (s *arraySource[T]) find(index int64) (part int, within int64) {
	part = sort.Search(len(s.starts)-1, func(i int) bool { return s.starts[i+1] > index })
	return part, index - s.starts[part]
}

func (s *arraySource[T]) read(x []T, w []float64, start int64) error {
	into := fitBuffer[T]{x, w}
	for done := 0; done < len(x); {
		part, index := s.find(start + int64(done))
		size := int(min(int64(len(x)-done), s.starts[part+1]-s.starts[part]-index))
		if err := s.readPart(into.slice(done, done+size), s.job.data.parts[part], index); err != nil {
			return readError{err}
		}
		done += size
	}
	s.count(start, len(x))
	return nil
}

func (s *arraySource[T]) readPart(into fitBuffer[T], part datasetPart, index int64) error {
	r, _ := s.readers.Get().(*partReader)
	if r == nil || r.datasetPart != part {
		r = part.openAt()
	}
	defer s.readers.Put(r)
	r.valueReader.Jump(index)
	_, err := readValues(r.valueReader, into.x)
	if err == nil && part.weights != nil {
		r.weightReader.Jump(index)
		_, err = r.weightReader.ReadFloat64(into.w)
	}
	return err
}

func (p datasetPart) openAt() *partReader {
	r := &partReader{datasetPart: p, valueReader: p.values.OpenAt()}
	if p.weights != nil {
		r.weightReader = p.weights.OpenAt()
	}
	return r
}

// count reports progress. A pass starts at the first value, and the sample before it is read singly.
func (s *arraySource[T]) count(start int64, values int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if start == 0 && int64(values) >= min(2, s.starts[len(s.starts)-1]) {
		s.result.Passes++
		s.pass = s.job.startPass(fmt.Sprintf("pass %d", s.result.Passes))
	}
	s.pass.add(int64(values))
}
