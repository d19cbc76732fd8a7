package main

import (
	"context"
	"errors"
)

type parserEvalFlags struct{}

func (*evalCommand) runParser(context.Context, *console, *modelFile) error {
	return errors.ErrUnsupported
}
