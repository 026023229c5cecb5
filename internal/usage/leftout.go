package usage

import "github.com/lvqgpu/lvqgpu/internal/phrase"

// LeftOut says that some samples can't be processed. Each reason names one, and the first few get a line each.
func LeftOut(reasons []error) Text {
	const most = 20
	text := Textf("left out %s that can't be processed:", phrase.Count(len(reasons), "sample"))
	for _, reason := range reasons[:min(len(reasons), most)] {
		text = Textf("%v\n  %v", text, reason)
	}
	if len(reasons) > most {
		text = Textf("%v\n  and %d more", text, len(reasons)-most)
	}
	return text
}
