// Package layout tests that each package imports only what its place allows.
package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	module = "github.com/condense-go/condense/"
	root   = "../.."
)

// mayImport lists, for each folder, the other folders of ours that it may import.
var mayImport = map[string][]string{
	"gen":          {},
	"asm":          {},
	"kernels":      {"asm"},
	"quant":        {"kernels", "internal/parallel", "internal/grow"},
	"quant/packed": {"solver", "quant", "kernels", "internal"},
	"solver":       {"quant", "kernels"},
	"files":        {"solver", "quant", "quant/packed", "internal"},
	"models":       {"solver", "quant", "quant/packed", "kernels", "internal"},
	"beam":         {"quant", "files"},
	"internal":     {},
	"cmd":          {"kernels", "quant", "quant/packed", "solver", "files", "models", "internal"},
	// This holds only tests.
	"internal/misuse": {"quant", "quant/packed", "solver", "files", "models"},
}

// roomOf returns the innermost folder of the table that holds dir, or "".
func roomOf(dir string) string {
	for ; dir != "."; dir = path.Dir(dir) {
		if _, ok := mayImport[dir]; ok {
			return dir
		}
	}
	return ""
}

// allowed reports whether a file may import a package. Tests may also use the
// helpers in internal.
func allowed(file, imported string) bool {
	from := roomOf(path.Dir(file))
	dir, ours := strings.CutPrefix(imported, module)
	switch {
	case from == "" || imported == "C":
		return false
	case !ours:
		return from != "asm" && (from == "cmd" || !strings.HasPrefix(imported, "gonum.org/v1/plot"))
	}
	to := roomOf(dir)
	isListed := slices.Contains(mayImport[from], to) || slices.Contains(mayImport[from], dir)
	return to == from || isListed || to == "internal" && strings.HasSuffix(file, "_test.go")
}

func TestRules(t *testing.T) {
	require.True(t, allowed("quant/packed/a.go", module+"internal/input"))
	require.True(t, allowed("quant/a_test.go", module+"internal/synth"))
	require.False(t, allowed("quant/internal/dp/a.go", module+"internal/synth"))
	require.False(t, allowed("solver/a.go", module+"quant/packed"))
	require.False(t, allowed("internal/npy/a.go", module+"quant"))
	require.False(t, allowed("models/linear/a.go", "gonum.org/v1/plot"))
	require.False(t, allowed("tools/a.go", "fmt"))
	require.False(t, allowed("kernels/a.go", "C"))
}

// eachGoFile parses the files, and does not build them, so that no build tag hides one.
func eachGoFile(t *testing.T, visit func(name string, positions *token.FileSet, file *ast.File)) {
	files := 0
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata"):
			return fs.SkipDir
		case path.Ext(name) != ".go":
			return nil
		}
		source, err := os.ReadFile(filepath.Join(root, name))
		require.NoError(t, err)
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, name, source, parser.SkipObjectResolution)
		require.NoError(t, err)
		visit(name, positions, file)
		files++
		return nil
	}))
	require.Greater(t, files, len(mayImport))
}

func TestImports(t *testing.T) {
	eachGoFile(t, func(name string, _ *token.FileSet, file *ast.File) {
		for _, spec := range file.Imports {
			if imported, _ := strconv.Unquote(spec.Path.Value); !allowed(name, imported) {
				t.Errorf("%s may not import %s", name, imported)
			}
		}
	})
}

func TestCoreLinksLittle(t *testing.T) {
	args := []string{"list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}"}
	for _, core := range []string{"kernels", "quant", "solver"} {
		if _, err := os.Stat(filepath.Join(root, core)); err == nil {
			args = append(args, module+core)
		}
	}
	for _, system := range []string{"linux", "darwin", "windows"} {
		list := exec.CommandContext(t.Context(), "go", args...)
		list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH=amd64"), t.Output()
		out, err := list.Output()
		require.NoError(t, err)
		require.Contains(t, string(out), path.Clean(module))
		require.Subset(t, []string{path.Clean(module), "github.com/klauspost/cpuid/v2", "golang.org/x/sys"},
			strings.Fields(string(out)))
	}
}
