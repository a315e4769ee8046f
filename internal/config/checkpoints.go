package config

import (
	"cmp"
	"fmt"
	"time"

	"tyba/internal/checkpoint"
)

// Checkpoints bounds what is saved for an undo.
type Checkpoints struct {
	KeepDays  int `toml:"keep_days" json:"keep_days"`
	MaxFileMB int `toml:"max_file_mb" json:"max_file_mb"`
	// MaxTotalMB of zero turns checkpoints off.
	MaxTotalMB int `toml:"max_total_mb" json:"max_total_mb"`
}

// AreOn reports whether sessions take checkpoints.
func (c Checkpoints) AreOn() bool { return c.MaxTotalMB > 0 }

func (c Checkpoints) check() error {
	within := func(key string, value, least, most int) error {
		if value < least || value > most {
			return fmt.Errorf("checkpoints.%s cannot be %d: give %d to %d", key, value, least, most)
		}
		return nil
	}
	// A file is in memory while it is saved.
	const maxFile, maxTotal = 1024, 1 << 24
	return cmp.Or(within("keep_days", c.KeepDays, 1, century), within("max_file_mb", c.MaxFileMB, 1, maxFile), within("max_total_mb", c.MaxTotalMB, 0, maxTotal))
}

// CheckpointLimits returns the limits. No checkpoint is kept longer than the history that names it.
func (c Config) CheckpointLimits() checkpoint.Limits {
	days := min(c.Checkpoints.KeepDays, cmp.Or(c.History.RetentionDays, century))
	return checkpoint.Limits{
		FileSize: int64(c.Checkpoints.MaxFileMB) << 20, TotalSize: int64(c.Checkpoints.MaxTotalMB) << 20, Age: time.Duration(days) * 24 * time.Hour,
	}
}
