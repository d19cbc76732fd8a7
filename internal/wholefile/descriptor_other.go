//go:build !unix

package wholefile

import (
	"errors"
	"os"
)

// Here no path names a descriptor.
func (*Target) findDescriptor(_, _ string) (bool, error) { return false, nil }

func duplicate(int, string) (*os.File, error) { return nil, errors.ErrUnsupported }
