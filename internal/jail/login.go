package jail

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"tyba/internal/safefile"
)

const (
	loginInterval = 500 * time.Millisecond
	maxCopy       = 64 << 20
)

// A login is the agent's credentials file and the jail's copy of it. It cannot be
// a mount, since a renewed token is renamed into place, on either side, and voids the old one.
type login struct {
	// host is the real file. The copy is at path under cellRoot.
	host, cellRoot, path string
	// agreed is what both last held.
	agreed []byte
}

func (l *login) keepInStep() (stop func() error, err error) {
	if err := l.reconcile(); err != nil {
		return nil, err
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for ticks := time.Tick(loginInterval); ; {
			select {
			case <-ticks:
				_ = l.reconcile() // the last one reports what keeps failing
			case <-stopping:
				return
			}
		}
	}()
	return func() error {
		close(stopping)
		<-stopped
		return l.reconcile()
	}, nil
}

// reconcile copies the side that has changed, the host's for choice. Logging out in the jail does not log the host out.
func (l *login) reconcile() error {
	// Through a root, since the jail may have left a link in the copy's place.
	cell, err := os.OpenRoot(l.cellRoot + filepath.Dir(l.path))
	if err != nil {
		return err
	}
	defer cell.Close()
	name := filepath.Base(l.path)

	outside, err := os.ReadFile(l.host)
	switch {
	case errors.Is(err, fs.ErrNotExist) && l.agreed != nil:
		l.agreed = nil
		return cell.RemoveAll(name)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case !bytes.Equal(outside, l.agreed):
		return l.replace(cell, name, outside)
	}
	inside, _ := safefile.ReadIn(cell, name, maxCopy)         // what cannot be read is no login
	if bytes.Equal(inside, l.agreed) || !json.Valid(inside) { // it may be half written
		return nil
	}
	host, err := os.OpenRoot(filepath.Dir(l.host))
	if err != nil {
		return err
	}
	defer host.Close()
	return l.replace(host, filepath.Base(l.host), inside)
}

func (l *login) replace(dir *os.Root, name string, data []byte) error {
	draft := name + "." + filepath.Base(filepath.Dir(l.cellRoot))
	file, err := dir.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err == nil {
		err = dir.Rename(draft, name)
	}
	if err != nil {
		return errors.Join(err, dir.Remove(draft))
	}
	l.agreed = data
	return nil
}
