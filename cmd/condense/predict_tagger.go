package main

import (
	"context"
	"errors"
)

type taggerPredictFlags struct{}

func (*predictCommand) runTagger(context.Context, *console, *modelFile) error {
	return errors.ErrUnsupported
}
