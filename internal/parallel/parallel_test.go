package parallel

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// squares fails at every multiple of failAt.
type squares struct {
	failAt        int
	slots, merged []int
}

func (s *squares) Run(_, piece int) error {
	if piece > 0 && piece%s.failAt == 0 {
		return fmt.Errorf("piece %d", piece)
	}
	s.slots[piece%len(s.slots)] = piece * piece
	for range piece * 7 % 5 {
		runtime.Gosched()
	}
	return nil
}

func (s *squares) Merge(piece int) error {
	s.merged = append(s.merged, s.slots[piece%len(s.slots)])
	return nil
}

func TestPiecesMergeInOrderUpToTheFirstFailure(t *testing.T) {
	for workers := 1; workers < 9; workers++ {
		for _, failAt := range []int{3, 100, 1000} {
			s := &squares{failAt: failAt, slots: make([]int, Slots(workers))}
			err := InOrder(t.Context(), workers, len(s.slots), 300, s)
			if failAt < 300 {
				require.EqualError(t, err, fmt.Sprint("piece ", failAt))
			} else {
				require.NoError(t, err)
			}
			require.Len(t, s.merged, min(failAt, 300))
			for piece, square := range s.merged {
				require.Equal(t, piece*piece, square)
			}
		}
	}
}
