// Package config is the user's settings. All of them are optional, and none can lower red or remove the gate.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"tyba/internal/dirs"
	"tyba/internal/textfile"
)

// Config is the user's config.toml, with defaults for what it leaves out.
type Config struct {
	// Language is "en", "pt-BR" or "es". Empty follows the locale.
	Language string `toml:"language" json:"language"`
	// Jail puts every agent in the jail.
	Jail      bool      `toml:"jail" json:"jail"`
	JailPaths JailPaths `toml:"jail_paths" json:"jail_paths"`
	Agent     Agent     `toml:"agent" json:"agent"`
	Risk      Risk      `toml:"risk" json:"risk"`
	Notify    Notify    `toml:"notifications" json:"notifications"`
	History   History   `toml:"history" json:"history"`
}

// Agent says which agent `tyba run` starts, and what agents are given.
type Agent struct {
	Default string `toml:"default" json:"default"`
	Env     Env    `toml:"env" json:"env"`
}

// Env names variables, or globs of them, that agents get beyond the base list.
type Env struct {
	Allow []string `toml:"allow" json:"allow"`
}

// Risk adds to the policy.
type Risk struct {
	ProtectedBranches []string `toml:"protected_branches" json:"protected_branches"`
	SecretPaths       []string `toml:"secret_paths" json:"secret_paths"`
	// Red and Refused are command prefixes.
	Red     []string `toml:"red" json:"red"`
	Refused []string `toml:"refused" json:"refused"`
}

// Notify says how a person hears of a waiting request or a finished turn.
type Notify struct {
	Bell    bool `toml:"bell" json:"bell"`
	Desktop bool `toml:"desktop" json:"desktop"`
	// Command is a shell command that gets the details in its environment.
	Command string `toml:"command" json:"command"`
	// AfterSeconds is how long a request waits before its notice.
	AfterSeconds uint32 `toml:"after_seconds" json:"after_seconds"`
	// LongTurnSeconds is how long a turn must last for its end to get one.
	LongTurnSeconds uint32 `toml:"long_turn_seconds" json:"long_turn_seconds"`
}

// History says how long decisions are kept.
type History struct {
	// RetentionDays of zero keeps everything.
	RetentionDays int `toml:"retention_days" json:"retention_days"`
}

// JailPaths are what the jail shows beyond its own policy.
type JailPaths struct {
	Read  []string `toml:"read" json:"read"`
	Write []string `toml:"write" json:"write"`
}

// Path returns where the user's settings are.
func Path() string { return filepath.Join(dirs.Config(), "config.toml") }

// Load reads the user's settings.
func Load() (Config, error) {
	config := Config{
		Agent:  Agent{Default: "claude"},
		Risk:   Risk{ProtectedBranches: []string{"main", "master"}},
		Notify: Notify{Bell: true, Desktop: true, AfterSeconds: 4, LongTurnSeconds: 30},
	}
	data, err := textfile.Read(Path())
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	}
	if err == nil {
		err = toml.Unmarshal(data, &config)
	}
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", Path(), err)
	}
	return config, nil
}
