package remote

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tyba/internal/api"
)

// resolve returns the full id of the request that a person has typed. Every machine counts from 1,
// so a bare number is taken only if it can mean one request among those of the snapshot's machines.
func resolve(ctx context.Context, client api.Client, snapshot api.Snapshot, typed api.RequestID) (api.RequestID, error) {
	named, _ := Split(typed)
	candidates := []api.RequestID{typed}
	for _, link := range snapshot.Links {
		if !link.Up && (named == "" || named == Host(link.Host)) {
			return "", Unreachable(link)
		}
		candidates = append(candidates, Qualify(Host(link.Host), typed))
	}
	if named != "" || len(snapshot.Links) == 0 {
		return typed, nil
	}
	var meant []string
	for _, id := range candidates {
		// One that was settled a moment ago may be the one that the person saw.
		settled, err := client.History(ctx, api.Filter{Request: id, Since: time.Now().Add(-time.Minute)})
		if err != nil {
			return "", err
		}
		if len(settled) > 0 || slices.ContainsFunc(snapshot.Pending, func(r api.Request) bool { return r.ID == id }) {
			meant = append(meant, string(id))
		}
	}
	switch len(meant) {
	case 0:
		return candidates[len(candidates)-1], nil
	case 1:
		return api.RequestID(meant[0]), nil
	}
	return "", fmt.Errorf("%s could be request %s\ngive the id with its host, or leave out --host for this machine's", typed, strings.Join(meant, " or "))
}

// FindRequest returns the pending request that a typed id means, or says what became of it.
func FindRequest(ctx context.Context, client api.Client, id api.RequestID) (api.Request, error) {
	snapshot, err := client.Snapshot(ctx)
	if err != nil {
		return api.Request{}, err
	}
	if id, err = resolve(ctx, client, snapshot, id); err != nil {
		return api.Request{}, err
	}
	found := slices.DeleteFunc(slices.Clone(snapshot.Pending), func(r api.Request) bool { return r.ID != id })
	switch len(found) {
	case 0:
		return api.Request{}, api.NotPending(ctx, client, id)
	case 1:
		return found[0], nil
	}
	return api.Request{}, fmt.Errorf("sessions %s and %s use different databases, and both have a request %s\nanswer it in the inbox: `tyba`",
		found[0].Session, found[1].Session, id)
}
