package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/files"
)

func TestInspect(t *testing.T) {
	inModelFolder(t)
	report := packLine(t, "in -o packed --bits 2")
	plain := parseJSON[files.Contents](t, condenseLine(t, "inspect in --json"))
	require.Equal(t, files.TensorInfo{Name: "a/w", Type: "float32", Shape: []int64{71, 33}, Weights: 2343},
		plain.Tensors[0])
	require.Equal(t, "F8_E4M3", plain.Tensors[10].Type)
	require.Equal(t, "pt", plain.Metadata["format"])

	want := plain
	want.Format = "packed"
	want.Version = 2
	want.Original = "safetensors"
	want.Bytes = report.OutputBytes
	for i, row := range report.Tensors {
		if row.Copied == "" {
			want.Tensors[i].Bits, want.Tensors[i].BitsPerWeight = 2, row.BitsPerWeight
		}
	}
	require.Equal(t, want, parseJSON[files.Contents](t, condenseLine(t, "inspect packed --json")))

	text := condenseLine(t, "inspect packed").succeeds(t)
	require.Regexp(t, `(?m)^a/w +float32 +71x33 +2,343 +2 +2\.\d+$`, text)
	require.Contains(t, text, `note: <é>\n\x1b`)

	saveShards(t, "two.safetensors")
	require.Regexp(t, `(?m)^c +float32 +40x70 +2,800 +two.safetensors$`, condenseLine(t, "inspect model").succeeds(t))
	require.Regexp(t, `(?m)^format +text\n(.*\n)*- +float64 +3 +3$`, condense(t, "1 2\n3", "inspect", "-").succeeds(t))
	require.Regexp(t, `(?m)^- +\|S3 +scalar +1$`,
		condense(t, string(npyFile("|S3", "False", "()", []byte("abc"))), "inspect", "-").succeeds(t))
	condense(t, "1\n2\nx", "inspect", "-").fails(t, "line 3")
}
