package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
)

// Comparison is a workload's result on both sides.
type Comparison struct {
	Workload string `json:"workload"`
	Reduce   string `json:"reduce,omitempty"`
	Ours     Timing `json:"lvqgpu"`
	// CPU is our own time on the host, where Ours is a GPU's.
	CPU *Timing `json:"cpu,omitempty"`
	// Rivals has an entry for each framework that ran, and on a GPU another with -tf32 after its name.
	Rivals map[string]Timing `json:"rivals,omitempty"`
	// Ratio is the least Seconds of a rival in float32, over ours. The others are the same for the Whole
	// time, for StepSeconds, and for StepSeconds of the rivals in TF32.
	Ratio         float64 `json:"ratio,omitempty"`
	WholeRatio    float64 `json:"whole_ratio,omitempty"`
	StepRatio     float64 `json:"step_ratio,omitempty"`
	TF32StepRatio float64 `json:"tf32_step_ratio,omitempty"`
	// Failure says why our side has no time, or why its result is wrong.
	Failure string `json:"failure,omitempty"`

	workload Workload
	data     *data.Dataset
}

// Name is the workload's, and says if the reduction is off.
func (c *Comparison) Name() string {
	if c.Reduce == "" {
		return c.Workload
	}
	return c.Workload + ", reduce " + c.Reduce
}

// Contest says how to compare.
type Contest struct {
	engine.Options
	// Python has the rival's packages. Without it only our side runs.
	Python string
	// Frameworks are those of the rival to run, by default all.
	Frameworks []string
	// Repeats is how often the sides take turns. Each side's best time counts. The default is once.
	Repeats int
	// Each, if set, is told every time as soon as it is taken.
	Each func(workload, side string, t Timing)
}

// OnGPU reports whether the contest is on a GPU.
func (c Contest) OnGPU() bool { return strings.HasPrefix(c.Device, "cuda") }

// Compare times the workloads, and again without the reduction where that applies. Ours come first, so
// that a slow rival loses none of them. A rival that fails is reported as a notice, and left out. If one
// of ours fails the others go on, and the rows come with the error.
func (c Contest) Compare(ctx context.Context, workloads ...Workload) (rows []*Comparison, err error) {
	rows = rowsOf(workloads)
	var rivals []*Rival
	defer func() {
		for _, r := range rivals {
			err = errors.Join(err, r.Close())
		}
	}()
	for round := 0; round < max(c.Repeats, 1) && ctx.Err() == nil; round++ {
		for _, row := range rows {
			if row.Failure != "" {
				continue
			}
			if failure := c.timeOurs(ctx, row); failure != nil {
				row.Failure, err = failure.Error(), errors.Join(err, fmt.Errorf("%s: %w", row.Name(), failure))
				c.notice(fmt.Errorf("%s: %w", row.Name(), failure))
			}
		}
		if round == 0 && c.Python != "" {
			rivals = c.startRivals(ctx, rows)
		}
		for _, r := range rivals {
			c.timeRival(r, rows)
		}
	}
	for _, row := range rows {
		row.workOutRatios()
	}
	return rows, cmp.Or(ctx.Err(), err)
}

func rowsOf(workloads []Workload) (rows []*Comparison) {
	for _, w := range workloads {
		row := Comparison{Workload: w.Name, Rivals: map[string]Timing{}, workload: w, data: w.Data()}
		rows = append(rows, new(row))
		if w.Reducible {
			row.Reduce, row.workload.Config.Reduce = "off", "off"
			rows = append(rows, &row)
		}
	}
	return rows
}

func (c Contest) notice(err error) {
	if c.Notice != nil {
		c.Notice(err.Error())
	}
}

func (c Contest) tell(workload, side string, t Timing) {
	if c.Each != nil {
		c.Each(workload, side, t)
	}
}

// costTolerance is far above what rounding does to a mean cost, and far below what training does.
const costTolerance = 1e-3

func (c Contest) timeOurs(ctx context.Context, row *Comparison) error {
	run := func(o engine.Options) (Timing, error) {
		runtime.GC()
		return row.workload.Run(ctx, row.data, o)
	}
	// As on the rival's side, a first pass makes the context and compiles.
	first := c.OnGPU() && row.CPU == nil
	startUp := row.Ours.StartUpSeconds
	if first {
		cold, err := run(c.Options)
		if err != nil {
			return err
		}
		startUp = cold.StartUpSeconds
	}
	ours, err := run(c.Options)
	if err != nil {
		return err
	}
	ours.StartUpSeconds = startUp
	row.Ours = best(row.Ours, ours)
	c.tell(row.Name(), "lvqgpu", ours)
	if first {
		onHost := c.Options
		onHost.Device = "cpu"
		reference, err := run(onHost)
		if err != nil {
			return err
		}
		row.CPU = &reference
		c.tell(row.Name(), "lvqgpu on the CPU", reference)
	}
	if row.CPU != nil && !(math.Abs(ours.Cost-row.CPU.Cost) <= costTolerance*math.Abs(row.CPU.Cost)) {
		return fmt.Errorf("the GPU ends at a cost of %.6g, and the CPU at %.6g", ours.Cost, row.CPU.Cost)
	}
	return nil
}

// startRivals starts them all, so that they load and compile side by side, and waits until they are idle.
func (c Contest) startRivals(ctx context.Context, rows []*Comparison) (rivals []*Rival) {
	frameworks := c.Frameworks
	if frameworks == nil {
		frameworks = Frameworks
	}
	for _, row := range rows {
		if row.Reduce != "" {
			continue
		}
		r, err := StartRival(ctx, c.Python, frameworks, c.OnGPU(), row.workload, row.data)
		if err != nil {
			c.notice(err)
			continue
		}
		rivals = append(rivals, r)
	}
	for _, r := range rivals {
		if err := r.Await(); err != nil {
			c.notice(err)
		}
	}
	return rivals
}

func (c Contest) timeRival(r *Rival, rows []*Comparison) {
	err := r.Time(func(side string, theirs Timing) {
		for _, row := range rows {
			if row.Workload == r.workload {
				row.Rivals[side] = best(row.Rivals[side], theirs)
			}
		}
		c.tell(r.workload, side, theirs)
	})
	if err != nil {
		c.notice(err)
	}
}

func (c *Comparison) workOutRatios() {
	if c.Failure != "" || c.Ours.Seconds == 0 {
		return
	}
	var whole, exact, rounded float64
	var fastest Timing
	for side, theirs := range c.Rivals {
		if strings.HasSuffix(side, "-tf32") {
			rounded = least(rounded, theirs.StepSeconds)
		} else {
			fastest, whole, exact = best(fastest, theirs), least(whole, theirs.Whole()), least(exact, theirs.StepSeconds)
		}
	}
	c.Ratio, c.WholeRatio = fastest.Seconds/c.Ours.Seconds, whole/c.Ours.Whole()
	if steps := c.Ours.StepSeconds; steps > 0 {
		c.StepRatio, c.TF32StepRatio = exact/steps, rounded/steps
	}
}

// least takes a known time of 0 for none.
func least(known, next float64) float64 { return min(cmp.Or(known, next), next) }

// best has the lesser of each time, and the later cost.
func best(known, next Timing) Timing {
	next.Seconds, next.StepSeconds = least(known.Seconds, next.Seconds), least(known.StepSeconds, next.StepSeconds)
	next.SetupSeconds = least(known.SetupSeconds, next.SetupSeconds)
	return next
}
