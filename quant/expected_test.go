package quant

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/shareddata"
)

func TestPublishedAndHardCases(t *testing.T) {
	for _, file := range []string{"published.json", "hard.json"} {
		data, err := os.ReadFile(shareddata.Path(t, "expected", file))
		require.NoError(t, err)
		var cases []struct {
			X, W      []float64
			K, Levels int
			Sizes     []int64
			SSE       float64
		}
		require.NoError(t, json.Unmarshal(data, &cases))
		require.NotEmpty(t, cases)
		for i, c := range cases {
			t.Run(fmt.Sprint(file, i), func(t *testing.T) {
				book, err := Fit(c.X, c.K, WithWeights(c.W))
				require.NoError(t, err)
				requireSound(t, problem{x: c.X, w: c.W, k: c.K}, book)
				requireNear(t, c.SSE, book.SSE, 1e-12)
				require.Len(t, book.Levels, c.Levels+len(c.Sizes))
				if c.Sizes != nil {
					require.Equal(t, c.Sizes, book.Counts)
				}
			})
		}
	}
}

func TestAgreesWithCkmeans(t *testing.T) {
	rows, checked := readTable(t, shareddata.Path(t, "expected", "ckmeans.tsv")), 0
	for _, row := range rows[1:] {
		file, name := row[0], row[1]
		centre, asked := row[2], row[3]
		cost, sizes := row[5], row[6]
		if testing.Short() && name == "vocab.vectors" {
			continue
		}
		var objective Objective
		require.NoError(t, objective.UnmarshalText([]byte(centre)))
		k, err := strconv.Atoi(row[4])
		require.NoError(t, err)
		var book *Codebook
		switch {
		case strings.HasSuffix(file, ".safetensors"):
			book, err = Fit(readTensor(t, file, name), k)
		case asked == "1..9":
			book, err = FitByBIC(readColumn(t, file, name), 1, 9)
		default:
			book, err = Fit(readColumn(t, file, name), k, WithObjective(objective))
		}
		require.NoError(t, err)
		require.Len(t, book.Levels, k)
		require.InEpsilon(t, parse(t, cost), book.Cost, 1e-10, name)
		if objective == Mean { // optimal medians tie
			require.Equal(t, "["+strings.ReplaceAll(sizes, ",", " ")+"]", fmt.Sprint(book.Counts), name)
		}
		checked++
	}
	require.Greater(t, checked, 10)
}

func parse(t *testing.T, text string) float64 {
	v, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return v
}

func readTable(t *testing.T, path string) [][]string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	reader := csv.NewReader(strings.NewReader(string(data)))
	if strings.HasSuffix(path, ".tsv") {
		reader.Comma = '\t'
	}
	rows, err := reader.ReadAll()
	require.NoError(t, err)
	return rows
}

func readColumn(t *testing.T, file, name string) (x []float64) {
	rows := readTable(t, shareddata.Path(t, file))
	for _, row := range rows[1:] {
		x = append(x, parse(t, row[slices.Index(rows[0], name)]))
	}
	return x
}

func readTensor(t testing.TB, file, name string) []float32 {
	f, err := input.Open(shareddata.Path(t, file), nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, f.Close()) }()
	array, err := f.Select(name)
	require.NoError(t, err)
	reader, err := array.Open()
	require.NoError(t, err)
	x := make([]float32, array.Len())
	_, err = reader.ReadFloat32(x)
	require.NoError(t, err)
	return x
}
