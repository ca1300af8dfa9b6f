package auth

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Limiter gives each caller a number of requests a second, which may come all at once.
type Limiter struct {
	perSecond int

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	swept   time.Time
}

// NewLimiter returns a limiter that, for zero, allows everything.
func NewLimiter(perSecond int) *Limiter {
	return &Limiter{perSecond: perSecond, buckets: map[string]*rate.Limiter{}}
}

// Allow counts a request, and reports whether it is within the limit.
func (l *Limiter) Allow(caller Caller, now time.Time) bool {
	if l.perSecond == 0 {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.swept) > time.Minute {
		// A full bucket is the same as a new one.
		maps.DeleteFunc(l.buckets, func(_ string, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(l.perSecond) })
		l.swept = now
	}
	bucket := l.buckets[caller.Key]
	if bucket == nil {
		bucket = rate.NewLimiter(rate.Limit(l.perSecond), l.perSecond)
		l.buckets[caller.Key] = bucket
	}
	return bucket.AllowN(now, 1)
}
