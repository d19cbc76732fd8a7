package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/scripttest"
)

// TestMain puts this binary on the path as "condense", for the tests that start it.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"condense": main}) }

// skipIfEmulated skips a test that starts the program, which an emulated process cannot do.
func skipIfEmulated(t testing.TB) {
	if os.Getenv("CONDENSE_TEST_EMULATED") != "" {
		t.Skip("cannot start a program under an emulator")
	}
}

// runScripts runs the scripts in a folder. They find the models' stored files under $MODELS, and
// tables that other programs wrote under $TABLES.
// If CONDENSE_TEST_PROGRAM names a folder, they run the condense in it.
func runScripts(t *testing.T, folder string) {
	skipIfEmulated(t)
	models, err := filepath.Abs("../../models")
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{
		Dir:  folder,
		Cmds: scripttest.Commands(),
		Setup: func(env *testscript.Env) error {
			env.Setenv("MODELS", models)
			env.Setenv("TABLES", filepath.Join(models, "../files/testdata/tables"))
			env.Setenv("GORACE", os.Getenv("GORACE"))
			if other := os.Getenv("CONDENSE_TEST_PROGRAM"); other != "" {
				env.Setenv("PATH", other+string(os.PathListSeparator)+env.Getenv("PATH"))
			}
			return nil
		},
		RequireExplicitExec: true,
	})
}

// These scripts spell out what released programs rely on. They only ever gain lines and keys.
func TestReleased(t *testing.T) { runScripts(t, "testdata/released") }

// These scripts spell out what the next release adds. They move to the released ones with it.
func TestAdded(t *testing.T) { runScripts(t, "testdata/added") }

// These scripts hold inputs that once went wrong, and others of their kind.
func TestFaults(t *testing.T) { runScripts(t, "testdata/faults") }

// A flag that no script spells out could be renamed unseen.
func TestScriptsUseEveryFlag(t *testing.T) {
	scripts, err := filepath.Glob("testdata/*/*.txtar")
	require.NoError(t, err)
	var text strings.Builder
	for _, script := range scripts {
		text.WriteString(contentOf(t, script))
	}
	listed := regexp.MustCompile(`(?m)^  ([a-z]+(?: [a-z]+)?)  `).
		FindAllStringSubmatch(condense(t, "", "--help").succeeds(t), -1)
	require.Greater(t, len(listed), 10)
	for _, command := range listed {
		var used []string
		for _, line := range regexp.MustCompile(`(?m)^exec condense `+command[1]+` .*`).
			FindAllString(text.String(), -1) {
			used = append(used, strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '=' })...)
		}
		help := condense(t, "", append(strings.Fields(command[1]), "--help")...).succeeds(t)
		for _, flag := range regexp.MustCompile(`(?m)^  (?:(-\w), |    |)(--[\w-]+)`).FindAllStringSubmatch(help, -1) {
			if flag[2] == "--help" || flag[2] == "--version" {
				continue
			}
			for _, spelling := range slices.DeleteFunc(flag[1:], func(s string) bool { return s == "" }) {
				require.Contains(t, used, spelling, "no script runs %s with it", command[1])
			}
		}
	}
}
