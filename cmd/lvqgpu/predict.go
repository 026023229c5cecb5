package main

import (
	"encoding/csv"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/cmd/lvqgpu/internal/frugal"
	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func predictCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Classify samples, as CSV on standard output",
		Long: `Classify samples, as CSV on standard output: the id if there is one, the prediction, the margin, a
score and a probability for each class, the typicality, the verdict and its reason, the winning
prototype's number and its distance, and the group if there is one. A score is a difference of
distances, and above 0 for the nearest class. Labels are optional.

Each row of the input gets one row. The typicality is the share of held-out training samples that
were less typical. The verdict is ok; atypical, where that is under 0.05; unknown, for a sample that
is far beyond all of them; or unusable, if it can't be processed. The last two get no prediction.

With --per-group each specimen gets one row instead, from its replicates' mean distance to each class.
It starts with the group, and ends with how many replicates there were, were pooled, and agree.`,
		Example: `  lvqgpu predict model.lvq new.csv > predictions.csv
  lvqgpu predict model.lvq new.csv --reject 0.1
  lvqgpu predict model.lvq new.csv --group patient --per-group`,
		Args: arguments("MODEL", "DATA"),
	}
	decision, reading := decisionFlags(c), dataFlags(c)
	perGroupFlag(c, decision)
	c.RunE = func(c *cobra.Command, args []string) error {
		model, err := engine.Load(args[0])
		if err != nil {
			return err
		}
		noticeBias(c, model, decision.Bias)
		go func() { _ = model.Prepare() }() // while the file is read; Predict reports any error
		reading.Unlabelled = true
		options, err := readOptions(c, model.ReadOptions(*reading))
		if err != nil {
			return err
		}
		out, named := csv.NewWriter(c.OutOrStdout()), map[string]bool{}
		var last *data.Dataset // its summary counts all chunks
		counts := map[engine.SampleVerdict]int{}
		readInParts := data.Stream
		if decision.PerGroup { // replicates may stand anywhere
			readInParts = readInOnePart
		}
		err = readInParts(args[1], options, func(d *data.Dataset) error {
			p, err := model.Predict(c.Context(), d, *decision)
			if err != nil {
				return err
			}
			if last == nil {
				_ = out.Write(predictionHeader(model, d, p))
			}
			last = d
			if len(model.Classes) > 1 { // a model of one class is there for the others
				noticeUnknownClasses(c, model, d, named)
			}
			for i, verdict := range p.Verdicts {
				counts[verdict]++
				_ = out.Write(predictionRow(model, d, p, i))
			}
			out.Flush()
			return out.Error()
		})
		if err != nil {
			return err
		}
		noticeAlignment(c, model, last)
		for _, verdict := range []engine.SampleVerdict{engine.Unknown, engine.Unusable} {
			if counts[verdict] > 0 {
				rows := phrase.Count(counts[verdict], string(verdict)+" row")
				notice(c.ErrOrStderr(), "no prediction for "+rows+": see the column reason")
			}
		}
		return nil
	}
	return c
}

func readInOnePart(source string, o data.Options, each func(*data.Dataset) error) error {
	o.Float64 = true
	d, err := frugal.Read(source, o)
	if err != nil {
		return err
	}
	return each(d)
}

// noticeUnknownClasses names the first few labels that the model lacks, but for those already named.
func noticeUnknownClasses(c *cobra.Command, m *engine.Model, d *data.Dataset, named map[string]bool) {
	const mostNamed = 10
	for i, class := range m.ClassOf(d.Labels) {
		if label := d.Labels[i]; class < 0 && label != "" && !named[label] && len(named) < mostNamed {
			named[label] = true
			notice(c.ErrOrStderr(), d.Place(i)+": the model doesn't know the class "+strconv.Quote(label))
		}
	}
}

func predictionHeader(m *engine.Model, d *data.Dataset, p *engine.Predictions) (header []string) {
	if p.Specimens != nil {
		header = append(header, "group")
	} else if d.IDs != nil {
		header = append(header, "id")
	}
	header = append(header, "prediction", "margin")
	for _, class := range m.Classes {
		header = append(header, "score_"+class)
	}
	for _, class := range m.Classes[:p.Probabilities.Cols] {
		header = append(header, "probability_"+class)
	}
	header = append(header, "typicality", "verdict", "reason", "prototype", "distance")
	if p.Specimens != nil {
		header = append(header, "replicates", "pooled", "agreeing")
	} else if d.Groups != nil {
		header = append(header, "group")
	}
	return header
}

func predictionRow(m *engine.Model, d *data.Dataset, p *engine.Predictions, i int) (row []string) {
	if p.Specimens != nil {
		row = append(row, phrase.Cell(p.Specimens[i].Name))
	} else if d.IDs != nil {
		row = append(row, phrase.Cell(d.IDs[i]))
	}
	class := ""
	if p.Classes[i] != engine.Rejected {
		class = phrase.Cell(m.Classes[p.Classes[i]])
	}
	row = append(row, class)
	for _, numbers := range [][]float64{p.Margins[i : i+1], p.Scores.Row(i), p.Probabilities.Row(i)} {
		for _, v := range numbers {
			row = append(row, numberCell(v))
		}
	}
	reason, prototype := "", ""
	if p.Reasons[i] != nil {
		reason = phrase.Cell(usage.Spell(asFlag, p.Reasons[i]))
	}
	if p.Prototypes[i] != engine.Rejected {
		prototype = strconv.Itoa(p.Prototypes[i] + 1)
	}
	row = append(row, numberCell(p.Typicality[i]), string(p.Verdicts[i]), reason, prototype, numberCell(p.Distances[i]))
	if p.Specimens != nil {
		s := p.Specimens[i]
		row = append(row, strconv.Itoa(len(s.Rows)), strconv.Itoa(s.Pooled), strconv.Itoa(s.Agreeing))
	} else if d.Groups != nil {
		row = append(row, phrase.Cell(d.Groups[i]))
	}
	return row
}

// numberCell is empty for NaN.
func numberCell(v float64) string {
	if math.IsNaN(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', 10, 64)
}

// noticeUnusable counts and names the samples that are left out, since they can't be processed.
func noticeUnusable(c *cobra.Command, reasons []error) {
	if len(reasons) > 0 {
		notice(c.ErrOrStderr(), usage.Sprintf(asFlag, "%v", usage.LeftOut(reasons)))
	}
}
