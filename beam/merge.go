package condense

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"reflect"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/condense-go/condense/quant"
)

// lanes is how many workers share the merging of one key's messages, before one merges their sums.
const lanes = 128

// mergeInLanes leaves each key with a few messages. Not every runner combines before it shuffles, and
// one worker could not take a message from every bundle.
func mergeInLanes(s beam.Scope, messages beam.PCollection) beam.PCollection {
	s = s.Scope("lanes")
	merged := beam.CombinePerKey(s, &mergeFn{}, beam.ParDo(s, enterLaneFn, messages))
	return beam.ParDo(s, leaveLaneFn, merged)
}

// enterLaneFn chooses by the sketch's own checksum, which ends it. A step that is run again must
// choose the same.
func enterLaneFn(key string, message state) (string, state) {
	checksum := binary.LittleEndian.Uint32(message.Sketch[len(message.Sketch)-crc32.Size:])
	return fmt.Sprintf("%s/%d", key, checksum%lanes), message
}

func leaveLaneFn(keyAndLane string, message state) (string, state) {
	key, _, _ := strings.Cut(keyAndLane, "/")
	return key, message
}

// sum is a state whose sketch is open.
type sum struct {
	sketch *quant.Sketch // nil if no state had one
	result []byte
}

// sumOf shares no memory that a merge would change with the state.
func sumOf(s state) (sum, error) {
	if len(s.Sketch) == 0 {
		return sum{result: s.Result}, nil
	}
	sketch := new(quant.Sketch)
	return sum{sketch, s.Result}, sketch.UnmarshalBinary(s.Sketch)
}

// mergeFn is the combiner of a pass.
type mergeFn struct{}

func (*mergeFn) CreateAccumulator() sum { return sum{} }

func (f *mergeFn) AddInput(total sum, s state) (sum, error) {
	one, err := sumOf(s)
	if err != nil {
		return total, err
	}
	return f.MergeAccumulators(total, one)
}

func (*mergeFn) MergeAccumulators(a, b sum) (sum, error) {
	if len(a.result) == 0 {
		a.result = b.result
	}
	if b.sketch == nil {
		return a, nil
	}
	if a.sketch == nil {
		a.sketch = new(quant.Sketch)
	}
	return a, a.sketch.Merge(b.sketch)
}

func (*mergeFn) ExtractOutput(total sum) (s state, err error) {
	s.Result = total.result
	if total.sketch != nil {
		s.Sketch, err = total.sketch.MarshalBinary()
	}
	return s, err
}

func encodeSum(total sum) ([]byte, error) {
	s, err := new(mergeFn).ExtractOutput(total)
	return encodeState(s), err
}

func decodeSum(data []byte) (sum, error) {
	s, err := decodeState(data)
	if err != nil {
		return sum{}, err
	}
	return sumOf(s)
}

func init() {
	beam.RegisterCoder(reflect.TypeFor[sum](), encodeSum, decodeSum)
	register.Combiner2[sum, state](&mergeFn{})
	register.Function2x2(enterLaneFn)
	register.Function2x2(leaveLaneFn)
}
