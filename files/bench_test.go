package files_test

import (
	"flag"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/quant"
)

var shardPattern = flag.String("shards", "", "a pattern of files, for BenchmarkPassesOverShards")

// sketchOfShard returns the message that a worker would send for a file.
func sketchOfShard(b *testing.B, sketch *quant.Sketch, path string) []byte {
	file, err := files.Open(b.Context(), path)
	require.NoError(b, err)
	parts, err := file.Split(b.Context(), files.SplitSettings{})
	require.NoError(b, err)
	add := func(values, _ []float64) error { return quant.Add(sketch, values) }
	for _, part := range parts {
		require.NoError(b, file.ReadPart(b.Context(), part, add, nil))
	}
	require.NoError(b, file.Close())
	message, err := sketch.MarshalBinary()
	require.NoError(b, err)
	return message
}

// BenchmarkPassesOverShards is behind the estimate in docs/beam.md.
func BenchmarkPassesOverShards(b *testing.B) {
	paths, err := filepath.Glob(*shardPattern)
	require.NoError(b, err)
	if len(paths) == 0 {
		b.Skip("give -shards PATTERN")
	}
	total, err := quant.NewSketch(16, quant.WithThreads(1))
	require.NoError(b, err)
	for estimate := (quant.Estimate{}); !estimate.Exact; {
		var reading, merging time.Duration
		bytes := 0
		for _, path := range paths {
			start := time.Now()
			message := sketchOfShard(b, total.Fork(), path)
			reading += time.Since(start)
			bytes += len(message)

			start = time.Now()
			var received quant.Sketch
			require.NoError(b, received.UnmarshalBinary(message))
			require.NoError(b, total.Merge(&received))
			merging += time.Since(start)
		}
		estimate, err = total.EndPass()
		require.NoError(b, err)
		shards := time.Duration(len(paths))
		b.Logf("a shard: %v to sketch, %d bytes, %v to merge", reading/shards, bytes/len(paths), merging/shards)
	}
}

var tablePattern = flag.String("table", "", "a path without .csv or .parquet, for BenchmarkParquetAgainstCSV")

// BenchmarkParquetAgainstCSV classes the column "rate" of one table in both formats.
func BenchmarkParquetAgainstCSV(b *testing.B) {
	if *tablePattern == "" {
		b.Skip("give -table PATH")
	}
	least := map[string]time.Duration{".csv": time.Hour, ".parquet": time.Hour}
	for b.Loop() {
		for extension := range least {
			start := time.Now()
			file, err := files.Open(b.Context(), *tablePattern+extension)
			require.NoError(b, err)
			settings := files.FitSettings{K: 5, Table: files.TableSettings{Column: "rate"}}
			_, err = files.Fit(b.Context(), []*files.File{file}, settings)
			require.NoError(b, err)
			require.NoError(b, file.Close())
			least[extension] = min(least[extension], time.Since(start))
		}
	}
	b.ReportMetric(least[".parquet"].Seconds()/least[".csv"].Seconds(), "of-csv")
	b.ReportMetric(least[".csv"].Seconds(), "csv-s")
}
