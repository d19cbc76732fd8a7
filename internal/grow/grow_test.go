package grow

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLongBuffersStartAtOtherPlacesInAPage(t *testing.T) {
	places := map[uintptr]bool{}
	for range 8 {
		var buf []float64
		require.Len(t, To(&buf, 10_000), 10_000)
		places[reflect.ValueOf(buf).Pointer()%4096] = true
	}
	require.Len(t, places, 8)
}
