package prep

import (
	"fmt"
	"math"
)

func buildImpute(s *Stage) error {
	s.kernel = func(dst, src, _ []float64) error {
		for j, v := range src {
			if math.IsNaN(v) {
				v = s.Fitted[j]
			}
			dst[j] = v
		}
		return s.In.requireFinite(dst)
	}
	return nil
}

func buildClip(s *Stage) error {
	s.kernel = func(dst, src, _ []float64) error {
		for j, v := range src {
			dst[j] = max(v, 0)
		}
		return nil
	}
	return nil
}

func buildSqrt(s *Stage) error {
	s.kernel = func(dst, src, _ []float64) error {
		for j, v := range src {
			if v < 0 {
				return s.In.negative(j, v)
			}
			dst[j] = math.Sqrt(v)
		}
		return nil
	}
	return nil
}

// buildLog gives ln(x + offset).
func buildLog(s *Stage) error {
	offset := s.Args[0]
	s.kernel = func(dst, src, _ []float64) error {
		for j, v := range src {
			switch {
			case v < 0:
				return s.In.negative(j, v)
			case v+offset == 0:
				return fmt.Errorf("%s is 0, which has no logarithm; give an offset, as in log:1", s.In.describe(j))
			}
			dst[j] = math.Log(v + offset)
		}
		return nil
	}
	return nil
}

func (c Columns) negative(j int, v float64) error {
	return fmt.Errorf("%s is negative (%g); a clip step before this one sets such values to 0", c.describe(j), v)
}
