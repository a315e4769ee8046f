package proc

import "fmt"

// adopters returns the processes that child began below, where its parents may no longer show them.
func adopters(child ID) ([]ID, error) {
	var found []ID
	for _, process := range all() {
		if process.adopted(child.PID) {
			found = append(found, process.ID)
		}
	}
	// One that has ended meanwhile would look like nobody's.
	if !child.Alive() {
		return nil, fmt.Errorf("process %d has ended", child.PID)
	}
	return found, nil
}
