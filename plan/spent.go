package plan

// spentTokens has a record for each one-use token that a person's act has used. Builds of format 1 take no such tokens.
var spentTokens = recordKind[bool]{name: "spent"}

// Spend marks a one-use token as used, by its id. It reports false if it already was.
func (p *Plan) Spend(call Call, id string) bool {
	if spentTokens.read(p, id) {
		return false
	}
	*spentTokens.edit(p, call, id) = true
	return true
}
