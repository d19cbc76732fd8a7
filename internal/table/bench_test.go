package table

import (
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkRead reads one column of 10 million rows, and gives the time as a
// ratio to encoding/csv reusing its record: alone, and with strconv.ParseFloat.
func BenchmarkRead(b *testing.B) {
	const rows, distinct = 10_000_000, 100_000
	for _, c := range []struct{ name, format string }{
		{"plain", "%.2f"}, {"17digits", "%.17g"}, {"currency", `"$1,%06.2f"`},
	} {
		b.Run(c.name, func(b *testing.B) {
			var block strings.Builder
			random := rand.New(rand.NewPCG(1, 2))
			for i := range distinct {
				fmt.Fprintf(&block, "%d,county %d,"+c.format+",%d\n", i, i%3000, 999*random.Float64(), random.IntN(1e6))
			}
			open := func() io.Reader {
				parts := []io.Reader{strings.NewReader("id,name,rate,people\n")}
				for range rows / distinct {
					parts = append(parts, strings.NewReader(block.String()))
				}
				return io.MultiReader(parts...)
			}
			var ours, bare, parsing time.Duration
			for b.Loop() {
				ours += timed(func() {
					table, err := Open(open, Options{Size: int64(block.Len()) * rows / distinct})
					require.NoError(b, err)
					data, err := table.Read(Selection{Values: []int{2}})
					require.NoError(b, err)
					require.Equal(b, rows, len(data.Columns[0]))
				})
				bare += timed(func() { readCSV(open(), func(string) {}) })
				if c.name == "currency" {
					continue
				}
				parsing += timed(func() {
					values := make([]float64, 0, rows+1)
					readCSV(open(), func(cell string) {
						v, _ := strconv.ParseFloat(cell, 64)
						values = append(values, v)
					})
				})
			}
			b.ReportMetric(ours.Seconds()/float64(b.N), "s/read")
			b.ReportMetric(ours.Seconds()/bare.Seconds(), "×csv")
			if parsing > 0 {
				b.ReportMetric(ours.Seconds()/parsing.Seconds(), "×csv+ParseFloat")
			}
		})
	}
}

func timed(f func()) time.Duration {
	runtime.GC()
	start := time.Now()
	f()
	return time.Since(start)
}

func readCSV(r io.Reader, use func(cell string)) {
	reader := csv.NewReader(r)
	reader.ReuseRecord = true
	for cells, err := reader.Read(); err == nil; cells, err = reader.Read() {
		use(cells[2])
	}
}
