package maxpay

// Account is a receivable account: a CVU that collects from one client or associate.
type Account struct {
	ID    int64  `json:"id"`
	CVU   string `json:"cvu,omitzero"`
	Alias string `json:"alias,omitzero"`
}
