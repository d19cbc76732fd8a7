package scripttest

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMatch(t *testing.T) {
	const value = `{"a": [1, 2], "b": "x", "c": null, "d": []}`
	for pattern, fault := range map[string]string{
		value: "",
		`{"a": ["<number>", "..."], "b": "<string>", "c": null, "d": []}`: "",
		`{"a": [1, 2], "b": "x", "c": null}`:                              "has the keys",
		`{"a": [1, 2], "B": "x", "c": null, "d": []}`:                     "has the keys",
		`{"a": [1, 2.000001], "b": "x", "c": null, "d": []}`:              ".a[1] is 2",
		`{"a": [1, "..."], "b": "x", "c": null, "d": []}`:                 ".a[1] is 2",
		`{"a": [1, 2], "b": "<number>", "c": null, "d": []}`:              ".b is x",
		`{"a": [1, 2], "b": "x", "c": false, "d": []}`:                    ".c is <nil>",
		`{"a": [1, 2], "b": "x", "c": null, "d": [1, "..."]}`:             ".d has 0 items",
		`{"a": {}, "b": "x", "c": null, "d": []}`:                         ".a is [1 2]",
	} {
		var got, want any
		require.NoError(t, json.Unmarshal([]byte(value), &got))
		require.NoError(t, json.Unmarshal([]byte(pattern), &want))
		if fault == "" {
			require.NoError(t, match("", got, want))
		} else {
			require.ErrorContains(t, match("", got, want), fault)
		}
	}
}
