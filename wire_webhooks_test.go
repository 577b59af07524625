package maxpay_test

import (
	"encoding/json"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
)

var wireWebhookCases = []wireCase{
	{
		endpoint: "POST /webhooks", method: "Webhooks.Create",
		call: func(c *maxpay.Client) (any, error) {
			return c.Webhooks.Create(wireCtx, maxpay.WebhookParams{URL: "https://erp.example/events", Events: []string{"movement.created"}})
		},
		path: "/v1/webhooks", key: wireRandom,
		body:   `{"url":"https://erp.example/events","events":["movement.created"]}`,
		status: 201, reply: wireNewWebhookJSON, want: wireNewWebhook,
	},
	{
		endpoint: "GET /webhooks", method: "Webhooks.List",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.Webhooks.List(wireCtx)) },
		path: "/v1/webhooks", query: wirePage,
		reply: "[" + wireWebhookJSON + "]", want: []*maxpay.Webhook{wireWebhook},
	},
	{
		endpoint: "GET /webhooks/{id}", method: "Webhooks.Get",
		call:  func(c *maxpay.Client) (any, error) { return c.Webhooks.Get(wireCtx, 11) },
		path:  "/v1/webhooks/11",
		reply: wireWebhookJSON, want: wireWebhook,
	},
	{
		endpoint: "PUT /webhooks/{id}", method: "Webhooks.Update",
		call: func(c *maxpay.Client) (any, error) {
			return c.Webhooks.Update(wireCtx, 11, maxpay.WebhookParams{URL: "https://erp.example/events"})
		},
		path: "/v1/webhooks/11", key: wireRandom, before: strings.Replace(wireWebhookJSON, "erp.", "old.", 1),
		body:  `{"url":"https://erp.example/events","events":["movement.created","receivable.paid"]}`,
		reply: wireWebhookJSON, want: wireWebhook,
	},
	{
		endpoint: "PUT /webhooks/{id}", method: "Webhooks.Update",
		call: func(c *maxpay.Client) (any, error) {
			return c.Webhooks.Update(wireCtx, 11, maxpay.WebhookParams{Events: []string{"movement.created", "receivable.paid"}})
		},
		path: "/v1/webhooks/11", key: wireRandom, before: wireNewWebhookJSON,
		body:  `{"url":"https://erp.example/events","events":["movement.created","receivable.paid"]}`,
		reply: wireWebhookJSON, want: wireWebhook,
	},
	{
		endpoint: "DELETE /webhooks/{id}", method: "Webhooks.Delete",
		call: func(c *maxpay.Client) (any, error) { return nil, c.Webhooks.Delete(wireCtx, 11) },
		path: "/v1/webhooks/11", key: wireRandom,
		status: 204,
	},
	{
		endpoint: "POST /webhooks/{id}/pauses", method: "Webhooks.Pause",
		call: func(c *maxpay.Client) (any, error) { return c.Webhooks.Pause(wireCtx, 11) },
		path: "/v1/webhooks/11/pauses", key: wireRandom,
		reply: wireWebhookJSON, want: wireWebhook,
	},
	{
		endpoint: "POST /webhooks/{id}/activations", method: "Webhooks.Resume",
		call: func(c *maxpay.Client) (any, error) { return c.Webhooks.Resume(wireCtx, 11) },
		path: "/v1/webhooks/11/activations", key: wireRandom,
		reply: wireWebhookJSON, want: wireWebhook,
	},
	{
		endpoint: "POST /webhooks/{id}/secret-rotations", method: "Webhooks.RotateSecret",
		call: func(c *maxpay.Client) (any, error) { return c.Webhooks.RotateSecret(wireCtx, 11) },
		path: "/v1/webhooks/11/secret-rotations", key: wireRandom,
		reply: wireNewWebhookJSON, want: "whsec_abcd1234",
	},
	{
		endpoint: "POST /webhooks/{id}/deliveries", method: "Webhooks.SendTest",
		call: func(c *maxpay.Client) (any, error) { return c.Webhooks.SendTest(wireCtx, 11) },
		path: "/v1/webhooks/11/deliveries", key: wireRandom,
		reply: wireRawReply, want: wireRaw,
	},
	{
		endpoint: "GET /webhooks/{id}/deliveries", method: "Webhooks.Deliveries",
		call: func(c *maxpay.Client) (any, error) { return wireRows(c.Webhooks.Deliveries(wireCtx, 11)) },
		path: "/v1/webhooks/11/deliveries", query: wirePage,
		reply: "[" + wireRawReply + "]", want: []json.RawMessage{wireRaw},
	},
}
