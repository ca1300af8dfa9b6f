package doctor

import (
	"context"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/host/hostsetup"
)

func TestASilentServerIsGivenUpOn(t *testing.T) {
	sleep, err := exec.LookPath("sleep")
	if err != nil {
		t.Skip("needs sleep")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, err = exchange(ctx, hostsetup.Entry{Command: sleep, Args: []string{"600"}}, t.TempDir())
	require.ErrorContains(t, err, "did not answer in time")
}
