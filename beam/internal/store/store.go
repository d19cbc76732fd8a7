// Package store lists, reads and writes files on Beam's file systems.
package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local" // paths without a scheme
)

// withSystem opens the file system of a path for the length of a call.
func withSystem(ctx context.Context, path string, use func(filesystem.Interface) error) error {
	system, err := filesystem.New(ctx, path)
	if err != nil {
		return err
	}
	return errors.Join(use(system), system.Close())
}

// List returns the files that match any of the patterns, sorted and each once. Every pattern must match.
func List(ctx context.Context, patterns []string) ([]string, error) {
	var all []string
	for _, pattern := range patterns {
		err := withSystem(ctx, pattern, func(system filesystem.Interface) error {
			paths, err := system.List(ctx, pattern)
			if err == nil && len(paths) == 0 {
				return errors.New("no file matches")
			}
			all = append(all, paths...)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

// Write writes a file whole or not at all. An object store does so by itself, and where files
// can be renamed it goes by way of a temporary one.
func Write(ctx context.Context, path string, data []byte) error {
	return withSystem(ctx, path, func(system filesystem.Interface) error {
		renamer, canRename := system.(filesystem.Renamer)
		if !canRename {
			return filesystem.Write(ctx, system, path, data)
		}
		temporary := path + "." + rand.Text() + ".tmp"
		err := filesystem.Write(ctx, system, temporary, data)
		if err == nil {
			err = renamer.Rename(ctx, temporary, path)
		}
		if remover, canRemove := system.(filesystem.Remover); err != nil && canRemove {
			_ = remover.Remove(ctx, temporary) // err says more
		}
		return err
	})
}
