package maxpay

import (
	"context"
	"encoding/json"
)

// ReportService is /reports. Reports are made in the background, and only their
// paths are documented, so bodies and replies pass through as they are.
type ReportService struct{ c *Client }

// Movements is POST /reports/movements.
func (s *ReportService) Movements(ctx context.Context, body json.RawMessage, opts ...CallOption) (json.RawMessage, error) {
	return s.c.api.PostRaw(ctx, "/reports/movements", body, opts)
}

// Settlements is POST /reports/settlements.
func (s *ReportService) Settlements(ctx context.Context, body json.RawMessage, opts ...CallOption) (json.RawMessage, error) {
	return s.c.api.PostRaw(ctx, "/reports/settlements", body, opts)
}
