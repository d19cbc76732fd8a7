package main

import (
	"context"
	"errors"
)

type parserPredictFlags struct{}

func (*predictCommand) runParser(context.Context, *console, *modelFile) error {
	return errors.ErrUnsupported
}
