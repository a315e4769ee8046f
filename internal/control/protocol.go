package control

import (
	"time"

	"tyba/internal/gate"
	"tyba/internal/store"
)

// A connection carries lines of JSON: the session's hello, one call, then either
// one result or, for a watch, updates until one side hangs up. The session speaks
// first so that a client which has given up on it has asked for nothing.

// Version changes only when old and new could misread each other. New fields and calls keep it.
const Version = 1

const (
	// patience is how long a peer may take over a message that needs no work.
	patience = 5 * time.Second
	// callTime is how long a call may take once it has begun, the longest on a busy machine included.
	callTime = time.Minute
	// MaxText is the most bytes in a prompt or in a denial's message.
	MaxText = 1 << 20
	// maxCall leaves room for the longest text with every byte escaped.
	maxCall = 8 * MaxText
)

type hello struct {
	Version int `json:"version"`
}

type operation string

const (
	opWatch   operation = "watch"
	opAnswer  operation = "answer"
	opRegrant operation = "regrant"
	opSend    operation = "send"
	opStop    operation = "stop"
)

type call struct {
	Op      operation       `json:"op"`
	Request store.RequestID `json:"request,omitempty"`
	Answer  gate.Answer     `json:"answer,omitzero"`
	Text    string          `json:"text,omitempty"`
}

type result struct {
	Error      string `json:"error,omitempty"`
	NotPending bool   `json:"not_pending,omitempty"`
}

// An update is what has changed since the last one on its connection.
type update struct {
	Session Session           `json:"session"`
	Added   []gate.Request    `json:"added,omitempty"`
	Removed []store.RequestID `json:"removed,omitempty"`
}
