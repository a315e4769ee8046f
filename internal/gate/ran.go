package gate

import "tyba/internal/agent"

// ran takes in the news that a call has run.
func (g *Gate) ran(event agent.Event) { g.ledger.finish(event.ToolUseID) }
