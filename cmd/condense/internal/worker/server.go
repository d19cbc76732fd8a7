package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/remedy"
)

// request is a call's JSON. Each call reads the fields that concern it.
type request struct {
	Call string `json:"call"`
	arrayRequest
	packRequest
	modelRequest
}

// reply is the JSON that ends a reply. The usual call has nothing to say, and leaves it empty.
type reply struct {
	Result   any      `json:"result,omitempty"`
	Warnings []string `json:"warnings,omitempty"`

	Error string `json:"error,omitempty"`
	// Errno is set if the operating system caused the error.
	Errno syscall.Errno `json:"errno,omitempty"`
}

// call is one request, and the parts that follow its JSON.
type call struct {
	*request
	*server
	parts [][]byte
}

// part returns the next part. One that is missing is empty.
func (c *call) part() []byte {
	if len(c.parts) == 0 {
		return nil
	}
	next := c.parts[0]
	c.parts = c.parts[1:]
	return next
}

// server is what lasts between calls.
type server struct {
	kinds  []kind.Kind
	memory *memory
	models map[int64]kind.Predictor
	// warnings are those of the current call.
	warnings []string

	// A loop of small fits repeats its JSON, which then is not parsed again.
	lastText []byte
	last     *request
}

func newServer(kinds []kind.Kind, shared *os.File) *server {
	return &server{kinds: kinds, memory: &memory{file: shared}, models: map[int64]kind.Predictor{}}
}

// answer writes the reply: any arrays, and then its JSON. It fails only if it cannot go on.
func (s *server) answer(ctx context.Context, parts [][]byte) error {
	s.warnings = nil
	result, err := s.run(ctx, parts)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil && result == nil && s.warnings == nil {
		err = s.memory.put(nil)
	} else if err == nil {
		err = s.putJSON(reply{Result: result, Warnings: s.warnings})
	}
	if err == nil {
		return nil
	}
	s.memory.end = s.memory.start
	return s.putJSON(failure(err))
}

func (s *server) warn(err error) { s.warnings = append(s.warnings, remedy.Spell(err)) }

func (s *server) putJSON(r reply) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return s.memory.put(text)
}

func (s *server) run(ctx context.Context, parts [][]byte) (result any, err error) {
	if s.last == nil || !bytes.Equal(parts[0], s.lastText) {
		parsed := new(request)
		if err := json.Unmarshal(parts[0], parsed); err != nil {
			return nil, err
		}
		s.lastText, s.last = bytes.Clone(parts[0]), parsed
	}
	c := &call{request: s.last, server: s, parts: parts[1:]}
	for _, id := range c.Forget {
		delete(s.models, id)
	}
	switch c.Call {
	case "fit", "fit_rows", "fit_columns", "curve", "describe", "explained", "encode", "decode":
		return c.onArray(ctx)
	case "round_breaks":
		return nil, c.roundBreaks()
	case "from_json", "load_json":
		return nil, c.readJSON()
	case "to_json", "save_json":
		return nil, c.writeJSON()
	case "pack":
		return c.pack(ctx)
	case "unpack":
		return nil, files.Unpack(ctx, string(c.part()), string(c.part()), files.UnpackSettings{Warn: c.warn})
	case "load_packed":
		return c.loadPacked(ctx)
	case "read_model":
		return c.readModel()
	case "load_model":
		return c.loadModel()
	case "predict":
		return c.predict(ctx)
	}
	return nil, fmt.Errorf("the program has no call %q, so it is of another release than the package", c.Call)
}

// failure words an error for Python, whose arguments are the settings in snake_case.
func failure(err error) reply {
	r := reply{Error: remedy.Spell(err)}
	if bad, ok := errors.AsType[*files.SettingError](err); ok {
		r.Error = strings.Replace(r.Error, bad.Setting, console.Words(bad.Setting, "_"), 1)
	}
	r.Errno, _ = errors.AsType[syscall.Errno](err)
	return r
}
