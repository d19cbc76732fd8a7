package fit

import (
	"context"
	"errors"
	"fmt"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/saved"
	"github.com/condense-go/condense/quant"
)

// readCodebook reads the JSON of an earlier fit. It returns nil if there is no path.
func readCodebook(ctx context.Context, c *console.Console, path string) (*quant.Classes, error) {
	if path == "" {
		return nil, nil
	}
	classes, err := console.Read(ctx, c, path, saved.Read)
	if _, ok := errors.AsType[saved.FormatError](err); ok {
		return nil, fmt.Errorf("%w; save one with fit --json", err)
	}
	if err != nil {
		return nil, fmt.Errorf("--codebook: %w", err)
	}
	return classes, nil
}
