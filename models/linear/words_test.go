package linear

import (
	"hash/fnv"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// keysOf follows docs/model-format.md for words that are split and in lower case.
func keysOf(words ...string) (keys []uint64) {
	for i, word := range words {
		h := fnv.New64a()
		_, _ = h.Write([]byte(word))
		key := h.Sum64() << 1
		if i > 0 {
			a := keys[len(keys)-1]
			keys = append(keys, ((a^a>>32)*0x9e3779b97f4a7c15+key)|1)
		}
		keys = append(keys, key)
	}
	return keys
}

func TestWords(t *testing.T) {
	for text, words := range map[string]string{
		" \t":                       "",
		"Don’t stop,Well-Known(3)!": "don't stop , well-known ( 3 ) !",
		"ÉTÉ\u00a0Дом\r":            "été дом",
		"caf\xe9\x85 x\xff":         "caf\xe9\x85 x\xff",
		"go東京です😀😀":                  "go 東 京 で す 😀 😀",
	} {
		require.Equal(t, keysOf(strings.Fields(words)...), appendKeys(nil, text), text)
	}
	require.NotEqual(t, appendKeys(nil, "not good")[1], appendKeys(nil, "good not")[1])
}

func FuzzWords(f *testing.F) {
	f.Add("It’s \xff東, OK")
	f.Fuzz(func(t *testing.T, text string) {
		keys := appendKeys(nil, text)
		for i, key := range keys {
			require.Equal(t, i%2 == 1, isPair(key))
		}
		twice := appendKeys(nil, text+" "+text)
		if len(keys) > 0 {
			require.Equal(t, slices.Concat(keys, twice[len(keys):len(keys)+1], keys), twice)
		}
	})
}
