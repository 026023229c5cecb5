package metrics

import (
	"encoding/json"
	"math"
)

// Float is a number that is null in JSON where it is not finite, and NaN where JSON has null.
type Float float64

// MarshalJSON implements json.Marshaler.
func (f Float) MarshalJSON() ([]byte, error) {
	if v := float64(f); !math.IsNaN(v) && !math.IsInf(v, 0) {
		return json.Marshal(v)
	}
	return []byte("null"), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Float) UnmarshalJSON(text []byte) error {
	*f = Float(math.NaN()) // null leaves it so
	return json.Unmarshal(text, (*float64)(f))
}

// Spread is a mean with the sample standard deviation (n - 1), which is NaN for a single value.
type Spread struct {
	Mean, SD float64
	// Interval is that of the Mean. Only a study's test figures have one.
	Interval Interval
}

// SpreadOf sums up the values that are not NaN.
func SpreadOf(values []float64) Spread {
	// Welford's updates, by which equal values give exactly that value and an SD of 0.
	var n, mean, squares float64
	for _, v := range values {
		if math.IsNaN(v) {
			continue
		}
		n++
		step := v - mean
		mean += step / n
		squares += step * (v - mean)
	}
	if n == 0 {
		return Spread{Mean: math.NaN(), SD: math.NaN()}
	}
	return Spread{Mean: mean, SD: math.Sqrt(squares / (n - 1))}
}

type spreadJSON struct {
	Mean     Float    `json:"mean"`
	SD       Float    `json:"sd"`
	Interval Interval `json:"interval,omitzero"`
}

// MarshalJSON implements json.Marshaler.
func (s Spread) MarshalJSON() ([]byte, error) {
	return json.Marshal(spreadJSON{Mean: Float(s.Mean), SD: Float(s.SD), Interval: s.Interval})
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Spread) UnmarshalJSON(text []byte) error {
	stored := spreadJSON{Mean: Float(math.NaN()), SD: Float(math.NaN())}
	err := json.Unmarshal(text, &stored)
	*s = Spread{Mean: float64(stored.Mean), SD: float64(stored.SD), Interval: stored.Interval}
	return err
}
