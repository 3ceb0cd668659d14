// Package cli tests the client commands through the real binary.
package cli
