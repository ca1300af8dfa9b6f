package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUntilIsATimeOrADuration(t *testing.T) {
	t.Parallel()
	now := time.Date(2030, 1, 31, 22, 0, 0, 0, time.UTC)
	for given, want := range map[string]string{
		"07:00": "2030-02-01 07:00:00", "7 AM": "2030-02-01 07:00:00", "23:30": "2030-01-31 23:30:00",
		"90m": "2030-01-31 23:30:00", "2030-02-02 06:00": "2030-02-02 06:00:00",
	} {
		at, err := parseDeadline(given, now)
		require.NoError(t, err, given)
		assert.Equal(t, want, at.Format(time.DateTime), given)
	}
	for _, given := range []string{"", "7", "0s", "-1h", "25:00", "2029-01-01 00:00"} {
		_, err := parseDeadline(given, now)
		assert.Error(t, err, given)
	}
}
