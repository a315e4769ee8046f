// Package windows tests whole sessions on Windows. Their agent is the demo's, since
// neither real one runs under Wine 8, which is where scripts/test-wine runs them.
package windows
