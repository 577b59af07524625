package idem

import (
	"errors"
	"fmt"
	"time"
)

var (
	errWindowClosed = fmt.Errorf("the server may have forgotten the key: %w", ErrUnsettled)
	errOutlasted    = &failure{operation: "waiting to send", err: errors.New("the call outlasted the time for which the server remembers its key"), transient: true}
)

// windowStart returns firstSent. The server's time for it may be learned only later.
func (c *call) windowStart() Moment {
	if c.firstSent.Server.IsZero() && !c.windowInherited {
		c.firstSent.Server = c.sender.serverClock.at(c.firstSent.Local, elapsed)
	}
	return c.firstSent
}

// checkWindow fails if any clock says that the server may have forgotten the key.
func (c *call) checkWindow(now Moment) error {
	age := now.longestSince(c.windowStart())
	switch {
	case c.inDoubt() && age >= c.sender.safeWindow:
		return errWindowClosed
	case c.isWrite() && elapsed(now.Local, c.started) >= c.sender.safeWindow:
		return errOutlasted
	}
	return nil
}

// safeUntil is the end of the window by the local clock, brought forward if that clock is slow.
func (c *call) safeUntil() time.Time {
	now, start := c.sender.now(), c.windowStart()
	slowBy := now.longestSince(start) - elapsed(now.Local, start.Local)
	return start.Local.Add(c.sender.safeWindow - slowBy.Truncate(time.Minute)).Round(0)
}
