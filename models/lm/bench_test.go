package lm_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/lm"
)

// These benchmarks compare with KenLM if its programs are on PATH. Run them on one core:
//
//	taskset -c 0 go test ./models/lm -run '^$' -bench . -benchtime 1x

func hasKenLM() bool {
	_, err := exec.LookPath("lmplz")
	return err == nil
}

func runKenLM(t testing.TB, stdin []byte, program string, args ...string) []byte {
	command := exec.Command(program, args...)
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(stdin), &stderr
	output, err := command.Output()
	require.NoError(t, err, stderr.String())
	return output
}

func seconds(f func()) float64 {
	runtime.GC()
	start := time.Now()
	f()
	return time.Since(start).Seconds()
}

// lmplzSeconds is, without KenLM, nine sorts of as many values as there are words.
func lmplzSeconds(b *testing.B, text []byte) float64 {
	if hasKenLM() {
		folder := b.TempDir()
		return seconds(func() {
			runKenLM(b, text, "lmplz", "-o", "3", "-S", "1G", "-T", folder, "--arpa", os.DevNull)
		})
	}
	b.Log("KenLM is not on PATH, so nine sorts stand in for lmplz")
	values := make([]float64, bytes.Count(text, []byte(" "))+bytes.Count(text, []byte("\n")))
	r := rand.New(rand.NewPCG(1, 2))
	for i := range values {
		values[i] = r.NormFloat64()
	}
	return 9 * seconds(func() { slices.Sort(values) })
}

func BenchmarkTrain(b *testing.B) {
	text := novels(b)
	peer := lmplzSeconds(b, []byte(text))
	for _, bits := range []int{8, 4} {
		b.Run("bits="+strconv.Itoa(bits), func(b *testing.B) {
			for b.Loop() {
				ours := seconds(func() { train(b, lm.Settings{Bits: bits, Threads: 1}, text) })
				b.ReportMetric(peer, "lmplz-s")
				b.ReportMetric(ours/peer, "time/lmplz")
			}
		})
	}
	b.Run("bits=4,lsa=300", func(b *testing.B) {
		for b.Loop() {
			var lsaStart time.Time
			s := lm.Settings{Bits: 4, LSA: 300, Threads: 1, Progress: func(stage string) {
				if lsaStart.IsZero() && strings.Contains(stage, "LSA") {
					lsaStart = time.Now()
				}
			}}
			ours := seconds(func() { train(b, s, text) })
			b.ReportMetric(time.Since(lsaStart).Seconds()/peer, "LSA/lmplz")
			b.ReportMetric(ours/peer, "time/lmplz")
		}
	})
}

// The programs take turns, and in each they score the held-out text so many times.
const scoringTurns, scoringRounds = 9, 10

// BenchmarkScore times words that are already numbers, as kenlm_benchmark does. KenLM gets the same n-grams.
func BenchmarkScore(b *testing.B) {
	model, text := train(b, lm.Settings{Bits: 4}, novels(b)), heldOut(b)
	var words []lm.Word
	for _, field := range strings.Fields(strings.ReplaceAll(text, "\n", " </s> ")) {
		word, _ := model.Word(field)
		words = append(words, word)
	}
	peers := map[string][]string{"trie": {"-q", "4", "-b", "4", "trie"}, "probing": {"probing"}}
	folder := b.TempDir()
	if hasKenLM() {
		arpa := filepath.Join(folder, "arpa")
		require.NoError(b, os.WriteFile(arpa, []byte(exported(b, model)), 0o600))
		for name, args := range peers {
			runKenLM(b, nil, "build_binary", append(args, arpa, filepath.Join(folder, name))...)
		}
	}
	b.Run("words", func(b *testing.B) {
		times := map[string][]float64{}
		for range scoringTurns {
			ours := seconds(func() { scoreRounds(model, words) }) / float64(scoringRounds*len(words))
			times[""] = append(times[""], ours)
			for name := range peers {
				if hasKenLM() {
					times[name] = append(times[name], kenLMSecondsPerWord(b, filepath.Join(folder, name), text))
				}
			}
		}
		ours := median(times[""])
		delete(times, "")
		b.ReportMetric(1e9*ours, "ns/word")
		for name, theirs := range times {
			b.ReportMetric(ours/median(theirs), "time/"+name)
		}
	})
}

func median(x []float64) float64 { return slices.Sorted(slices.Values(x))[len(x)/2] }

func scoreRounds(model *lm.Model, words []lm.Word) (sum float64) {
	start := model.Start()
	state := start
	for range scoringRounds {
		for _, word := range words {
			var log10 float64
			log10, state = model.Score(state, word)
			sum += log10
			if word == model.End() {
				state = start
			}
		}
	}
	return sum
}

func kenLMSecondsPerWord(b *testing.B, binary, text string) float64 {
	numbers := runKenLM(b, []byte(text), "kenlm_benchmark", "-v", "-m", binary)
	report := runKenLM(b, bytes.Repeat(numbers, scoringRounds), "kenlm_benchmark", "-q", "-t", "1", "-m", binary)
	match := regexp.MustCompile(`Seconds per query excluding load, CPU: (\S+)`).FindSubmatch(report)
	require.NotNil(b, match, string(report))
	perWord, err := strconv.ParseFloat(string(match[1]), 64)
	require.NoError(b, err)
	return perWord
}
