package bench

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// calleeName finds the function in f or f[T], and the package in asm.F.
var calleeName = regexp.MustCompile(`^\w+`)

// kernelNames lists the exported functions of package kernels that lead to assembly.
func kernelNames(t *testing.T) (names []string) {
	paths, err := filepath.Glob("../../../../kernels/*.go")
	require.NoError(t, err)
	callers := map[string][]*ast.FuncDecl{}
	isTest := func(path string) bool { return strings.HasSuffix(path, "_test.go") }
	for _, path := range slices.DeleteFunc(paths, isTest) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok {
				for node := range ast.Preorder(f.Body) {
					if call, ok := node.(*ast.CallExpr); ok {
						name := calleeName.FindString(types.ExprString(call.Fun))
						callers[name] = append(callers[name], f)
					}
				}
			}
		}
	}
	for reached := callers["asm"]; len(reached) > 0; reached = reached[1:] {
		f := reached[0]
		if !f.Name.IsExported() {
			reached = append(reached, callers[f.Name.Name]...)
			delete(callers, f.Name.Name)
		} else if f.Recv == nil {
			names = append(names, f.Name.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func TestBenchCallsEveryKernel(t *testing.T) {
	names := kernelNames(t)
	require.Contains(t, names, "PrefixSum")
	for _, call := range kernelCalls() {
		names = slices.DeleteFunc(names, func(name string) bool { return name == strings.Fields(call.name)[0] })
	}
	require.Empty(t, names, "add these to kernelCalls")
}

func TestPlainReadTouchesEveryValue(t *testing.T) {
	for i := range 21 {
		x := make([]float64, 21)
		x[i] = 1
		require.NotZero(t, plainRead(x))
	}
}
