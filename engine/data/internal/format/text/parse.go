package text

import (
	"fmt"
	"math"
	"runtime"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// parser turns one block after another into a batch of rows, on a goroutine of its own.
type parser struct {
	separator separator
	block     []byte
	batch     *table.Batch
	// done gets the outcome of each block.
	done chan error
}

// eachBatch parses the remaining blocks on all cores, and calls collect with each in order.
func (t *Reader) eachBatch(plan *table.Plan, collect func(*table.Batch) error) error {
	mostRunning := min(runtime.GOMAXPROCS(0), 16) + 2
	var running []*parser
	defer func() {
		for _, p := range running {
			<-p.done
		}
	}()
	finishOldest := func() (*parser, error) {
		p := running[0]
		running = running[1:]
		if err := <-p.done; err != nil {
			return nil, err
		}
		return p, collect(p.batch)
	}
	idleParser := func() (*parser, error) {
		if len(running) == mostRunning {
			return finishOldest()
		}
		return &parser{separator: t.separator, batch: plan.NewBatch(), done: make(chan error, 1)}, nil
	}
	for {
		p, err := idleParser()
		if err != nil {
			return err
		}
		block, line, err := t.next(p.block)
		if err != nil {
			return err
		}
		if len(block) == 0 {
			break
		}
		p.block = block
		running = append(running, p)
		go func() { p.done <- p.parseBlock(line) }()
	}
	for len(running) > 0 {
		if _, err := finishOldest(); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) parseBlock(firstLine int) (err error) {
	defer parallel.Recover(&err)
	p.batch.Reset()
	return p.separator.eachIn(view(p.block), firstLine, p.addLine)
}

// addLine adds a record. All but a regular row of data is left to the batch.
func (p *parser) addLine(text string, line int) error {
	if strings.HasPrefix(text, "# ") { // even a row of data, if it was commented out
		p.batch.Comments++
		return nil
	}
	if p.addRegular(p.separator.strip(text), line) {
		return nil
	}
	err := p.batch.AddRecord(table.Record{Cells: p.separator.split(text), Line: line})
	if err != nil && strings.Contains(text, "\n") {
		err = fmt.Errorf("%w; a quote in it is not closed before the line ends", err)
	}
	return err
}

// addRegular is the hot loop of reading text. It allocates nothing for a number. It reports whether
// the record has the table's width, at least one value, and no faulty cell.
func (p *parser) addRegular(text string, line int) bool {
	b := p.batch
	values, cells := b.NextRow()
	sep, mark := byte(p.separator), b.Notation.Mark
	at, anyValue := 0, false
	for _, f := range b.Fields {
		if at > len(text) {
			return false
		}
		if f.Text == table.NoSlot && sep != mark {
			if v, end := decimal.Scan(text, at, mark); end == len(text) || end >= 0 && text[end] == sep {
				values[f.Number] = v
				at = end + 1
				anyValue = true
				continue
			}
		}
		cell, rest, more := p.separator.cut(text[at:])
		at = len(text) - len(rest)
		if !more {
			at++
		}
		if f.Number != table.NoSlot {
			v, ok := b.Notation.Value(cell)
			if !ok {
				return false
			}
			values[f.Number] = v
			anyValue = anyValue || !math.IsNaN(v)
		}
		if f.Text != table.NoSlot {
			cells[f.Text] = b.Copy(cell)
		}
	}
	if !anyValue || at < len(text) {
		return false
	}
	b.Commit(line)
	return true
}
