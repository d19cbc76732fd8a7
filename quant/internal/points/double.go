package points

// DoubleDouble is a number in two parts, of which Low holds what High rounded away.
type DoubleDouble struct{ High, Low float64 }

// Plus returns s+v. Knuth's TwoSum finds the rounding error exactly, so a loop of these is a
// compensated sum.
func (s DoubleDouble) Plus(v float64) DoubleDouble {
	high := s.High + v
	taken := high - s.High
	return DoubleDouble{high, s.Low + ((s.High - (high - taken)) + (v - taken))}
}
