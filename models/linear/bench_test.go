package linear

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/shareddata"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/solver"
)

var sharedFiles = map[string]string{
	"RT-s": "text/rt-s.txt", "Subj": "text/subj.txt",
	"a9a": "libsvm/a9a", "a9a.t": "libsvm/a9a.t", "heart": "libsvm/heart_scale",
}

func readShared(t testing.TB, name string) *corpus.Dataset {
	t.Helper()
	file, err := os.Open(shareddata.Path(t, sharedFiles[name]))
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	data, err := corpus.ReadDataset(file)
	require.NoError(t, err)
	return data
}

// BenchmarkCondense reports a whole condensed training as a multiple of a dense
// one, and step 2 as a share of it. Neither reads a file.
func BenchmarkCondense(b *testing.B) {
	for _, name := range []string{"RT-s", "Subj", "a9a"} {
		for _, zeta := range []int{4, 1} {
			b.Run(fmt.Sprintf("%s/zeta=%d", name, zeta), func(b *testing.B) {
				data := readShared(b, name)
				timed := func(s Settings) time.Duration {
					start := time.Now()
					_, err := Train(b.Context(), data, s)
					require.NoError(b, err)
					return time.Since(start)
				}
				var dense, condensed, stepTwo time.Duration
				for b.Loop() {
					var last solver.Iteration
					dense += timed(Settings{Dense: true})
					note := func(i solver.Iteration) { last = i }
					condensed += timed(Settings{Solver: solver.Settings{Zeta: zeta, Progress: note}})
					stepTwo += last.ProjectTime
				}
				b.ReportMetric(dense.Seconds()*1000/float64(b.N), "dense-ms")
				b.ReportMetric(condensed.Seconds()/dense.Seconds(), "x-dense")
				b.ReportMetric(100*stepTwo.Seconds()/condensed.Seconds(), "%-step-2")
			})
		}
	}
}

func BenchmarkPredict(b *testing.B) {
	for _, name := range []string{"RT-s", "a9a"} {
		b.Run(name, func(b *testing.B) {
			data := readShared(b, name)
			model := train(b, data, Settings{})
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				model.Predict(data.Examples[i%len(data.Examples)])
			}
		})
	}
}

// BenchmarkReadAndTrain is what the command does with --dense.
func BenchmarkReadAndTrain(b *testing.B) {
	for _, name := range []string{"RT-s", "a9a"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				train(b, readShared(b, name), Settings{Dense: true})
			}
		})
	}
}
