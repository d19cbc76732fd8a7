//go:build !linux

package nettest

import "errors"

func isolate() (status int, err error) { return -1, errors.New("only Linux has them") }
