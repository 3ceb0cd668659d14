// Package posthorn holds the description of the HTTP API. The program is in
// cmd/posthorn and the Go client in client.
package posthorn

import _ "embed"

// OpenAPI is openapi.yaml, the source of truth for the HTTP API.
//
//go:embed openapi.yaml
var OpenAPI []byte
