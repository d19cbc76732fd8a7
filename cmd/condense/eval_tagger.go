package main

import (
	"context"
	"errors"
)

type taggerEvalFlags struct{}

func (*evalCommand) runTagger(context.Context, *console, *modelFile) error {
	return errors.ErrUnsupported
}
