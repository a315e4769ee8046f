package plainshell

import (
	"context"
	"errors"

	"tyba/internal/registry"
)

// Run needs a pseudo-terminal, which tyba does not host on Windows.
func Run(context.Context, *registry.Registry, string) (int, error) {
	return 0, errors.New("`tyba shell` is not available on Windows")
}
