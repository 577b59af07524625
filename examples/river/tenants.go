package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// tenantConfig returns a tenant's settings. Its name is part of every idempotency key, so it must never change.
func tenantConfig(name, baseURL, secretsDir string) maxpay.Config {
	return maxpay.Config{
		BaseURL: baseURL,
		Company: name,
		Credentials: func(context.Context) (maxpay.Credentials, error) {
			return readCredentials(filepath.Join(secretsDir, name+".json"))
		},
		Logger: slog.With("tenant", name),
		// A call rides out a short fault. River waits out a long one, which keeps no worker busy.
		MaxAttempts:    3,
		AttemptTimeout: 20 * time.Second,
	}
}

// readCredentials stands for your secrets manager. It is called for each login, so a rotation needs no restart.
func readCredentials(path string) (maxpay.Credentials, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return maxpay.Credentials{}, err
	}
	var credentials maxpay.Credentials
	if err := json.Unmarshal(text, &credentials); err != nil {
		return maxpay.Credentials{}, fmt.Errorf("%s: %w", path, err)
	}
	return credentials, nil
}
