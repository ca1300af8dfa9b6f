package store

import (
	"errors"
	"time"
)

// Empty is a view of a store that has not been made yet, since only an update makes one.
type Empty struct{}

var errView = errors.New("a view of the store cannot write")

// Now implements Tx, as do the other methods.
func (Empty) Now() (time.Time, error) { return time.Now(), nil }

func (Empty) Lock(string) error                                    { return nil }
func (Empty) Head(string) (Head, error)                            { return Head{}, ErrNotFound }
func (Empty) Records(string, ...string) (map[string][]byte, error) { return nil, nil }
func (Empty) Whole(string) (Write, error)                          { return Write{}, ErrNotFound }
func (Empty) Scan(string, func(string, []byte) bool) error         { return nil }
func (Empty) Save(Write) error                                     { return errView }
func (Empty) Delete(string) error                                  { return errView }
