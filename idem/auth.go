package idem

import (
	"errors"
	"fmt"
	"net/http"
)

// Auth signs attempts.
type Auth interface {
	// Authorize adds credentials to req. An error ends the call.
	Authorize(req *http.Request) error
	// Rejected is told that req got a 401, and reports whether signing it again may help.
	Rejected(req *http.Request) bool
}

// RotatingAuth is an [Auth] whose credentials can change. A 401 is then worth
// trying later, and a write in doubt is not resent under the new ones.
type RotatingAuth interface {
	Auth
	// AuthorizeAs is Authorize, and returns the [Config.Credential] that it signed with.
	AuthorizeAs(req *http.Request) (credential string, err error)
}

var errRotated = errors.New("the credentials changed since it was sent, and the server keeps their keys apart")

func (c *call) usesAuth() bool { return c.sender.cfg.Auth != nil && !c.req.Anonymous }

func (c *call) credentialsRotate() bool {
	_, ok := c.sender.cfg.Auth.(RotatingAuth)
	return ok
}

// sign returns a signed copy of req.
func (c *call) sign(req *http.Request) (*http.Request, error) {
	ctx := req.Context()
	if !c.usesAuth() || ctx.Err() != nil {
		return req, ctx.Err()
	}
	signed := req.Clone(ctx)
	if err := rewind(signed); err != nil { // a signature may cover the body
		return nil, err
	}
	rotating, ok := c.sender.cfg.Auth.(RotatingAuth)
	if !ok {
		return signed, c.sender.cfg.Auth.Authorize(signed)
	}
	credential, err := rotating.AuthorizeAs(signed)
	if err != nil {
		return nil, err
	}
	return signed, c.useCredential(digest(credential))
}

// useCredential refuses a change of credentials under a write that this call may have applied.
func (c *call) useCredential(credential string) error {
	if credential == c.credential || !c.ownDoubt || !c.hasSent {
		c.credential = credential
		return nil
	}
	if c.req.Journaled || c.req.RepeatedByKey { // nothing but its key guards it
		return fmt.Errorf("%w: %w", errRotated, ErrUnsettled)
	}
	return errRotated
}
