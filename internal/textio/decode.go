// Package textio turns a file's bytes into text, and text into lines.
package textio

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode drops a byte-order mark, and turns the UTF-16 that follows one into UTF-8.
// Other bytes pass as they are.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, &eagerDecoder{Transformer: unicode.BOMOverride(transform.Nop)})
}

// eagerDecoder is unicode.BOMOverride, but does not wait for three bytes if the first
// begins no mark. On a pipe, a short first line would otherwise get no answer.
type eagerDecoder struct {
	transform.Transformer
	started bool
}

func (d *eagerDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const leastMarkByte = 0xef // marks start with EF, FE or FF
	if !d.started && len(src) > 0 {
		d.started = true
		atEOF = atEOF || src[0] < leastMarkByte
	}
	return d.Transformer.Transform(dst, src, atEOF)
}
