package toolcall

// The limits on sizes, in bytes.
const (
	// MaxBytes bounds a call as it is written, and its output.
	MaxBytes = 32 << 10
	// MaxPlainOutputBytes bounds an output that comes from no call.
	MaxPlainOutputBytes = 4 << 10
	// MaxResolvedBytes bounds the arguments once their references are filled in.
	MaxResolvedBytes = 256 << 10
)

// The reasons that are recorded when Resolve fails.
const (
	ReasonMissingValue   = "missing_value"
	ReasonValuesTooLarge = "values_too_large"
)
