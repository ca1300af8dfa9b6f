package engine

import (
	"context"
	"time"

	"github.com/planstep/planstep/internal/store"
)

// clockedStore runs on a clock that the test moves.
type clockedStore struct {
	store.Store
	now time.Time
}

type clockedTx struct {
	store.Tx
	now time.Time
}

func (t clockedTx) Now() (time.Time, error) { return t.now, nil }

func (s *clockedStore) View(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.View(ctx, func(tx store.Tx) error { return fn(clockedTx{tx, s.now}) })
}

func (s *clockedStore) Update(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.Update(ctx, func(tx store.Tx) error { return fn(clockedTx{tx, s.now}) })
}
