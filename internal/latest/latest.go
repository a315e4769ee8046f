// Package latest shares a changing value with readers who want only its newest state.
package latest

import (
	"context"
	"iter"
	"sync"
)

// A Value is safe for concurrent use. The zero Value holds T's zero value.
type Value[T any] struct {
	mu      sync.Mutex
	value   T
	changed chan struct{} // nil while nobody waits
}

// Get returns the value, and a channel that is closed at the next change.
func (v *Value[T]) Get() (T, <-chan struct{}) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.changed == nil {
		v.changed = make(chan struct{})
	}
	return v.value, v.changed
}

// Set replaces the value.
func (v *Value[T]) Set(value T) { v.Update(func(old *T) { *old = value }) }

// Update edits the value. Readers hold shallow copies, so edit must replace a slice or map and not write into it.
func (v *Value[T]) Update(edit func(*T)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	edit(&v.value)
	if v.changed != nil {
		close(v.changed)
		v.changed = nil
	}
}

// Follow yields what get returns, now and after every change, until ctx ends. A slow reader skips to the newest.
func Follow[T any](ctx context.Context, get func() (T, <-chan struct{})) iter.Seq[T] {
	return func(yield func(T) bool) {
		for ctx.Err() == nil {
			value, changed := get()
			if !yield(value) {
				return
			}
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
}

// Send is [Follow] for a channel. What waits for a slow reader is replaced at each change, so it is never stale.
func Send[T any](ctx context.Context, get func() (T, <-chan struct{}), out chan<- T) {
	for ctx.Err() == nil {
		value, changed := get()
		select {
		case out <- value:
		case <-changed:
		case <-ctx.Done():
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
