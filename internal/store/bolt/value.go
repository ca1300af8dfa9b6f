package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// A value ends with its CRC-32, because bbolt checks only its meta pages.
//
// A large value lives alone in a bucket of its own. bbolt rewrites a whole leaf
// to change one key, so otherwise a long result would be written again with
// every change to its neighbours.
const largeValue = 2048

var aloneKey = []byte("v")

func put(bucket *bbolt.Bucket, key, value []byte) error {
	sealed := binary.BigEndian.AppendUint32(value[:len(value):len(value)], crc32.ChecksumIEEE(value))
	if len(value) < largeValue {
		if err := bucket.Put(key, sealed); !errors.Is(err, bolterrors.ErrIncompatibleValue) {
			return err
		}
	}
	own := bucket.Bucket(key)
	if own == nil {
		err := bucket.Delete(key)
		if err != nil {
			return err
		}
		if own, err = bucket.CreateBucket(key); err != nil {
			return err
		}
	}
	return own.Put(aloneKey, sealed)
}

// get returns a copy of a value, or nil if there is none.
func get(bucket *bbolt.Bucket, key []byte) ([]byte, error) {
	sealed := bucket.Get(key)
	if sealed == nil {
		own := bucket.Bucket(key)
		if own == nil {
			return nil, nil
		}
		sealed = own.Get(aloneKey)
	}
	end := len(sealed) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(sealed[:end]) != binary.BigEndian.Uint32(sealed[end:]) {
		return nil, errDamaged
	}
	return bytes.Clone(sealed[:end]), nil
}
