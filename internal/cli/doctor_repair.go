package cli

import (
	"context"
	"errors"
	"fmt"

	"tyba/internal/dirs"
	"tyba/internal/doctor"
	"tyba/internal/launch"
	"tyba/internal/registry"
)

func repairHistory(ctx context.Context, app *app, asJSON bool) error {
	repairing, stop := launch.Interruptible(ctx)
	salvage, err := registry.Repair(repairing, dirs.Runtime(), dirs.Database())
	interrupted := repairing.Err() != nil
	stop()
	switch {
	case salvage == nil && interrupted:
		return errors.New("interrupted, and nothing was changed")
	case salvage == nil && err != nil:
		return err
	case err != nil:
		app.Tell("could not clear up after the repair: %v", err)
	}
	report := doctor.Repaired(salvage)
	if asJSON {
		return printJSON(app.out, report)
	}
	fmt.Fprintln(app.out, "History")
	doctorProgress{app.out}.Found(report.Findings)
	return nil
}
