package plan

// oldNotes are the digests of protected files, by path, that a plan had in store format 2.
var oldNotes = recordKind[map[string]string]{name: "protected"}

// OldNote returns the digests that have yet to become a Baseline.
func (p *Plan) OldNote() map[string]string { return oldNotes.read(p, "") }

// ReplaceOldNote also takes the files that wait for a person, with their marks as they are written now.
func (p *Plan) ReplaceOldNote(call Call, base Baseline, waiting []ChangedFile) {
	if len(p.OldNote()) == 0 {
		return
	}
	*oldNotes.edit(p, call, "") = nil
	ruling := p.editRuling(call)
	if ruling.Baseline = base; len(ruling.Difference.Files) == len(waiting) {
		ruling.Difference.Files = waiting
	}
}
