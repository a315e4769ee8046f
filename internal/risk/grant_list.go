package risk

import "strings"

// JoinGrants lists grants on one line.
func JoinGrants(grants []Grant) string {
	names := make([]string, len(grants))
	for i, grant := range grants {
		names[i] = string(grant)
	}
	return strings.Join(names, ", ")
}
