package bridge

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine"
)

// The operations are tested from Python, in python/tests.

// client talks to a Server as the Python package does.
type client struct {
	t      *testing.T
	in     *io.PipeWriter
	out    *io.PipeReader
	served chan error
}

func connect(t *testing.T) *client {
	requests, in := io.Pipe()
	out, replies := io.Pipe()
	c := &client{t, in, out, make(chan error, 1)}
	go func() { c.served <- (&Server{Grace: time.Minute}).Serve(t.Context(), requests, replies) }()
	t.Cleanup(func() { _, _ = in.Close(), out.Close() })
	return c
}

func (c *client) send(r request) {
	if err := writeMessage(c.in, r, r.Arrays); err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) next() (r reply) {
	if err := readJSON(c.out, &r); err != nil {
		c.t.Fatal(err)
	}
	for i := range r.Arrays {
		if err := r.Arrays[i].read(c.out); err != nil {
			c.t.Fatal(err)
		}
	}
	return r
}

func (c *client) ask(r request) (answer reply) {
	c.send(r)
	for answer.Values == nil {
		answer = c.next()
	}
	return answer
}

func fitRequest(settings engine.Grid) request {
	x := engine.Matrix{Rows: 4, Cols: 2, Data: []float64{0, 1, 1, 0, 8, 9, 9, 8}}
	return request{
		Operation: "fit", Settings: settings, Arrays: []array{matrix("X", x)},
		description: description{Labels: []string{"a", "a", "b", "b"}},
	}
}

func TestAFailureLeavesTheServerReady(t *testing.T) {
	c := connect(t)
	wrong := fitRequest(engine.Grid{"batch-size": {"-1"}})
	if f := c.ask(wrong).Failure; f == nil || f.Kind != "setting" || !strings.HasPrefix(f.Message, "batch_size:") {
		t.Error(f)
	}
	for operation := range operations {
		if f := c.ask(request{Operation: operation}).Failure; f == nil || f.Kind == "panic" {
			t.Errorf("an empty %s got %v", operation, f)
		}
	}
	answer := c.ask(fitRequest(engine.Grid{"model": {"glvq"}, "epochs": {"0"}, "preprocess": {"none"}}))
	got := view[float64]((&request{Arrays: answer.Arrays}).array("prototypes").bytes)
	if !floats.EqualApprox(got, []float64{0.5, 0.5, 8.5, 8.5}, 1e-6) { // it trains in float32
		t.Error(got, answer.Failure)
	}
}

func TestTheEndOfTheInputStopsTheWork(t *testing.T) {
	c := connect(t)
	c.send(fitRequest(engine.Grid{"optimizer": {"sgd"}, "epochs": {"1000000000"}}))
	if first := c.next(); first.Values != nil {
		t.Fatal("expected a tick, got", first)
	}
	_ = c.in.Close()
	last := c.next()
	for last.Values == nil {
		last = c.next()
	}
	if err := <-c.served; err != nil || last.Failure == nil {
		t.Error(err, last)
	}
}

func TestACutRequestIsNeverTakenForAWholeOne(t *testing.T) {
	var message bytes.Buffer
	whole := fitRequest(nil)
	if err := writeMessage(&message, whole, whole.Arrays); err != nil {
		t.Fatal(err)
	}
	for length := range message.Len() + 1 {
		_, err := readRequest(bytes.NewReader(message.Bytes()[:length]))
		if (err == nil) != (length == message.Len()) {
			t.Errorf("%d of %d bytes: %v", length, message.Len(), err)
		}
	}
}

func TestColumnsKeepTheirPositionsInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		var axis []float64
		for _, at := range random.Perm(1 + random.IntN(6)) {
			axis = append(axis, float64(at))
		}
		x := matrix("X", engine.Matrix{Rows: 2, Cols: len(axis), Data: slices.Concat(axis, axis)})
		d, err := (&request{Arrays: []array{x, vector("axis", axis)}}).samples()
		if err != nil {
			t.Fatal(err)
		}
		row := make([]float64, len(axis))
		d.X.Row(row, 1)
		if !slices.Equal(row, d.Axis) || !slices.IsSorted(row) {
			t.Error(axis, row, d.Axis)
		}
	}
}

func TestOptionsSetOnlyPlainFields(t *testing.T) {
	for _, name := range []string{"notice", "absent"} {
		if err := (options{name: json.RawMessage("null")}).fill(&engine.Options{}); err == nil {
			t.Error(name, "was taken")
		}
	}
}
