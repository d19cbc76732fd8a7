package hashing

import (
	"hash/fnv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Stored models hold these values. A failure here is never mended by changing them.
func TestTextHashesStay(t *testing.T) {
	for text, want := range map[string][4]uint64{
		"":        {0xcbf29ce484222325, 0xcbf29ce484222325, 0xcbf29ce484222325, 0xf52a15e9a9b5e89b},
		"a":       {0xaf63dc4c8601ec8c, 0xaf63dc4c8601ec8c, 0xaf63dc4c8601ec8c, 0x02c0bdbf481420f8},
		"Été’s":   {0xb4c450f6aa8bed79, 0xc7509492a1791a8d, 0x5ede2566930d9e6f, 0x3b944da341a25864},
		"caf\xe9": {0xb538f990e85962dc, 0xb538f990e85962dc, 0xb521e590e8322be0, 0x4156fb6317ffca1d},
	} {
		require.Equal(t, want, [4]uint64{TextV1(text), TextV2(text), RunesV2([]rune(text)), TextV3(text)}, "%q", text)
	}
}

func TestJoinsStay(t *testing.T) {
	const key, next = 0x0123456789abcdee, 0xfedcba9876543211
	require.Equal(t, uint64(0xafab316d3a43c14f), JoinV1(key, next))
	require.Equal(t, uint64(0xafab316d3a43c14e), JoinV2(key, next))
	require.Equal(t, uint64(0x6d38e89691f75e97), JoinV3(key, next))
	require.Equal(t, uint64(0x485156a62597b055), Mix(key))
}

func TestTextV2IsTheStandardFNV(t *testing.T) {
	const text = "Été’s caf\xe9"
	standard := fnv.New64a()
	_, err := standard.Write([]byte(text))
	require.NoError(t, err)
	require.Equal(t, standard.Sum64(), TextV2(text))
}
