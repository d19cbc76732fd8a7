package reading

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/wholefile"
)

// Classed is a result that can write its input back with classes.
type Classed interface {
	Extension(files.WriteSettings) string
	WriteClassed(context.Context, io.Writer, files.WriteSettings) error
}

// WriteBack writes the output of --out. Its path says whether to compress it, and whether a sheet is to be text.
func WriteBack(
	ctx context.Context, c *console.Console, meter *console.Meter, out *wholefile.Output, path string, seed uint64,
	result Classed,
) error {
	settings := files.WriteSettings{Seed: seed, Progress: meter.Show}
	asked := format.WithExtension(format.Extension(path))
	if asked != nil && asked.Codec != nil {
		settings.Compression = asked.Name
		path = strings.TrimSuffix(path, filepath.Ext(path))
		asked = format.WithExtension(format.Extension(path))
	}
	settings.SheetAsCSV = path == "-" || asked == format.CSV || asked == format.TSV
	c.NoteExtension(path, format.WithExtension(result.Extension(settings)))
	if out.IsStream() {
		meter.Stop() // the stream may be the meter's terminal
	}
	return c.Write(out, func(w io.Writer) error { return result.WriteClassed(ctx, w, settings) })
}
