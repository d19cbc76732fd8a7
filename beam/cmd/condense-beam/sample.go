package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// writeSample writes shards of normal values into a folder, and returns their pattern.
func writeSample(folder string) (patterns []string, err error) {
	const shards, shardLength = 4, 1_000_000
	random := rand.New(rand.NewPCG(1, 0))
	for shard := range shards {
		var text []byte
		for range shardLength {
			text = strconv.AppendFloat(text, random.NormFloat64(), 'f', 7, 64)
			text = append(text, '\n')
		}
		path := filepath.Join(folder, fmt.Sprintf("sample-%d.txt", shard))
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return nil, err
		}
	}
	return []string{filepath.Join(folder, "sample-*.txt")}, nil
}
