package input

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/packfile"
)

// weightsName matches the files in which frameworks keep weights, and their indexes.
var weightsName = regexp.MustCompile(`(?i)\.(safetensors|bin|pt|pth|ckpt|h5|keras|msgpack|ot|onnx|onnx_data|tflite|` +
	`gguf|mlmodel|calibration)(\.index(\.\w+)?\.json)?$`)

// moduleName matches the folders of sentence-transformers' modules, such as 2_Dense, whose weights the model needs.
var moduleName = regexp.MustCompile(`^\d+_[A-Za-z]`)

// Neighbours lists the files beside a model that was opened by its folder, by their paths within that.
// Other weights are left out, and so are the folders that hold any. Hidden files are in neither list.
func (f *File) Neighbours() (kept, leftOut []string, err error) {
	if f.folder == "" {
		return nil, nil, nil
	}
	kept, leftOut, err = f.neighboursIn("", false)
	return slices.DeleteFunc(kept, f.owns), slices.DeleteFunc(leftOut, f.owns), err
}

// Folder describes the folder by which the model was opened, or is nil.
func (f *File) Folder() fs.FileInfo {
	if f.folder == "" {
		return nil
	}
	info, _ := fs.Stat(f.fsys, f.folder)
	return info
}

func (f *File) owns(name string) bool {
	return name == filepath.Base(f.name) ||
		slices.ContainsFunc(f.origin.Parts, func(p packfile.Part) bool { return filepath.Clean(p.Name) == name })
}

func (f *File) neighboursIn(folder string, withWeights bool) (kept, leftOut []string, err error) {
	entries, err := fs.ReadDir(f.fsys, join(f.fsys, f.folder, folder))
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if entry.IsDir() {
			inner, weights, err := f.neighboursIn(name, withWeights || moduleName.MatchString(name))
			switch {
			case err != nil:
				return nil, nil, err
			case slices.ContainsFunc(weights, f.owns):
				kept, leftOut = append(kept, inner...), append(leftOut, weights...)
			case len(weights) > 0:
				leftOut = append(leftOut, name+string(filepath.Separator))
			default:
				kept = append(kept, inner...)
			}
			continue
		}
		// This follows a link to a file: Hugging Face's cache is made of them.
		info, err := fs.Stat(f.fsys, join(f.fsys, f.folder, name))
		if err == nil && info.Mode().IsRegular() && (withWeights || !weightsName.MatchString(name)) {
			kept = append(kept, name)
		} else {
			leftOut = append(leftOut, name)
		}
	}
	return kept, leftOut, err
}

// OpenNeighbour opens a file that Neighbours keeps.
func (f *File) OpenNeighbour(name string) (fs.File, error) {
	return f.fsys.Open(join(f.fsys, f.folder, name))
}

// Unlisted returns the .safetensors files that lie beside an index of shards, and are not in it.
func (f *File) Unlisted() []string {
	if f.origin.Index == nil {
		return nil
	}
	index := f.sources[0]
	entries, _ := fs.ReadDir(index.fsys, join(index.fsys, filepath.Dir(index.path), "")) // it serves only a note
	return slices.DeleteFunc(namesEndingIn(entries, ".safetensors"), f.owns)
}
