package lm_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/lm"
)

// arpaWithoutSuffix lists "a b c" but not "b c", as SRILM's pruning may.
const arpaWithoutSuffix = `\data\
ngram 1=6
ngram 2=3
ngram 3=2

\1-grams:
-1	</s>	0
-99	<s>	-0.5
-2	<unk>	0
-0.5	a	-0.25
-0.75	b	-0.125
-1.5	c	0

\2-grams:
-0.25	<s> a	-0.0625
-0.375	a b	0.5
-0.625	b </s>	0

\3-grams:
-0.125	<s> a b
-0.03125	a b c

\end\
`

func TestAnARPAFileBacksOff(t *testing.T) {
	model := train(t, lm.Settings{Dense: true}, arpaWithoutSuffix)
	for words, want := range map[string]float64{
		"a":         -0.5,
		"<s> a":     -0.25,
		"<s> a b":   -0.125,
		"<s> a b c": -0.03125,
		"b c":       -0.125 - 1.5,
		"a b </s>":  0.5 - 0.625,
		"<s> a c":   -0.0625 - 0.25 - 1.5,
		"<s> a x":   -0.0625 - 0.25 - 2,
		"a b c a":   -0.5,
		"x b </s>":  -0.625,
	} {
		require.Equal(t, want, score(model, strings.Fields(words)...), words)
	}
	require.Equal(t, arpaWithoutSuffix, exported(t, model))
}

func TestExportAndImportChangeNothing(t *testing.T) {
	text := randomText(1, 200, 50) + "naïve caf\xe9 1e5 -0.5 \\end\\ \\data\\ a\u00a0b\n"
	for order := 1; order <= lm.MaxOrder; order++ {
		for _, s := range []lm.Settings{{Dense: true}, {Bits: 3}, {Prune: []int{10_000}}} {
			s.Order = order
			model := train(t, s, text)
			arpa := exported(t, model)
			again := train(t, lm.Settings{Dense: s.Dense, Bits: s.Bits}, arpa)
			require.Equal(t, evaluate(t, model.Verbatim(), text).Log10, evaluate(t, again.Verbatim(), text).Log10)
			if order > 1 {
				require.Equal(t, arpa, exported(t, again))
			}
		}
	}
}

func TestARPAFilesAsToolsWriteThem(t *testing.T) {
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(arpaWithoutSuffix) }
	for name, arpa := range map[string]string{
		"gzipped":          gzipped(t, arpaWithoutSuffix),
		"CRLF":             replaced("\n", "\r\n"),
		"spaces":           replaced("\t", "  ", "=", " =  "),
		"no zero backoffs": replaced("\t0\n", "\n"),
		"no blank lines":   replaced("\n\n", "\n"),
		"capitals":         replaced("data", "DATA", "gram", "GRAM", "end", "END"),
		"minus infinity":   replaced("-99", "-inf"),
		"exponents":        replaced("-0.125", "-1.25E-01"),
		"CMU's unknown":    replaced("<unk>", "<UNK>"),
		"a title":          "made by a toolkit\n\n" + arpaWithoutSuffix,
		"a byte order":     "\ufeff" + arpaWithoutSuffix,
		"no last newline":  strings.TrimSpace(arpaWithoutSuffix),
	} {
		require.Equal(t, arpaWithoutSuffix, exported(t, train(t, lm.Settings{Dense: true}, arpa)), name)
	}

	var note string
	model := train(t, lm.Settings{Note: func(n string) { note = n }}, replaced("-2\t<unk>\t0\n", "", "1=6", "1=5"))
	require.Contains(t, note, "lacks <unk>")
	require.Equal(t, -100.0, score(model, "x"))
}

func TestARPAFaultsNameTheirLine(t *testing.T) {
	for _, c := range []struct {
		old, new string
		line     int
		message  string
	}{
		{"\\data\\\n", "", 5, `before any \data\`},
		{"ngram 2=3", "ngram 3=3", 3, `expected "ngram 2=COUNT"`},
		{"2=3", "2=-3", 3, `expected "ngram 2=COUNT"`},
		{"2=3", "2=99999999999999999999", 3, "more than the"},
		{"2=3", "2=4", 19, "there are 3 2-grams, but the header says 4"},
		{"2=3", "2=2", 17, "more 2-grams than the header's 2"},
		{"3=2\n", "3=2\nngram 4=0\nngram 5=0\nngram 6=0\nngram 7=0\n", 8, "at most 6"},
		{"\\end\\", "\\4-grams:", 23, `expected \end\`},
		{"\\2-grams:", "\\3-grams:", 14, `expected \2-grams:`},
		{"-1\t</s>", "-1\td", 14, "lack <s> or </s>"},
		{"-1.5\tc", "-1.5\tb", 12, `"b" is listed twice`},
		{"-1.5\tc", "-1.5\t<s>", 12, `"<s>" is listed twice`},
		{"-1.5", "1.5", 12, "above 0"},
		{"-1.5", "NaN", 12, "not a number"},
		{"-1.5", "-1,5", 12, "not a number"},
		{"a b\t0.5", "a b\tinf", 16, "too large"},
		{"a b\t0.5", "a", 16, "has 1 words"},
		{"a b\t0.5", "a b c 0.5", 16, "expected a backoff"},
		{"a b\t0.5", "a z", 16, `"z" is not among the 1-grams`},
		{"b </s>", "a b", 17, `"a b" is listed twice`},
		{"a b c", "b a c", 21, `context "b a"`},
		{"a b c", "a b c\t-1", 21, "no order is higher"},
		{"\\end\\\n", "\\end\\\nmore\n", 24, `follows \end\`},
	} {
		_, err := tryTraining(t, lm.Settings{}, strings.Replace(arpaWithoutSuffix, c.old, c.new, 1))
		var fault *corpus.LineError
		require.ErrorAs(t, err, &fault, c.new)
		require.ErrorContains(t, err, c.message)
		require.Equal(t, c.line, fault.Line, err)
	}
}

func TestAnARPAFileCutAnywhereIsRefused(t *testing.T) {
	for end := len(`\data\`); end < len(arpaWithoutSuffix)-1; end++ {
		_, err := tryTraining(t, lm.Settings{}, arpaWithoutSuffix[:end])
		var fault *corpus.LineError
		require.ErrorAs(t, err, &fault, arpaWithoutSuffix[:end])
		require.Equal(t, strings.Count(arpaWithoutSuffix[:end-1], "\n")+1, fault.Line, err)
	}
}

func TestARPACountsAreNotTrusted(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, count := range []string{"1=6", "2=3", "3=2"} {
		_, err := tryTraining(t, lm.Settings{}, strings.Replace(arpaWithoutSuffix, count, count[:2]+"500000000", 1))
		require.ErrorContains(t, err, "the header says 500000000")
	}
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(10e6))
}

func TestWhatAnARPAFileCannotGive(t *testing.T) {
	for message, s := range map[string]lm.Settings{
		"no counts to prune": {Prune: []int{0, 1}},
		"no text for LSA":    {LSA: 2},
		"has order 3, not 2": {Order: 2},
	} {
		_, err := tryTraining(t, s, arpaWithoutSuffix)
		require.ErrorContains(t, err, message)
	}
	for _, texts := range [][]string{{"a b\n", arpaWithoutSuffix}, {arpaWithoutSuffix, "a b\n"}} {
		_, err := tryTraining(t, lm.Settings{}, texts...)
		require.ErrorContains(t, err, "cannot be joined")
	}
}

// Whatever trains, from text or from ARPA, exports a file that gives the same model.
func FuzzTrain(f *testing.F) {
	f.Add(arpaWithoutSuffix)
	f.Add("<s> a b </s>\r\nb <unk> a\n\nc\n")
	f.Add(gzipped(f, "a b\n"))
	f.Fuzz(func(t *testing.T, input string) {
		s := lm.Settings{Bits: 2, MemoryLimit: 10e6}
		model, err := tryTraining(t, s, input)
		if err != nil || model.Order() == 1 {
			return
		}
		arpa := exported(t, model)
		require.Equal(t, model.Counts(), train(t, s, arpa).Counts())
	})
}
