package files

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/input"
)

func TestTensorsInMemoryAreNoLargerThanTheLargest(t *testing.T) {
	const largest = 1 << 20
	var tensors []*packTensor
	for i := range 60 {
		shape := []int64{largest >> (i * i % 7)}
		tensors = append(tensors, &packTensor{array: &input.Array{Array: format.Array{Shape: shape}}})
	}
	var (
		mu         sync.Mutex
		held, most int64
		used       []*packTensor
	)
	hold := func(n int64) {
		mu.Lock()
		defer mu.Unlock()
		held += n
		most = max(most, held)
	}
	work := func(_ context.Context, t *packTensor, _ int) (struct{}, error) {
		hold(t.array.Len())
		time.Sleep(time.Millisecond)
		hold(-t.array.Len())
		return struct{}{}, nil
	}
	require.NoError(t, eachInOrder(t.Context(), tensors, 4, work, func(t *packTensor, _ struct{}) error {
		used = append(used, t)
		return nil
	}))
	require.True(t, slices.Equal(tensors, used))
	require.Equal(t, int64(largest), most)

	failure := errors.New("failure")
	require.Equal(t, failure,
		eachInOrder(t.Context(), tensors, 4, work, func(*packTensor, struct{}) error { return failure }))
}
