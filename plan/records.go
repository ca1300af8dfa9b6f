package plan

// recordKind is a kind of JSON record that a plan keeps beside its specs, works
// and events. A plan may have any number of each kind, told apart by an id.
type recordKind[T any] struct {
	// name is one word, and is stored.
	name string
}

func (k recordKind[T]) key(id string) string { return k.name + ":" + id }

// read returns a record, or the zero value if it was never written.
func (k recordKind[T]) read(p *Plan, id string) T { return *k.load(p, id) }

// edit returns a record to change, which is saved with the plan.
func (k recordKind[T]) edit(p *Plan, call Call, id string) *T {
	record := k.load(p, id)
	p.unsaved.Records[k.key(id)] = record
	p.touch(call)
	return record
}

func (k recordKind[T]) load(p *Plan, id string) *T {
	key := k.key(id)
	record, ok := p.read.Records[key].(*T)
	if !ok {
		record = new(T)
		if p.source != nil { // a new plan has none
			p.source.Record(key, record)
		}
		p.read.Records[key] = record
	}
	return record
}
