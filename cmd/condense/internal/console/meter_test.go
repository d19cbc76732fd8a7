package console

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/remedy"
)

func TestProgressOnlyOnATerminal(t *testing.T) {
	for _, terminal := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var stderr strings.Builder
			c := New(nil, nil, &stderr)
			c.showProgress = terminal
			meter := c.StartMeter("")
			meter.Show(files.Progress{Stage: "reading", Done: 2, Total: 4})
			time.Sleep(meterDelay / 2)
			c.screen.Lock()
			require.Empty(t, stderr.String())
			c.screen.Unlock()
			time.Sleep(meterDelay)
			meter.Stop()
			require.Equal(t, terminal, strings.Contains(stderr.String(), "reading  50%"))
			require.Equal(t, terminal, strings.HasSuffix(stderr.String(), " \r"))
		})
	}
}

func TestANoteTakesTheBarsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stderr strings.Builder
		c := New(nil, nil, &stderr)
		c.showProgress = true
		meter := c.StartMeter("fitting")
		time.Sleep(2 * meterDelay)
		c.Note(errors.New("a note"))
		meter.Stop()
		require.Regexp(t, `fitting.* \rcondense: a note\n$`, stderr.String())
	})
}

func TestEveryRemedyHasAHint(t *testing.T) {
	source, err := os.ReadFile("../../../../internal/remedy/remedy.go")
	require.NoError(t, err)
	remedies := regexp.MustCompile(`Kind = "(.*)"`).FindAllStringSubmatch(string(source), -1)
	require.Len(t, hints, len(remedies))
	for _, match := range remedies {
		require.Contains(t, hints, remedy.Kind(match[1]))
	}
}
