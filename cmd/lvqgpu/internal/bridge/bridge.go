// Package bridge is the engine's side of the Python package, which starts the command and talks to it through
// its standard input and output.
//
// A message is the length of its JSON in four bytes, little end first, then that JSON, and then the values of the
// arrays that it lists. Python sends a request, and gets ticks until the reply. Each request has all that it needs,
// so any process can serve it. The process stays for the next one, which saves its start, the compiled programs and
// an open GPU. The end of the input stops it, and any work with it.
package bridge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/internal/memory"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

//go:generate go run ./settingsgen ../../../../python/lvqgpu/_settings.py

// Server answers requests, one at a time. Its exported fields are what it shares with the other commands.
type Server struct {
	// Summarise gives a study's result as the command prints it, and tells notice of its failed runs.
	Summarise func(r *study.Result, dir string, notice func(string)) string
	// SummariseTest does the same for an evaluation.
	SummariseTest func(e *engine.Evaluation, notice func(string)) string
	// Grace is how long work may take to stop by itself.
	Grace time.Duration

	// last is the model that was used last, which is compiled already, and lastBytes is its file.
	last      *engine.Model
	lastBytes []byte
}

var operations = map[string]func(*call) error{
	"fit":       (*call).fit,
	"load":      (*call).load,
	"save":      (*call).save,
	"predict":   (*call).predict,
	"evaluate":  (*call).evaluate,
	"transform": (*call).transform,
	"project":   (*call).project,
	"report":    (*call).report,
	"save-page": (*call).savePage,
	"study":     (*call).study,
	"read":      (*call).read,
}

// tick tells of work that goes on. It also wakes Python, which on Windows can't be interrupted while it reads.
type tick struct {
	// Done is the share of the work, from 0 to 1.
	Done    float64  `json:"done"`
	Notices []string `json:"notices"`
}

const tickEvery = 100 * time.Millisecond

type reply struct {
	tick
	// Values is never nil, which tells a reply from a tick.
	Values  map[string]any `json:"values"`
	Arrays  []array        `json:"arrays"`
	Failure *failure       `json:"failure"`
	// Seconds is the wall time of training or predicting alone, for the benchmark.
	Seconds float64 `json:"seconds"`
}

type failure struct {
	// Kind is setting, missing, file, panic or data.
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

// call is one request's work.
type call struct {
	*request
	ctx    context.Context
	server *Server
	values map[string]any
	arrays []array
	// engineTime becomes the reply's Seconds.
	engineTime time.Duration

	mu   sync.Mutex
	news tick
}

// Serve answers requests until in ends.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	requests, served := make(chan *request), make(chan struct{})
	go func() { stop(readRequests(ctx, in, requests)) }()
	go func() {
		defer close(served)
		stop(s.answerAll(ctx, requests, out))
	}()
	<-ctx.Done()
	select {
	case <-served:
	case <-time.After(s.Grace):
	}
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func readRequests(ctx context.Context, in io.Reader, requests chan<- *request) error {
	for {
		r, err := readRequest(in)
		if err != nil {
			return err
		}
		select {
		case requests <- r:
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Server) answerAll(ctx context.Context, requests <-chan *request, out io.Writer) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case r := <-requests:
			if err := s.answer(ctx, r, out); err != nil {
				return err
			}
			releaseMemory()
		}
	}
}

func (s *Server) answer(ctx context.Context, r *request, out io.Writer) error {
	c := &call{request: r, ctx: ctx, server: s, values: map[string]any{}}
	ended := make(chan error, 1)
	go func() { ended <- c.do() }()
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if err := writeMessage(out, c.takeNews(), nil); err != nil {
				return err
			}
		case err := <-ended:
			r.Arrays = nil // the reader may hold the request until the next one
			answer := reply{tick: c.takeNews(), Values: c.values, Arrays: c.arrays, Seconds: c.engineTime.Seconds()}
			if err != nil {
				answer.Values, answer.Arrays, answer.Failure = map[string]any{}, nil, c.failure(err)
			}
			return writeMessage(out, answer, answer.Arrays)
		}
	}
}

func (c *call) do() (err error) {
	defer parallel.Recover(&err)
	if c.refusal != nil {
		return c.refusal
	}
	operation, ok := operations[c.Operation]
	if !ok {
		return fmt.Errorf("there is no operation %q", c.Operation)
	}
	if shape := c.array("X").Shape; len(shape) == 2 {
		defer memory.HoldTable(shape[0] * shape[1])()
	}
	return operation(c)
}

func (c *call) failure(err error) *failure {
	f := &failure{Kind: "data", Message: usage.Spell(c.spell, err)}
	_, misused := errors.AsType[usage.Error](err)
	_, ofFile := errors.AsType[*fs.PathError](err)
	_, panicked := errors.AsType[*parallel.Panic](err)
	switch {
	case panicked:
		f.Kind = "panic"
	case misused:
		f.Kind = "setting"
	case errors.Is(err, fs.ErrNotExist):
		f.Kind = "missing"
	case ofFile:
		f.Kind = "file"
	}
	return f
}

func (c *call) notice(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.news.Notices = append(c.news.Notices, text)
}

func (c *call) progress(done, total int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.news.Done = float64(done) / float64(max(total, 1))
}

func (c *call) takeNews() tick {
	c.mu.Lock()
	defer c.mu.Unlock()
	news := c.news
	c.news.Notices = nil
	return news
}

// give adds arrays to the reply, but for those without values.
func (c *call) give(arrays ...array) {
	for _, a := range arrays {
		if len(a.bytes) > 0 {
			c.arrays = append(c.arrays, a)
		}
	}
}

// decode reads a model's file, unless it is that of the last call.
func (s *Server) decode(file []byte) (*engine.Model, error) {
	if s.last == nil || !bytes.Equal(file, s.lastBytes) {
		m, err := engine.Decode(file)
		if err != nil {
			return nil, err
		}
		s.last, s.lastBytes = m, file
	}
	return s.last, nil
}

// releaseMemory gives back what a large call took, which a process that waits would otherwise keep for minutes.
func releaseMemory() {
	const mostKept = 256 << 20
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	if samples[0].Value.Uint64()-samples[1].Value.Uint64() > mostKept {
		debug.FreeOSMemory()
	}
}
