package main

import (
	"context"
	"errors"
)

type taggerCommand struct{}

func (*taggerCommand) Help() string { return "Examples:\n\n\tcondense train tagger TRAIN -o MODEL" }

func (*taggerCommand) Run(context.Context, *console) error { return errors.ErrUnsupported }
