package condense_test

import (
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	condense "github.com/condense-go/condense/beam"
)

func printResult(r condense.Result) { fmt.Println(r.Classes.Codebook.Levels, r.Exact) }

func init() { register.Function1x0(printResult) }

func ExampleFit() {
	pipeline, s := beam.NewPipelineWithRoot()
	values := beam.Create(s, 2.0, 3.0, 7.0, 8.0, 19.0)
	result, err := condense.Fit(s, values, condense.Settings{K: 2})
	if err != nil {
		fmt.Println(err)
		return
	}
	beam.ParDo0(s, printResult, result)
	if _, err := beam.Run(context.Background(), "direct", pipeline); err != nil {
		fmt.Println(err)
	}
	// Output: [5 19] true
}
