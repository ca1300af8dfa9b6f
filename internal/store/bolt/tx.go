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

// The file has the buckets "meta" and "tags", and one for each plan. Those are at
// the top level too, since every level is one more page to write in each commit.
//
// A plan's records sort before its head, so that the newest events and the head
// tend to share a page. A key in "tags" is a tag, a zero byte, the creation time
// inverted so that new plans come first, and the plan's id.
var (
	metaBucket = []byte("meta")
	tagsBucket = []byte("tags")
	versionKey = []byte("format_version")
	graphKey   = []byte("sg")
	headerKey  = []byte("sh")
	tagsKey    = []byte("a")
)

const timeBytes = 8

func planBucket(id string) []byte { return []byte("p" + id) }
func recordKey(key string) []byte { return []byte("r" + key) }

// tx is a store.Tx in the format that the file has.
type tx struct {
	store *Store
	bolt  *bbolt.Tx
	tags  *shelf
	wrote bool
	// newTags are the keys for tags that putTags has yet to write.
	newTags map[string]bool
	format  int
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
	if err == nil && version > store.Format {
		return fmt.Errorf("it has format version %d, which is newer than this build's %d, "+
			"and was left as it is; upgrade planstep", version, store.Format)
	}
	if t.tags = t.shelf(tagsBucket); version < 1 || err != nil || t.tags == nil {
		return errDamaged
	}
	t.format = version
	return nil
}

func (t *tx) rollback() {
	if t.bolt != nil && t.bolt.DB() != nil { // a transaction that has ended has no DB
		_ = t.store.guard(t.bolt.Rollback) // closing the file undoes it in any case
	}
}

func (t *tx) Now() (time.Time, error) { return time.Now(), nil }

// Lock has nothing to add: bbolt runs one update at a time.
func (t *tx) Lock(string) error { return nil }

// shelf returns nil if there is no such bucket.
func (t *tx) shelf(name []byte) *shelf {
	if bucket := t.bolt.Bucket(name); bucket != nil {
		return &shelf{bucket, name}
	}
	return nil
}

func (t *tx) Head(id string) (head store.Head, err error) {
	err = t.store.guard(func() error {
		plan := t.shelf(planBucket(id))
		if plan == nil {
			return store.ErrNotFound
		}
		if head.Header, err = plan.need(headerKey); err != nil {
			return err
		}
		head.Graph, err = plan.need(graphKey)
		return err
	})
	return head, err
}

func (t *tx) Records(id string, keys ...string) (map[string][]byte, error) {
	records := make(map[string][]byte, len(keys))
	return records, t.store.guard(func() error {
		plan := t.shelf(planBucket(id))
		if plan == nil {
			return nil
		}
		for _, key := range keys {
			value, err := plan.get(recordKey(key))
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

func (t *tx) Scan(tag string, visit func(id string, header []byte) bool) error {
	if err := t.store.guard(t.putTags); err != nil {
		return err
	}
	prefix, cursor := []byte(tag+"\x00"), t.tags.bucket.Cursor()
	if err := t.store.guard(func() error { return t.tags.checkPlace(prefix) }); err != nil {
		return err
	}
	advance := func() ([]byte, []byte) { return cursor.Seek(prefix) }
	for {
		var id string
		var header []byte
		err := t.store.guard(func() (err error) {
			key, sealed := advance()
			if key == nil {
				return nil
			}
			if _, err := t.tags.unseal(key, sealed); err != nil || !bytes.HasPrefix(key, prefix) {
				return err
			}
			id = string(key[len(prefix)+timeBytes:])
			plan := t.shelf(planBucket(id))
			if plan == nil {
				return errDamaged
			}
			header, err = plan.need(headerKey)
			return err
		})
		if err != nil || header == nil || !visit(id, header) {
			return err
		}
		advance = cursor.Next
	}
}

func (t *tx) Save(w store.Write) error {
	t.wrote = true
	return t.store.guard(func() error {
		name := planBucket(w.ID)
		bucket, err := t.bolt.CreateBucketIfNotExists(name)
		if err != nil {
			return err
		}
		plan := &shelf{bucket, name}
		// In key order, because bbolt inserts into one growing slice until it commits.
		for _, key := range slices.Sorted(maps.Keys(w.Records)) {
			if err := plan.put(recordKey(key), w.Records[key]); err != nil {
				return err
			}
		}
		if err := plan.put(graphKey, w.Graph); err != nil {
			return err
		}
		if err := plan.put(headerKey, w.Header); err != nil || w.Tags == nil {
			return err
		}
		return t.retag(plan, w)
	})
}

// retag keeps the plan's place in time and its tags beside it, to find its entries again.
func (t *tx) retag(plan *shelf, w store.Write) error {
	if err := t.untag(plan, w.ID); err != nil {
		return err
	}
	when := binary.BigEndian.AppendUint64(nil, ^uint64(max(w.Created.UnixMicro(), 0)))
	if t.newTags == nil {
		t.newTags = map[string]bool{}
	}
	for _, tag := range w.Tags {
		t.newTags[string(tagKey(tag, when, w.ID))] = true
	}
	return plan.put(tagsKey, append(when, strings.Join(w.Tags, "\x00")...))
}

// putTags writes in key order, or an update that saves many plans would take quadratic time.
func (t *tx) putTags() error {
	for _, key := range slices.Sorted(maps.Keys(t.newTags)) {
		if err := t.tags.put([]byte(key), nil); err != nil {
			return err
		}
	}
	clear(t.newTags)
	return nil
}

func (t *tx) untag(plan *shelf, id string) error {
	stored, err := plan.get(tagsKey)
	if stored == nil {
		return err
	}
	for tag := range strings.SplitSeq(string(stored[timeBytes:]), "\x00") {
		key := tagKey(tag, stored[:timeBytes], id)
		delete(t.newTags, string(key))
		if err := t.tags.bucket.Delete(key); err != nil {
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
		plan := t.shelf(planBucket(id))
		if plan == nil {
			return store.ErrNotFound
		}
		t.wrote = true
		if err := t.untag(plan, id); err != nil {
			return err
		}
		return t.bolt.DeleteBucket(plan.name)
	})
}
