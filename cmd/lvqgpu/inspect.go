package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/cmd/lvqgpu/internal/results"
	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

func inspectCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "inspect DATA|MODEL",
		Short: "Say how a file is read and which samples are suspect, or what a model holds",
		Example: `  lvqgpu inspect example:wbc
  lvqgpu inspect model.lvq --json`,
		Args: arguments("DATA|MODEL"),
	}
	reading, asJSON := dataFlags(c), jsonFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		if namesModel(args[0]) {
			model, err := engine.Load(args[0])
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(c, modelFacts(model))
			}
			printModel(c, model)
			return nil
		}
		reading.Unlabelled = true
		d, err := readQuietly(c, args[0], *reading)
		if err != nil {
			return err
		}
		return printDataset(c, d, *asJSON)
	}
	return c
}

func printDataset(c *cobra.Command, d *data.Dataset, asJSON bool) error {
	samples, features := d.X.Dims()
	names, classOf := d.Classes()
	counts := map[string]int{}
	for _, class := range classOf {
		if class >= 0 {
			counts[names[class]]++
		}
	}
	suspects, err := engine.Suspects(c.Context(), d)
	if err != nil {
		return err
	}
	if asJSON {
		notice(c.ErrOrStderr(), d.Summary)
		return printJSON(c, map[string]any{
			"samples": samples, "features": features, "classes": counts, "label": d.LabelName, "summary": d.Summary,
			"feature_names": d.Features, "axis": d.Axis,
			"suspect_count": len(suspects), "suspects": suspects[:min(len(suspects), mostSuspectsInJSON)],
		})
	}
	say(c, "%s", d.Summary)
	table := [][]string{{"samples", strconv.Itoa(samples)}, {"features", strconv.Itoa(features)}}
	if d.Axis != nil {
		table = append(table, []string{"axis", fmt.Sprintf("%g to %g", d.Axis[0], d.Axis[features-1])})
	}
	for _, name := range names {
		table = append(table, []string{"class " + name, strconv.Itoa(counts[name])})
	}
	printTable(c, table)
	printSuspects(c, suspects)
	return nil
}

const mostSuspectsInText, mostSuspectsInJSON = 20, 1000

func printSuspects(c *cobra.Command, suspects []engine.Suspect) {
	if len(suspects) == 0 {
		return
	}
	say(c, "\n%s:", phrase.Count(len(suspects), "suspect sample"))
	var table [][]string
	for _, s := range suspects[:min(len(suspects), mostSuspectsInText)] {
		table = append(table, []string{s.Place, s.ID, s.Reason})
	}
	printTable(c, table)
	if more := len(suspects) - len(table); more > 0 {
		say(c, "and %d more (--json lists up to %d)", more, mostSuspectsInJSON)
	}
}

// modelFacts gives what inspect prints of a model as JSON.
func modelFacts(m *engine.Model) any {
	type prototype struct {
		Class  string    `json:"class"`
		Values []float64 `json:"values"`
	}
	facts := struct {
		Params       map[string]any `json:"params"`
		Features     int            `json:"features"`
		FeatureNames []string       `json:"feature_names,omitempty"`
		Axis         []float64      `json:"axis,omitempty"`
		Classes      map[string]int `json:"classes"`
		Positive     string         `json:"positive"`
		Cost         metrics.Float  `json:"cost"`
		Rank         int            `json:"rank,omitempty"`
		Cut          bool           `json:"cut"`
		HoldsRows    bool           `json:"holds_rows"`
		Verdicts     bool           `json:"verdicts"`
		Sigma2       float64        `json:"sigma2,omitempty"`
		Prototypes   []prototype    `json:"prototypes"`
		Relevances   []float64      `json:"relevances,omitempty"`
		Importance   []float64      `json:"importance,omitempty"`
		Eigenvalues  []float64      `json:"eigenvalues,omitempty"`
		Units        data.Units     `json:"units,omitzero"`
		Bands        []engine.Band  `json:"bands"`
		History      any            `json:"history"`
		Stopped      string         `json:"stopped,omitempty"`
	}{
		Params: m.Config.Params(), Features: m.Columns.Count, FeatureNames: m.Columns.Names, Axis: m.Columns.Axis,
		Classes: map[string]int{}, Positive: m.PositiveName(),
		Cost: metrics.Float(m.Cost), Rank: m.TrainedRank(), Cut: m.Cut, HoldsRows: m.HoldsRows(), Sigma2: m.Variance,
		Verdicts: m.HasVerdicts(), Relevances: m.Relevances(), Importance: m.Importance, Eigenvalues: m.Eigenvalues(),
		Units: m.Units, Bands: append([]engine.Band{}, m.Bands...), History: results.History(m), Stopped: m.Stopped,
	}
	for class, name := range m.Classes {
		facts.Classes[name] = m.Counts[class]
	}
	for j, class := range m.PrototypeClasses {
		facts.Prototypes = append(facts.Prototypes, prototype{m.Classes[class], m.Prototypes.Row(j)})
	}
	return facts
}

func printModel(c *cobra.Command, m *engine.Model) {
	const mostEigenvalues = 8
	say(c, "%s", m.Describe())
	var classes, eigenvalues []string
	for class, name := range m.Classes {
		classes = append(classes, fmt.Sprintf("%s (%d)", name, m.Counts[class]))
	}
	summary := [][]string{{"settings", m.Config.String()}, {"classes", strings.Join(classes, ", ")}}
	if len(classes) == 1 {
		summary = append(summary, []string{"answer", "the verdict, since there is one class"})
	} else {
		summary = append(summary, []string{"cost", figure("%.4g", m.Cost)})
	}
	if last := len(m.History) - 1; last > 0 {
		summary = append(summary, []string{"stopped", m.Stopped + ", after " + phrase.Count(m.History[last].Epoch, "epoch")})
	}
	if units := m.Units.String(); units != "" {
		summary = append(summary, []string{"spectra", units})
	}
	if !m.HasVerdicts() {
		summary = append(summary, []string{"verdicts", "none: without held-out rows, it gives a class to anything"})
	}
	if m.Cut {
		summary = append(summary, []string{"metric", "cut down to what decides the classes"})
	}
	if m.HoldsRows() {
		summary = append(summary, []string{"training rows", "much of them is in this file: share it as you would the data"})
	}
	if all := m.Eigenvalues(); all != nil {
		for _, v := range all[:min(len(all), mostEigenvalues)] {
			eigenvalues = append(eigenvalues, fmt.Sprintf("%.3g", v))
		}
		summary = append(summary, []string{"eigenvalues", strings.Join(eigenvalues, " ")})
	}
	printTable(c, summary)
	if len(classes) > 1 {
		printBands(c, m)
	}
}

func printBands(c *cobra.Command, m *engine.Model) {
	text, table := report.Bands(m)
	say(c, "\n%s", text)
	if table.Rows != nil {
		printTable(c, append([][]string{table.Header}, table.Rows...))
	}
	say(c, "--json gives the prototypes and any relevances too.")
}
