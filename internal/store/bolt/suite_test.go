package bolt_test

import (
	"path/filepath"
	"testing"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/internal/testkit/storetest"
)

func TestSuite(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Opener {
		path := filepath.Join(t.TempDir(), "plans.db")
		return func() store.Store { return bolt.New(path) }
	})
}
