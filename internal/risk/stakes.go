package risk

import (
	"context"

	"tyba/internal/lang"
	"tyba/internal/risk/stakes"
)

// Stakes says what a call that deletes or discards would lose, as far as it can tell before ctx ends.
func (c *Classifier) Stakes(ctx context.Context, verdict Verdict) []lang.Phrase {
	return stakes.Count(ctx, c.places.View(), verdict.losses)
}
