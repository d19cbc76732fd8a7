package input

import (
	"fmt"
	"io"
)

// View returns the file that write makes of f's bytes, such as what they expand to. It has f's name, is
// made once for each key, and lasts until f is closed.
func (f *File) View(key string, write func(w io.Writer, stored *io.SectionReader) error) (*File, error) {
	f.viewing.Lock()
	defer f.viewing.Unlock()
	if view, isMade := f.views[key]; isMade {
		return view, nil
	}
	r, w := io.Pipe()
	written := make(chan error)
	go func() {
		err := write(w, f.Section(0, f.sources[0].Size()))
		w.CloseWithError(err)
		written <- err
	}()
	view, err := OpenStream(f.name, r)
	r.CloseWithError(err) // which stops a writer that is still at work
	if writeErr := <-written; writeErr != nil {
		return nil, fmt.Errorf("%s: %w", f.name, writeErr)
	}
	if err != nil {
		return nil, err
	}
	if f.views == nil {
		f.views = map[string]*File{}
	}
	f.views[key] = view
	return view, nil
}
