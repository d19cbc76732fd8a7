package layout

import (
	"go/ast"
	"go/token"
	"testing"
)

// isDeclaration reports whether the statement before a header's condition only declares variables.
func isDeclaration(init ast.Stmt) bool {
	assignment, ok := init.(*ast.AssignStmt)
	return init == nil || ok && assignment.Tok == token.DEFINE
}

// styleFault says what is wrong with a node, or returns "". No linter has these rules.
func styleFault(node ast.Node) string {
	const hidden = "this statement always runs, so put it on a line of its own"
	switch node := node.(type) {
	case *ast.IfStmt:
		if !isDeclaration(node.Init) {
			return hidden
		}
	case *ast.SwitchStmt:
		if !isDeclaration(node.Init) {
			return hidden
		}
	case *ast.ForStmt:
		if _, isCall := node.Init.(*ast.ExprStmt); isCall {
			return hidden
		}
	case *ast.AssignStmt:
		if len(node.Rhs) > 2 {
			return "assign at most two values in one statement"
		}
	}
	return ""
}

func TestOneStepALine(t *testing.T) {
	eachGoFile(t, func(_ string, positions *token.FileSet, file *ast.File) {
		ast.Inspect(file, func(node ast.Node) bool {
			if fault := styleFault(node); fault != "" {
				t.Errorf("%s: %s", positions.Position(node.Pos()), fault)
			}
			return true
		})
	})
}
