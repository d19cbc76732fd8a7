// Package saved reads the JSON of an earlier fit.
package saved

import (
	"bytes"
	"errors"
	"io"

	"github.com/condense-go/condense/internal/textio"
	"github.com/condense-go/condense/quant"
)

// maxSize is several times what 65,536 levels and their curve take.
const maxSize = 64 << 20

// FormatError means that the text was read, and is no codebook.
type FormatError struct{ error }

// Read returns the codebook, with its breaks if it has any.
func Read(r io.Reader) (*quant.Classes, error) {
	text, err := io.ReadAll(io.LimitReader(textio.Decode(r), maxSize)) // PowerShell's > saves UTF-16
	if err != nil {
		return nil, err
	}
	classes := new(quant.Classes)
	if err := classes.UnmarshalJSON(bytes.TrimSpace(text)); err != nil {
		return nil, FormatError{err}
	}
	if len(classes.Codebook.Levels) == 0 {
		return nil, FormatError{errors.New("not a codebook: it has no levels")}
	}
	return classes, nil
}
