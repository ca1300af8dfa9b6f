package config

// defaultMaxTotalSteps holds where the operator has set neither cap.
const defaultMaxTotalSteps = 200

// settleCaps makes the two caps agree. An operator who has set only max_steps
// means it for the whole plan, and no level can hold more than the whole.
func (s *Settings) settleCaps(maxStepsIsSet bool) {
	switch {
	case s.MaxTotalSteps > 0:
		s.MaxSteps = min(s.MaxSteps, s.MaxTotalSteps)
	case maxStepsIsSet:
		s.MaxTotalSteps = s.MaxSteps
	default:
		s.MaxTotalSteps = defaultMaxTotalSteps
	}
}
