package grammar_test

import (
	"encoding/binary"
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/grammar"
)

func TestAStoredModelParsesAsItDid(t *testing.T) {
	const tree = "(TOP (S (NP (PRP he)) (VP (VBZ sees) (NP (NP (DT the) (NN cook)) " +
		"(PP (IN of) (NP (DT a) (NN ship)))) (PP (IN with) (NP (PRP her)))) (. .)))"
	model := stored(t)
	require.Equal(t, tree, parse(t, model, readTrees(t, tree)[0].Tagged()).Tree.String())
	data, err := model.MarshalBinary()
	require.NoError(t, err)
	require.Equal(t, readFile(t, "testdata/grammar-v2.model"), data)

	_, err = grammar.Load(readFile(t, "../lm/testdata/lm-v2.model"))
	require.ErrorContains(t, err, "not a grammar")
}

// useDamaged mends the checksum, so that damage reaches all that reads a model. It reports whether the file opens.
func useDamaged(t *testing.T, body []byte) bool {
	model, err := grammar.Load(binary.LittleEndian.AppendUint32(body, crc32.ChecksumIEEE(body)))
	if err != nil {
		return false
	}
	parse(t, model, tagged("the/DT cook/? sees/VBZ a/DT ship/NN of/IN him/PRP ./."))
	_, _ = model.Parse(t.Context(), corpus.Tagged{Tokens: model.Split("he sings.")})
	return true
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	data, opened := string(readFile(t, "testdata/grammar-v2.model")), map[bool]int{}
	step := 1
	if testing.Short() {
		step = 31
	}
	for at := 0; at < len(data)-crc32.Size; at += step {
		body := []byte(data[:len(data)-crc32.Size])
		body[at] ^= 1 << (at / 8 % 8)
		opened[useDamaged(t, body)]++
	}
	require.Len(t, opened, 2)
}

func FuzzLoad(f *testing.F) {
	data := readFile(f, "testdata/grammar-v2.model")
	f.Add(string(data[:len(data)-crc32.Size]))
	f.Fuzz(func(t *testing.T, body string) { useDamaged(t, []byte(body)) })
}
