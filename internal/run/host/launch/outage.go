package launch

import (
	"net/http"
	"time"
)

// Outage is a fault of the host's provider, as the host itself reported it. An agent's words never make one.
type Outage struct {
	Kind OutageKind
	// Until is when a limit is lifted, if the host said.
	Until time.Time
	Text  string
}

// OutageKind is worded for a person.
type OutageKind string

// The kinds of outage.
const (
	Limit    OutageKind = "a usage limit"
	Overload OutageKind = "an overloaded service"
	Network  OutageKind = "a lost network"
	SignIn   OutageKind = "a refused sign-in"
)

// outageFor reads the status of a request that failed, which is 0 if nothing answered.
// It is nil where the request itself was at fault, as one that is too long is.
func outageFor(status int, text string) *Outage {
	outage := &Outage{Text: text}
	switch {
	case status == 0, status == http.StatusRequestTimeout:
		outage.Kind = Network
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		outage.Kind = SignIn
	case status == http.StatusTooManyRequests, status == http.StatusPaymentRequired:
		outage.Kind = Limit
	case status >= http.StatusInternalServerError:
		outage.Kind = Overload
	default:
		return nil
	}
	return outage
}
