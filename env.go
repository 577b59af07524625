package maxpay

import (
	"fmt"
	"strings"
)

// ConfigFromEnv fills the required settings from MAXPAY_BASE_URL (a URL,
// "sandbox" or "production"), MAXPAY_CLIENT_ID, MAXPAY_CLIENT_SECRET and
// MAXPAY_COMPANY. Pass it [os.Getenv]. The error names every one that is missing.
func ConfigFromEnv(getenv func(name string) string) (Config, error) {
	var missing []string
	read := func(name string) string {
		value := strings.TrimSpace(getenv(name)) // a file of variables saved on Windows leaves a carriage return
		if value == "" {
			missing = append(missing, name)
		}
		return value
	}
	cfg := Config{
		BaseURL: read("MAXPAY_BASE_URL"), ClientID: read("MAXPAY_CLIENT_ID"),
		ClientSecret: read("MAXPAY_CLIENT_SECRET"), Company: read("MAXPAY_COMPANY"),
	}
	if len(missing) > 0 {
		return Config{}, fmt.Errorf("maxpay: set %s in the environment", strings.Join(missing, ", "))
	}
	switch strings.ToLower(cfg.BaseURL) {
	case "sandbox":
		cfg.BaseURL = Sandbox
	case "production":
		cfg.BaseURL = Production
	}
	return cfg, nil
}
