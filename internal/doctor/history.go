package doctor

import (
	"context"
	"errors"

	"tyba/internal/store"
)

const historyCheck = "history"

// History checks that the database at path is whole and can be written, since every call is denied otherwise.
func History(path string) Check {
	return Check{Name: historyCheck, Title: "History", Run: func(ctx context.Context) []Finding {
		verifyErr := store.Verify(ctx, path)
		tooLarge := errors.Is(verifyErr, context.DeadlineExceeded)
		if verifyErr != nil && !tooLarge {
			return []Finding{Problem(Failure, verifyErr)}
		}
		if err := checkWritable(path); err != nil {
			return []Finding{Problem(Failure, err)}
		}
		if tooLarge {
			return []Finding{{
				Status: Warning, Message: "there was not enough time to read all of " + path,
				Remedy: "run `tyba doctor --repair`, which has no time limit and changes nothing unless it finds damage",
			}}
		}
		return []Finding{Good("%s is whole and can be written", path)}
	}}
}

func checkWritable(path string) error {
	db, err := store.Open(path)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.CheckWritable()
}
