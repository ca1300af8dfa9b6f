package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// A value of this size lives alone in a bucket of its own. bbolt rewrites a
// whole leaf to change one key, so otherwise a long result would be written
// again with every change to its neighbours.
const largeValue = 2048

// shelf is a bucket whose values end with a CRC-32 of its name, their key and
// themselves, because bbolt checks only its meta pages.
type shelf struct {
	bucket *bbolt.Bucket
	name   []byte
}

func (s *shelf) checksum(key, value []byte) (sum uint32) {
	for _, part := range [][]byte{s.name, key, value} {
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return sum
}

func (s *shelf) put(key, value []byte) error {
	sealed := append(make([]byte, 0, len(value)+crc32.Size), value...)
	sealed = binary.BigEndian.AppendUint32(sealed, s.checksum(key, value))
	if len(value) < largeValue {
		if err := s.bucket.Put(key, sealed); !errors.Is(err, bolterrors.ErrIncompatibleValue) {
			return err
		}
	}
	own := s.bucket.Bucket(key)
	if own == nil {
		err := s.bucket.Delete(key)
		if err != nil {
			return err
		}
		if own, err = s.bucket.CreateBucket(key); err != nil {
			return err
		}
	}
	return own.Put(s.aloneKey(key), sealed)
}

// aloneKey is a large value's key in its own bucket. It is the checksum of the
// outer key, which can so be checked without reading the value.
func (s *shelf) aloneKey(key []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, s.checksum(key, nil))
}

func (s *shelf) alone(key []byte) (sealed []byte) {
	if own := s.bucket.Bucket(key); own != nil {
		return own.Get(s.aloneKey(key))
	}
	return nil
}

// get returns a copy of a value, or nil if there is none.
func (s *shelf) get(key []byte) ([]byte, error) {
	found, sealed := s.bucket.Cursor().Seek(key)
	if !bytes.Equal(found, key) {
		return nil, s.checkPlace(key)
	}
	value, err := s.unseal(key, sealed)
	return bytes.Clone(value), err
}

// need is get for a value that must be there.
func (s *shelf) need(key []byte) ([]byte, error) {
	value, err := s.get(key)
	if value == nil {
		return nil, errDamaged
	}
	return value, err
}

func (s *shelf) unseal(key, sealed []byte) ([]byte, error) {
	if sealed == nil {
		sealed = s.alone(key)
	}
	end := len(sealed) - crc32.Size
	if end < 0 || s.checksum(key, sealed[:end]) != binary.BigEndian.Uint32(sealed[end:]) {
		return nil, errDamaged
	}
	return sealed[:end], nil
}

func (s *shelf) soundKey(key, sealed []byte) bool {
	if sealed == nil {
		return s.alone(key) != nil
	}
	_, err := s.unseal(key, sealed)
	return err == nil
}

// checkPlace tells a key that was never written from one that damage hides. A
// search that damage misleads ends beside a broken entry, or out of order.
func (s *shelf) checkPlace(key []byte) error {
	cursor := s.bucket.Cursor()
	stepBack := cursor.Last
	if after, sealed := cursor.Seek(key); after != nil {
		if !s.soundKey(after, sealed) || bytes.Compare(after, key) < 0 {
			return errDamaged
		}
		stepBack = cursor.Prev
	}
	if before, sealed := stepBack(); before != nil {
		if !s.soundKey(before, sealed) || bytes.Compare(before, key) >= 0 {
			return errDamaged
		}
	}
	return nil
}
