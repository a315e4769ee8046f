package launch

import (
	"context"
	"strings"

	"tyba/internal/importer"
	"tyba/internal/store"
)

// isFirst reports whether the project has had no interactive launch yet.
func (l *Launcher) isFirst(p *Plan) (bool, error) {
	unshown, err := l.Registry.Store().Unshown(store.ShownWelcome, p.Project.Key(), "")
	return len(unshown) > 0, err
}

// sayTurnedOff tells a person, once, of each feature that the agent loses under tyba.
func (l *Launcher) sayTurnedOff(_ context.Context, p *Plan) error {
	db := l.Registry.Store()
	features, err := db.Unshown(store.ShownFeatures, p.Agent.Name(), p.Agent.TurnedOff()...)
	if err != nil || len(features) == 0 {
		return err
	}
	if _, present := l.person(p.Interactive); !present {
		return nil
	}
	l.announce("to keep every call gated, tyba turns off in %s:\n- %s", p.Agent.Title(), strings.Join(features, "\n- "))
	return db.MarkShown(store.ShownFeatures, p.Agent.Name(), features...)
}

// offerImport ends a project's first interactive launch.
func (l *Launcher) offerImport(ctx context.Context, p *Plan) error {
	first, err := l.isFirst(p)
	if err != nil || !first {
		return err
	}
	if _, present := l.person(p.Interactive); !present {
		return nil
	}
	plan, err := l.PlanImport(p.WorkDir)
	if err != nil {
		return err
	}
	if len(plan.Grants) > 0 {
		l.Show(plan.String())
		if !l.Confirm(importer.Question) {
			l.Tell("`tyba grants import` can do it later")
		} else if err := l.Import(ctx, plan); err != nil {
			return err
		}
	}
	return l.Registry.Store().MarkShown(store.ShownWelcome, p.Project.Key(), "")
}

// PlanImport returns what importing the agents' rules for dir would do. Only a person may see that.
func (l *Launcher) PlanImport(dir string) (importer.Plan, error) {
	if _, err := l.Registry.Person(); err != nil {
		return importer.Plan{}, err
	}
	held, err := l.Registry.Store().Grants()
	plan := importer.NewPlan(l.Settings.RiskOptions(dir, l.Env), held)
	for _, warning := range plan.Warnings {
		l.Tell("%s", warning)
	}
	return plan, err
}

// Import stores a plan's grants.
func (l *Launcher) Import(ctx context.Context, plan importer.Plan) error {
	err := l.Registry.AddGrants(ctx, plan.Grants)
	if err == nil {
		l.Tell("grants imported: %d", len(plan.Grants))
	}
	return err
}
