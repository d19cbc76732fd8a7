package main

import (
	"context"
	"errors"
)

type parserCommand struct{}

func (*parserCommand) Help() string { return "Examples:\n\n\tcondense train parser TRAIN -o MODEL" }

func (*parserCommand) Run(context.Context, *console) error { return errors.ErrUnsupported }
