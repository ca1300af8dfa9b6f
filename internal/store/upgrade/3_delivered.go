package upgrade

import "strings"

// noteDelivered tells the header how far any agent has got in the messages, which only their own records knew.
func noteDelivered(p *Plan) {
	furthest := 0
	for key, record := range p.Records {
		if strings.HasPrefix(key, "kdelivered:") {
			var got struct {
				Seq int `json:"seq"`
			}
			p.Decode(record, &got)
			furthest = max(furthest, got.Seq)
		}
	}
	if furthest > 0 {
		p.Header.Set("delivered", furthest)
	}
}
