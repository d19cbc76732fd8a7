package files

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/textio"
	"github.com/condense-go/condense/internal/wholefile"
)

// packedSuffix ends the name of a folder's packed file, so that no runtime takes it for the weights.
const packedSuffix = ".packed.safetensors"

// stem returns the name of the model's file without its extensions, or "model" if it is a stream.
func (f *File) stem() string {
	name := filepath.Base(f.Name())
	for _, suffix := range []string{packedSuffix, ".safetensors.index.json", filepath.Ext(name)} {
		if stem, found := strings.CutSuffix(name, suffix); found && stem != "" && suffix != "" {
			return stem
		}
	}
	return "model"
}

// addInFolder stages the files that lie beside the model, and then decides where in the folder its own file goes.
func (f *File) addInFolder(ctx context.Context, ledger *wholefile.Ledger, folder, name string, warn func(error)) (
	*wholefile.Output, error,
) {
	if err := f.carryNeighbours(ctx, ledger, folder, warn); err != nil {
		return nil, err
	}
	return ledger.AddOutputInside(folder+string(filepath.Separator), name)
}

// carryNeighbours stages a copy of the config, tokenizer and other files of a model that was opened by its folder.
func (f *File) carryNeighbours(ctx context.Context, ledger *wholefile.Ledger, folder string, warn func(error)) error {
	if own := f.in.Folder(); own != nil {
		if target, err := os.Stat(folder); err == nil && os.SameFile(own, target) {
			return fmt.Errorf("the output %s is the input's own folder; name another", folder)
		}
	}
	kept, leftOut, err := f.in.Neighbours()
	if err != nil {
		return err
	}
	unlisted := f.in.Unlisted() // which have a note of their own
	leftOut = slices.DeleteFunc(leftOut, func(name string) bool { return slices.Contains(unlisted, name) })
	if len(leftOut) > 0 && warn != nil {
		own := filepath.Dir(f.Name())
		warn(fmt.Errorf("%s: left out, since they are other weights or not plain files: %s", own, someOf(leftOut)))
	}
	for _, name := range kept {
		if err := f.carry(ctx, ledger, folder, name); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) carry(ctx context.Context, ledger *wholefile.Ledger, folder, name string) error {
	file, err := f.in.OpenNeighbour(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // only read
	if err := ledger.AddInput(name, input.InfoOf(file)); err != nil {
		return err
	}
	out, err := ledger.AddOutputInside(folder+string(filepath.Separator), name)
	if err != nil {
		return err
	}
	return ledger.Write(out, func(w io.Writer) error {
		_, err := io.Copy(w, textio.Cancellable(ctx, file))
		return err
	})
}

// someOf quotes the first few names.
func someOf(names []string) string {
	const most = 5
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, fmt.Sprintf("%.200q", name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-most)
	}
	return strings.Join(quoted, ", ")
}
