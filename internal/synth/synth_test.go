package synth

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestValuesFollowTheSeed(t *testing.T) {
	for _, name := range Names() {
		first, err := Values(name, 500, 1)
		require.NoError(t, err)
		again, _ := Values(name, 500, 1)
		other, _ := Values(name, 500, 2)
		require.Len(t, first, 500)
		require.Equal(t, first, again, name)
		require.NotEqual(t, first, other, name)
	}
}

func TestUnknownNameListsTheKnown(t *testing.T) {
	_, err := Values("gaussian", 1, 1)
	require.ErrorContains(t, err, "normal, lognormal")
}
