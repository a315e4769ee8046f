package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"tyba/internal/api"
	"tyba/internal/display"
)

const (
	// callTime bounds a call to a session, which may be suspended or far away.
	callTime = 30 * time.Second
	// maxBody leaves room for the longest prompt with every byte escaped.
	maxBody = 8 * api.MaxText
)

// A failure is an error with its HTTP status. Any other error is a refusal by a session or the database.
type failure struct {
	status  int
	message string
}

func (f failure) Error() string { return f.message }

func malformed(err error) failure { return failure{http.StatusBadRequest, err.Error()} }

// query makes a route out of a function that returns what to show.
func query[Out any](run func(*http.Request) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), callTime)
		defer cancel()
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		if out, err := run(r.WithContext(ctx)); err != nil {
			fail(w, err)
		} else {
			reply(w, http.StatusOK, out)
		}
	}
}

// exchange makes a route out of a function that acts on a body. A field that it
// does not know is refused, so that a misspelt answer is not taken for another.
func exchange[In, Out any](run func(*http.Request, In) (Out, error)) http.HandlerFunc {
	return query(func(r *http.Request) (out Out, err error) {
		var in In
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&in)
		if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
			return out, failure{http.StatusRequestEntityTooLarge, "the text is longer than the limit of 1 MiB"}
		} else if err != nil {
			return out, failure{http.StatusBadRequest, "the body is not the JSON that this route takes: " + err.Error()}
		}
		return run(r, in)
	})
}

// action is [exchange] for a function that has nothing to tell.
func action[In any](run func(*http.Request, In) error) http.HandlerFunc {
	return exchange(func(r *http.Request, in In) (struct{}, error) { return struct{}{}, run(r, in) })
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusConflict
	if f, ok := errors.AsType[failure](err); ok {
		status = f.status
	}
	reply(w, status, struct {
		Error string `json:"error"`
	}{display.Text(err.Error())})
}

func reply[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // a browser that has left needs no reply
}
