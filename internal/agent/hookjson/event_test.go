package hookjson_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"tyba/internal/agent/hookjson"
	"tyba/internal/hook"
)

var unreadable = map[string]string{
	"":                      "empty",
	"\r\n":                  "empty",
	"{":                     "not valid JSON",
	"\x00":                  "not valid JSON",
	"null":                  "no hook_event_name",
	`"Stop"`:                "a JSON string, not an object",
	`{"hook_event_name":7}`: "hook_event_name is a JSON number",
	`{"hook_event_name":"BeforeTool","tool_name":"Bash","tool_input":{}}`: "does not know, and it carries a tool call",
	`{"hook_event_name":"pretooluse","tool_name":["Bash"]}`:               "carries a tool call",
	`{"hook_event_name":"BeforeTool","tool_input":{"command":"ls"}}`:      "carries a tool call",
	`{"tool_name":"Bash"}`:                               "no hook_event_name",
	gating(`"tool_input":{}`):                            "no tool_name",
	gating(`"tool_name":["Bash"],"tool_input":{}`):       "tool_name is a JSON array",
	gating(`"tool_name":"Bash"`):                         "tool_input is not an object",
	gating(`"tool_name":"Bash","tool_input":"ls"`):       "tool_input is not an object",
	gating(`"tool_name":"Bash","tool_input":{},"cwd":1`): "cwd is a JSON number",
}

func gating(fields string) string { return `{"hook_event_name":"PreToolUse",` + fields + `}` }

func TestUnreadableEventsNameTheirFault(t *testing.T) {
	for event, want := range unreadable {
		if _, err := hookjson.Parse([]byte(event)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", event, err, want)
		}
	}
}

func TestWhatIsUnknownIsTolerated(t *testing.T) {
	for event, gates := range map[string]bool{
		gating(`"tool_name":"Bash","tool_input":{},"mood":{"a":[1]}`): true,
		`{"hook_event_name":"PreCompact","trigger":"auto"}`:           false,
		`{"hook_event_name":"Stop","last_assistant_message":[1]}`:     false,
	} {
		if got, err := hookjson.Parse([]byte(event)); err != nil || got.Name.Gates() != gates {
			t.Errorf("%s: got %+v, %v", event, got, err)
		}
	}
}

func FuzzUnanswered(f *testing.F) {
	for event := range unreadable {
		f.Add([]byte(event))
	}
	f.Add([]byte(`{"hook_event_name":"Stop"}`))
	f.Add([]byte(gating(`"tool_name":"x","tool_input":{"hook_event_name":"Stop"}`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		reply := hookjson.Unanswered(hook.Failure{Event: data})
		var event struct {
			Name  hookjson.EventName `json:"hook_event_name"`
			Tool  *json.RawMessage   `json:"tool_name"`
			Input *json.RawMessage   `json:"tool_input"`
		}
		_ = json.Unmarshal(data, &event)
		known := strings.Fields("PostToolUse PostToolUseFailure SessionStart UserPromptSubmit Stop StopFailure Interrupt Notification SessionEnd")
		mayBeCall := !slices.Contains(known, string(event.Name)) && (event.Tool != nil || event.Input != nil)
		if isReport := json.Valid(data) && event.Name != "" && !event.Name.Gates() && !mayBeCall; reply.Pass != isReport {
			t.Errorf("%q passes: %v", data, reply.Pass)
		}
		if !reply.Pass && (reply.Reason == "" || !json.Valid(reply.Output)) {
			t.Errorf("%q is denied with %+v", data, reply)
		}
	})
}
