package latest

import (
	"context"
	"slices"
	"testing"
)

func TestASlowReaderSkipsToTheNewest(t *testing.T) {
	var v Value[int]
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var seen []int
	for n := range Follow(ctx, v.Get) {
		seen = append(seen, n)
		if n == 0 {
			v.Set(1)
			v.Update(func(n *int) { *n++ })
		} else {
			cancel()
		}
	}
	if !slices.Equal(seen, []int{0, 2}) {
		t.Errorf("it saw %v", seen)
	}
}

func TestEveryReaderHearsOfAChangeAndOnlyThen(t *testing.T) {
	var v Value[string]
	_, first := v.Get()
	_, second := v.Get()
	v.Set("new")
	<-first
	<-second
	value, next := v.Get()
	select {
	case <-next:
		t.Error("a change was announced twice")
	default:
	}
	if value != "new" {
		t.Errorf("the value is %q", value)
	}
}
