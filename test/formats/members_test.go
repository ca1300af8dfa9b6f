package formats

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/plan"
)

// A member that was renamed or moved with no migration would be lost without a sign.
func TestNoStoredMemberIsLeftUnread(t *testing.T) {
	forEachFixture(t, func(t *testing.T, m *mcptest.Machine, plans exports) {
		for goal := range plans {
			read := func(stored []byte, into any) {
				decoder := json.NewDecoder(bytes.NewReader(stored))
				decoder.DisallowUnknownFields()
				assert.NoError(t, decoder.Decode(into), "%s: %s", goal, stored)
			}
			w := stored(t, m.Store, plans.id(t, goal))
			read(w.Header, &plan.Header{})
			for key, record := range w.Records {
				types := map[byte]any{'c': &plan.Charter{}, 's': &plan.Spec{}, 'w': &plan.Work{}, 'x': &plan.Event{}}
				if into, exported := types[key[0]]; exported {
					read(record, into)
				}
			}
		}
	})
}
