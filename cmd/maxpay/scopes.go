package main

import "strings"

// access is what a command's API key must be allowed.
type access struct {
	command string
	// Each resource that a command writes, it also reads.
	writes, reads []string
	// transfers says that it uses them. Max Pay documents no scope for that, so a read is the only test.
	transfers bool
}

// accessTable serves doctor, and each command's advice after a refusal.
var accessTable = []access{
	{command: "upload", writes: []string{"clients", "receivable-accounts", "receivables"}},
	{command: "sync", writes: []string{"clients", "receivable-accounts", "receivables"}},
	{command: "customers", writes: []string{"clients", "receivable-accounts"}},
	{command: "reconcile", writes: []string{"receivables"}, reads: []string{"clients", "receivable-accounts", "movements"}},
	{command: "balances", reads: []string{"clients", "receivable-accounts", "receivables", "movements"}},
	{command: "pay", reads: []string{"current-accounts"}, transfers: true},
	{command: "export receivables", reads: []string{"clients", "receivable-accounts", "receivables"}},
	{command: "export accounts", reads: []string{"receivable-accounts"}},
	{command: "export movements", reads: []string{"receivable-accounts", "movements"}},
	{command: "export transfers", transfers: true},
	{command: "export settlements", reads: []string{"receivable-accounts", "settlements"}},
}

// accessOf takes a command's path, such as "maxpay export accounts". A command that is not in the table needs nothing.
func accessOf(path string) access {
	for _, a := range accessTable {
		if "maxpay "+a.command == path {
			return a
		}
	}
	return access{}
}

// scopes are as a login names them.
func (a access) scopes() []string {
	var scopes []string
	for _, resource := range a.writes {
		scopes = append(scopes, resource+":read", resource+":write")
	}
	for _, resource := range a.reads {
		scopes = append(scopes, resource+":read")
	}
	return scopes
}

// String completes "the API key must".
func (a access) String() string {
	var needs []string
	if len(a.writes) > 0 {
		needs = append(needs, "read and write "+listInWords(a.writes))
	}
	if len(a.reads) > 0 {
		needs = append(needs, "read "+listInWords(a.reads))
	}
	if a.transfers {
		needs = append(needs, "be allowed transfers, for which Max Pay documents no scope")
	}
	return strings.Join(needs, ", and ")
}

func listInWords(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

func (a access) topCommand() string {
	name, _, _ := strings.Cut(a.command, " ")
	return name
}

// isDocumentedScope tells a login that lacks a scope from one that speaks in other terms, or names none.
func isDocumentedScope(scope string) bool {
	return strings.HasSuffix(scope, ":read") || strings.HasSuffix(scope, ":write") || scope == "webhooks:admin"
}
