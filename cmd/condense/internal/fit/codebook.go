package fit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/internal/textio"
	"github.com/condense-go/condense/quant"
)

// maxCodebookSize is several times what 65,536 levels and their curve take.
const maxCodebookSize = 64 << 20

// readCodebook reads the JSON of an earlier fit. It returns nil if there is no path.
func readCodebook(ctx context.Context, c *console.Console, path string) (*quant.Classes, error) {
	if path == "" {
		return nil, nil
	}
	text, err := console.Read(ctx, c, path, func(r io.Reader) ([]byte, error) {
		return io.ReadAll(io.LimitReader(textio.Decode(r), maxCodebookSize)) // PowerShell's > saves UTF-16
	})
	if err != nil {
		return nil, fmt.Errorf("--codebook: %w", err)
	}
	saved := new(quant.Classes)
	err = saved.UnmarshalJSON(bytes.TrimSpace(text))
	if err == nil && len(saved.Codebook.Levels) == 0 {
		err = errors.New("not a codebook: it has no levels")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save one with fit --json", path, err)
	}
	return saved, nil
}
