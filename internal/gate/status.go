package gate

// Status is what a session is doing, as far as its hook events and its process tell.
type Status string

// The statuses.
const (
	Starting         Status = "Starting"
	Idle             Status = "Idle"
	Running          Status = "Running"
	AwaitingApproval Status = "AwaitingApproval"
	AwaitingInput    Status = "AwaitingInput"
	Exited           Status = "Exited"
	Failed           Status = "Failed"
)

// Ended reports whether the agent's process is gone.
func (s Status) Ended() bool { return s == Exited || s == Failed }
