package scores

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

// mostSamples is how many wrong samples a table lists.
const mostSamples = 20

func (v *Study) wrongTables() []Table {
	h := v.Headline()
	var wrong []int
	for i, count := range h.Wrong {
		if count > 0 {
			wrong = append(wrong, i)
		}
	}
	if wrong == nil {
		return nil
	}
	share := func(i int) float64 { return float64(h.Wrong[i]) / float64(h.Tested[i]) }
	slices.SortStableFunc(wrong, func(a, b int) int {
		return cmp.Or(cmp.Compare(share(b), share(a)), h.Wrong[b]-h.Wrong[a])
	})
	repeated := slices.Max(h.Tested) > 1
	t := Table{Title: "Samples that were wrong", Header: []string{"Sample", "Class"}}
	if h.TakenFor != nil {
		t.Header = append(t.Header, "Taken for")
	}
	if repeated {
		t.Title = "Samples most often wrong"
		t.Header = append(t.Header, "Times tested", "Times wrong", "Share wrong")
	}
	t.Caption = v.wrongCaption(wrong, mostSamples, repeated) + v.ForHeadline()
	for _, i := range wrong[:min(len(wrong), mostSamples)] {
		row := []string{v.Data.SampleName(i), v.Data.Classes[v.Data.ClassOf[i]]}
		if h.TakenFor != nil {
			row = append(row, v.className(h.TakenFor[i]))
		}
		if repeated {
			row = append(row, strconv.Itoa(h.Tested[i]), strconv.Itoa(h.Wrong[i]), figure.Percent(share(i)))
		}
		t.Rows = append(t.Rows, row)
	}
	return []Table{t}
}

func (v *Study) wrongCaption(wrong []int, listed int, repeated bool) string {
	h, always := v.Headline(), 0
	for _, i := range wrong {
		if h.Wrong[i] == h.Tested[i] {
			always++
		}
	}
	text := fmt.Sprintf("The study misclassified %d of the %d samples", len(wrong), v.Data.Samples)
	if repeated {
		text += fmt.Sprintf(" at least once, and %d every time. One that is always wrong may have a wrong label "+
			"or a bad measurement.", always)
	} else {
		text += ". None was tested twice, so they stand in the file's order; repeated splits would rank them."
	}
	if repeated && h.TakenFor != nil && len(v.Data.Classes) > 2 {
		text += " Of several wrong classes, the commonest is given."
	}
	if len(wrong) > listed {
		text += fmt.Sprintf(" These are the first %d of the %d; samples.csv has all.", listed, len(wrong))
	}
	return text
}

func (v *Study) className(class study.Class) string {
	if class == study.NoClass {
		return figure.Undefined
	}
	return v.Data.Classes[class]
}
