package proc

import (
	"errors"
	"fmt"
	"slices"
)

// Where a process cannot adopt orphans, a variable that they inherit tells whose they are.
const markFormat = "TYBA_BELOW_%d=%d"

// Mark returns the variable, NAME=value, by which id knows the orphans that inherit it.
func (id ID) Mark() string { return fmt.Sprintf(markFormat, id.PID, id.Start) }

// marksIn returns the processes that an environment is marked by. macOS hides the environments
// of its own programs, such as nc, and one that cannot be seen may have any mark.
func marksIn(env []string) (marks []ID, err error) {
	if !slices.ContainsFunc(env, func(variable string) bool { return variable != "" }) {
		return nil, errors.New("its environment is hidden")
	}
	for _, variable := range env {
		var id ID
		if _, err := fmt.Sscanf(variable, markFormat, &id.PID, &id.Start); err == nil {
			marks = append(marks, id)
		}
	}
	return marks, nil
}
