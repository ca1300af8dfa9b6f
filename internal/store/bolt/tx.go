package bolt

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.etcd.io/bbolt"

	"github.com/planstep/planstep/internal/store"
)

// Each plan has a bucket under "plans". Its records sort before its head, so
// that the newest events and the head tend to share a page. A key in "tags" is
// a tag, a zero byte, the creation time inverted so that new plans come first,
// and the plan's id.
var (
	graphKey  = []byte("sg")
	headerKey = []byte("sh")
	tagsKey   = []byte("a")
)

const timeBytes = 8

func recordKey(key string) []byte { return []byte("r" + key) }

// tx has no buckets while the file does not exist, and then reads as empty.
type tx struct {
	store       *Store
	bolt        *bbolt.Tx
	plans, tags *bbolt.Bucket
	wrote       bool
}

func (t *tx) begin(db *bbolt.DB, write bool) (err error) {
	if t.bolt, err = db.Begin(write); err != nil {
		return err
	}
	if info, err := os.Stat(t.store.path); err == nil && info.Size() < t.bolt.Size() {
		return errDamaged // cut short
	}
	meta := t.bolt.Bucket(metaBucket)
	if meta == nil {
		return errDamaged
	}
	version, err := strconv.Atoi(string(meta.Get(versionKey)))
	if err == nil && version > store.FormatVersion {
		return fmt.Errorf("it has format version %d, which is newer than this build's %d, and was left as it is; upgrade planstep", version, store.FormatVersion)
	}
	t.plans, t.tags = t.bolt.Bucket(plansBucket), t.bolt.Bucket(tagsBucket)
	if version != store.FormatVersion || t.plans == nil || t.tags == nil {
		return errDamaged
	}
	return nil
}

func (t *tx) rollback() {
	if t.bolt != nil {
		_ = t.store.guard(t.bolt.Rollback) // fails only if it was committed
	}
}

func (t *tx) Now() (time.Time, error) { return time.Now(), nil }

// Lock has nothing to add: bbolt runs one update at a time.
func (t *tx) Lock(string) error { return nil }

func (t *tx) plan(id string) *bbolt.Bucket {
	if t.plans == nil {
		return nil
	}
	return t.plans.Bucket([]byte(id))
}

func (t *tx) Head(id string) (head store.Head, err error) {
	err = t.store.guard(func() error {
		bucket := t.plan(id)
		if bucket == nil {
			return store.ErrNotFound
		}
		if head.Header, err = get(bucket, headerKey); err != nil {
			return err
		}
		head.Graph, err = get(bucket, graphKey)
		return err
	})
	return head, err
}

func (t *tx) Records(id string, keys ...string) (map[string][]byte, error) {
	records := make(map[string][]byte, len(keys))
	return records, t.store.guard(func() error {
		bucket := t.plan(id)
		if bucket == nil {
			return nil
		}
		for _, key := range keys {
			value, err := get(bucket, recordKey(key))
			if err != nil {
				return err
			}
			if value != nil {
				records[key] = value
			}
		}
		return nil
	})
}

func (t *tx) Scan(tag string, visit func([]byte) bool) error {
	if t.tags == nil {
		return nil
	}
	prefix, cursor := []byte(tag+"\x00"), t.tags.Cursor()
	advance := func() ([]byte, []byte) { return cursor.Seek(prefix) }
	for {
		var header []byte
		err := t.store.guard(func() (err error) {
			if key, _ := advance(); bytes.HasPrefix(key, prefix) {
				header, err = get(t.plans.Bucket(key[len(prefix)+timeBytes:]), headerKey)
			}
			return err
		})
		if err != nil || header == nil || !visit(header) {
			return err
		}
		advance = cursor.Next
	}
}

func (t *tx) Save(w store.Write) error {
	t.wrote = true
	return t.store.guard(func() error {
		bucket, err := t.plans.CreateBucketIfNotExists([]byte(w.ID))
		if err != nil {
			return err
		}
		// In key order, because bbolt inserts into one growing slice until it commits.
		for _, key := range slices.Sorted(maps.Keys(w.Records)) {
			if err := put(bucket, recordKey(key), w.Records[key]); err != nil {
				return err
			}
		}
		if err := put(bucket, graphKey, w.Graph); err != nil {
			return err
		}
		if err := put(bucket, headerKey, w.Header); err != nil || w.Tags == nil {
			return err
		}
		return t.retag(bucket, w)
	})
}

// retag keeps the plan's place in time and its tags beside it, to find its entries again.
func (t *tx) retag(bucket *bbolt.Bucket, w store.Write) error {
	if err := t.untag(bucket, w.ID); err != nil {
		return err
	}
	when := binary.BigEndian.AppendUint64(nil, ^uint64(max(w.Created.UnixMicro(), 0)))
	for _, tag := range w.Tags {
		if err := t.tags.Put(tagKey(tag, when, w.ID), []byte{}); err != nil {
			return err
		}
	}
	return put(bucket, tagsKey, append(when, strings.Join(w.Tags, "\x00")...))
}

func (t *tx) untag(bucket *bbolt.Bucket, id string) error {
	stored, err := get(bucket, tagsKey)
	if stored == nil {
		return err
	}
	for tag := range strings.SplitSeq(string(stored[timeBytes:]), "\x00") {
		if err := t.tags.Delete(tagKey(tag, stored[:timeBytes], id)); err != nil {
			return err
		}
	}
	return nil
}

func tagKey(tag string, when []byte, id string) []byte {
	return slices.Concat([]byte(tag), []byte{0}, when, []byte(id))
}

func (t *tx) Delete(id string) error {
	return t.store.guard(func() error {
		bucket := t.plan(id)
		if bucket == nil {
			return store.ErrNotFound
		}
		t.wrote = true
		if err := t.untag(bucket, id); err != nil {
			return err
		}
		return t.plans.DeleteBucket([]byte(id))
	})
}
