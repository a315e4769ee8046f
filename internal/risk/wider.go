package risk

import (
	"slices"

	"tyba/internal/api"
	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// isOrdinary reports whether `project` includes a narrow grant, whatever it is needed for.
func isOrdinary(g grant.Grant) bool {
	return slices.Contains([]grant.Kind{
		grant.Edit, grant.EditTemp, grant.Delete, grant.Clean, grant.GitLocal, grant.GitFetch, grant.Localhost, grant.Install,
	}, g.Kind())
}

// widen gives a finding the broad grant or the standing permission that allows its effect. Nothing grave has one.
func widen(f api.Finding, e effect.Effect) api.Finding {
	if !f.Grave && f.Level != api.Refused && !hole.In(e.Wider.String()) {
		f.Wider = e.Wider
	}
	return f
}

// withdrawPermissions takes away the grants for sending whose limits another part of the call could break.
func withdrawPermissions(findings []api.Finding) {
	has := func(rules ...string) bool {
		return slices.ContainsFunc(findings, func(f api.Finding) bool { return slices.Contains(rules, f.Rule) })
	}
	maySendSecret := has("show-environment")
	runsCode := has("run-script", "run-project", "run-elsewhere", "run-package", "dependencies", "container", "arbitrary-code")
	mayRunDownload := runsCode && has("edit", "edit-temp", "housekeeping")
	for i, f := range findings {
		kind := f.Wider.Kind()
		if kind == grant.Connect && (maySendSecret || mayRunDownload) || kind == grant.PullRequests && maySendSecret {
			findings[i].Wider = grant.Grant{}
		}
		if f.Grant.Kind() == grant.LocalPort && maySendSecret {
			findings[i].Grant = grant.Grant{}
		}
	}
}
