package flex

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
)

// calibration turns the number of a point into m/z. With u = √(m/z + offset), an ion arrives at the time
//
//	zero + linear·u + square·u² + cube·u³
type calibration struct {
	// delay is the time of the first point, and dwell that from each to the next.
	delay, dwell                       float64
	zero, linear, square, cube, offset float64
	// correction is the polynomial of the high-precision calibration (HPC), lowest power first. It is taken off
	// the masses from low to high.
	correction []float64
	low, high  float64
}

// cubicMark stands before the constants of a cubic calibration, which replace ML1, ML2 and ML3.
const cubicMark = "V1.0CTOF2CalibrationConstants"

// calibration also gives notes on those that are not the plain one.
func (s settings) calibration() (c *calibration, notes []string, err error) {
	switch {
	case s["ML1"] == "" && s["NUC1"] != "":
		return nil, nil, format.NotRead("a Bruker NMR signal")
	case s.isSet("SPType") || s.isSet("TLift") || s.isSet("Lift1") && s.isSet("Lift2"):
		return nil, nil, format.NotRead("a Bruker spectrum of fragments (LIFT or PSD)")
	}
	stated, err := s.numbers("DELAY", "DW", "ML1", "ML2", "ML3")
	if err != nil {
		return nil, nil, err
	}
	c = &calibration{delay: stated[0], dwell: stated[1], zero: stated[3], square: stated[4]}
	scale := stated[2]
	if strings.Contains(s["NTBCal"], cubicMark) {
		cubic := s.numbersAfter("NTBCal", cubicMark) // the first two repeat DELAY and DW
		if len(cubic) < 7 {
			return nil, nil, errors.New("the cubic calibration in its acqu (NTBCal) is damaged")
		}
		c.zero, scale, c.square, c.cube, c.offset = cubic[2], cubic[3], cubic[4], cubic[5], cubic[6]
		notes = append(notes, "cubic calibration")
	}
	if scale <= 0 || c.dwell <= 0 {
		return nil, nil, errors.New("its acqu has no calibration: ML1 and DW must be above 0")
	}
	c.linear = math.Sqrt(1e12 / scale)
	if s["HPClUse"] == "yes" && s.isSet("HPClOrd") && s.isSet("HPClBLo") && s.isSet("HPClBHi") {
		return c, append(notes, "high-precision calibration"), c.readCorrection(s)
	}
	return c, notes, nil
}

func (c *calibration) readCorrection(s settings) error {
	const mostTerms = 32
	bounds, err := s.numbers("HPClBLo", "HPClBHi")
	if err != nil {
		return err
	}
	vector := s.numbersAfter("HPCStr", "V1.0VectorDouble") // its length comes first
	if len(vector) < 2 || len(vector) > 1+mostTerms || vector[0] != float64(len(vector)-1) {
		return errors.New("the high-precision calibration in its acqu (HPCStr) is damaged")
	}
	c.correction, c.low, c.high = vector[1:], bounds[0], bounds[1]
	return nil
}

func (c *calibration) flightTime(i int) float64 { return c.delay + float64(i)*c.dwell - c.zero }

// mass gives NaN where no ion arrives at that time.
func (c *calibration) mass(i int) float64 {
	t := c.flightTime(i)
	u := 2 * t / (c.linear + math.Sqrt(c.linear*c.linear+4*c.square*t)) // this form of the root doesn't cancel
	if c.cube != 0 {
		u = c.solveCubic(t, u)
	}
	mass := u*u - c.offset
	if mass < c.low || mass > c.high {
		return mass
	}
	correction := 0.0
	for _, coefficient := range slices.Backward(c.correction) {
		correction = correction*mass + coefficient
	}
	return mass - correction
}

// solveCubic takes Newton's steps from the root of the quadratic, which is near.
func (c *calibration) solveCubic(t, u float64) float64 {
	const mostSteps = 30
	for range mostSteps {
		step := (((c.cube*u+c.square)*u+c.linear)*u - t) / ((3*c.cube*u+2*c.square)*u + c.linear)
		u -= step
		if math.Abs(step) <= 1e-9*u { // the error that is left is about its square
			return u
		}
	}
	return math.NaN()
}
