package auth

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/config"
)

func TestNoCallerWaitsWhileTheKeysAreRenewed(t *testing.T) {
	issuer, answers := &oidctest.Server{}, make(chan struct{}, 1)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-answers:
			issuer.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}))
	defer web.Close()
	issuer.SetIssuer(web.URL)
	p := newProvider(config.OIDC{Issuer: web.URL}, "")
	p.client.Timeout = 30 * time.Second
	answers <- struct{}{}
	first, err := p.keySet(t.Context())
	require.NoError(t, err)

	p.renewAt = time.Time{}
	meanwhile, err := p.keySet(t.Context())
	require.NoError(t, err)
	assert.Same(t, first, meanwhile)
	// Had the call waited, its request would have timed out, and this answer would be too late.
	answers <- struct{}{}
	assert.Eventually(t, func() bool {
		keys, err := p.keySet(t.Context())
		return err == nil && keys != first
	}, 30*time.Second, 5*time.Millisecond)
}
