package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"tyba/internal/person"
	"tyba/internal/store/sqlitefile"
)

// SQLite locks these bytes of a database. In WAL mode, whoever has it open holds a shared lock on some.
const lockBytesStart, lockBytes = 1 << 30, 512

// An InUseError is the error of a repair while another process has the database open.
type InUseError struct {
	// PID is that of one such process, or zero if it cannot be told.
	PID int
}

func (e *InUseError) Error() string {
	if e.PID <= 0 {
		return "another process has the history open"
	}
	return fmt.Sprintf("process %d has the history open", e.PID)
}

// Repair replaces a damaged database with what can be salvaged of it, and keeps a copy of the damaged one.
// It returns nil for a database that is not damaged. This process must not have the database open.
func Repair(ctx context.Context, by person.Verified, path string) (*Salvage, error) {
	if err := by.Err(); err != nil {
		return nil, err
	}
	path = followLink(path)
	if err := Verify(ctx, path); !isDamage(err) {
		return nil, err
	}
	salvage, err := repair(ctx, path)
	return salvage, explain(path, err)
}

func repair(ctx context.Context, path string) (*Salvage, error) {
	release, err := claimDatabase(path)
	if err != nil {
		return nil, err
	}
	defer release()
	damaged, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer damaged.Close()
	if err := lockDatabase(damaged); err != nil {
		return nil, err
	}
	log, err := os.ReadFile(path + logSuffix)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	info, err := damaged.Stat()
	if err != nil {
		return nil, err
	}
	source := sqlitefile.New(damaged, info.Size(), bytes.NewReader(log))
	if err := checkVersion(source.UserVersion()); err != nil && causeOf(path, err) != Damaged {
		return nil, explainOpening(path, err)
	}

	// Both the copy and the new database are whole before the damaged one is touched.
	dir, err := os.MkdirTemp(filepath.Dir(path), "damaged-"+time.Now().Format(time.DateOnly)+"-")
	if err != nil {
		return nil, err
	}
	kept, draft := filepath.Join(dir, filepath.Base(path)), filepath.Join(dir, "repaired", filepath.Base(path))
	salvage, err := salvageInto(ctx, draft, source)
	if err == nil {
		err = writeDurably(kept, io.NewSectionReader(damaged, 0, info.Size()))
	}
	if err == nil && len(log) > 0 {
		err = writeDurably(kept+logSuffix, bytes.NewReader(log))
	}
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	if err := overwrite(damaged, draft); err != nil {
		return nil, fmt.Errorf("put the repaired history in place, whose copy is %s: %w", draft, err)
	}
	salvage.Kept = kept
	return salvage, errors.Join(os.RemoveAll(filepath.Dir(draft)), os.RemoveAll(path+sessionsSuffix))
}

func writeDurably(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, errors.Join(file.Sync(), file.Close()))
}

// overwrite copies a database into the locked file. After a rename, a process that has opened the old file and waits
// for its lock would use it with the new one's log. The header comes last, so that half a copy is seen to be damaged.
func overwrite(file *os.File, draft string) error {
	source, err := os.Open(draft)
	if err != nil {
		return err
	}
	defer source.Close()
	header := make([]byte, sqlitefile.HeaderSize)
	if err := writeHeader(file, header); err != nil {
		return err
	}
	for _, suffix := range []string{logSuffix, indexSuffix} {
		if err := os.RemoveAll(file.Name() + suffix); err != nil {
			return err
		}
	}
	if _, err := io.ReadFull(source, header); err != nil {
		return err
	}
	size, err := io.Copy(io.NewOffsetWriter(file, sqlitefile.HeaderSize), source)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Truncate(sqlitefile.HeaderSize+size), file.Sync()); err != nil {
		return err
	}
	return writeHeader(file, header)
}

func writeHeader(file *os.File, header []byte) error {
	if _, err := file.WriteAt(header, 0); err != nil {
		return err
	}
	return file.Sync()
}
