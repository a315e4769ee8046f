package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"tyba/internal/api"
	"tyba/internal/control"
)

// A relay is the far end of a link. It decides nothing: its client is an ordinary
// one, so sessions turn it away like any other that runs under an agent.
type relay struct {
	client api.Client
	// sent has the weight of each request that the other side holds.
	sent map[key]int

	mu   sync.Mutex
	out  io.Writer
	fail context.CancelCauseFunc
}

// Serve offers a client's sessions on a pair of streams, until the input ends.
func Serve(ctx context.Context, client api.Client, in io.Reader, out io.Writer) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	snapshots, err := client.Watch(ctx)
	if err != nil {
		return err
	}
	r := &relay{client: client, out: out, fail: fail}
	r.write(nil) // ends whatever a login script has printed
	r.write(r.encode(hello{Version: control.Version}))
	go func() { fail(r.takeCalls(ctx, in)) }()

	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for ctx.Err() == nil {
		select {
		case snapshot, ok := <-snapshots:
			if !ok {
				fail(errors.New("the stream of sessions has ended"))
				break
			}
			r.report(snapshot)
		case <-beat.C:
			r.write(r.encode(message{}))
		case <-ctx.Done():
		}
	}
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// report sends the oldest requests that fit within the limits. The rest follow as those are answered.
func (r *relay) report(snapshot api.Snapshot) {
	now := state{Sessions: fitSessions(snapshot.Sessions)}
	var held int
	kept := map[key]int{}
	for _, request := range snapshot.Pending {
		if weight, ok := r.sent[keyOf(request)]; ok {
			kept[keyOf(request)], held = weight, held+weight
			now.Pending = append(now.Pending, keyOf(request))
		}
	}
	if len(kept) < len(r.sent) {
		r.write(r.encode(message{State: &now})) // makes room before more is sent
	}
	for _, request := range snapshot.Pending {
		if _, ok := kept[keyOf(request)]; ok {
			continue
		}
		line := r.encode(message{Request: new(fitRequest(request))})
		weight := weigh(line)
		held += weight
		if held > maxHeld || len(kept) == maxRequests {
			break
		}
		r.write(line)
		kept[keyOf(request)], now.Pending = weight, append(now.Pending, keyOf(request))
	}
	r.sent = kept
	r.write(r.encode(message{State: &now}))
}

func (r *relay) takeCalls(ctx context.Context, in io.Reader) error {
	lines := newScanner(in)
	for lines.Scan() {
		var c call
		if err := json.Unmarshal(lines.Bytes(), &c); err != nil {
			return fmt.Errorf("read a call: %w", err)
		}
		go r.reply(ctx, c)
	}
	return lines.Err()
}

func (r *relay) reply(ctx context.Context, c call) {
	result, err := r.perform(ctx, c)
	if err == nil && weigh(r.encode(message{Reply: &result})) >= maxMessage-1<<10 {
		err = errors.New("the reply is too large to send")
	}
	if err != nil {
		result = reply{Error: err.Error(), NotPending: errors.Is(err, api.ErrNotPending)}
	}
	result.Serial = c.Serial
	r.write(r.encode(message{Reply: &result}))
}

func (r *relay) perform(ctx context.Context, c call) (result reply, err error) {
	switch c.Op {
	case opAnswer:
		c.Answer.Via += "/ssh"
		err = r.client.Answer(ctx, c.Session, c.Request, c.Answer)
	case opSend:
		err = r.client.Send(ctx, c.Session, c.Text)
	case opStop:
		err = r.client.Stop(ctx, c.Session)
	case opHistory:
		result.Decisions, err = r.client.History(ctx, c.Filter)
		for i, d := range result.Decisions {
			result.Decisions[i] = fitDecision(d)
		}
	case opGrants:
		result.Grants, err = r.client.Grants(ctx)
	case opRevoke:
		err = r.client.Revoke(ctx, c.Grant)
	default:
		err = fmt.Errorf("its tyba is older and cannot %q", c.Op)
	}
	return result, err
}

func (r *relay) encode(value any) []byte {
	line, err := json.Marshal(value)
	if err != nil {
		r.fail(err)
	}
	return line
}

func (r *relay) write(line []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, err := r.out.Write(append(line, '\n')); err != nil {
		r.fail(err)
	}
}
