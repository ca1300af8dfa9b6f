package plan

// usedPermits has a record for each one-use token that a person's act has used.
var usedPermits = recordKind[bool]{name: "spent"}

// UsePermit marks a one-use token as used, by its id. It reports false if it already was.
func (p *Plan) UsePermit(call Call, id string) bool {
	if usedPermits.read(p, id) {
		return false
	}
	*usedPermits.edit(p, call, id) = true
	return true
}
