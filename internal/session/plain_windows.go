package session

import (
	"context"
	"errors"

	"tyba/internal/control"
)

// RunShell needs a pseudo-terminal, which tyba does not host on Windows.
func RunShell(context.Context, *control.Local, string) (int, error) {
	return 0, errors.New("`tyba shell` is not available on Windows")
}
