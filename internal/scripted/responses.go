package scripted

import (
	"bytes"
	"encoding/json"
	"net/http"
	"time"
)

// serveResponses speaks as much of OpenAI's Responses API as Codex needs.
func (s *Server) serveResponses(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Text struct {
			Format json.RawMessage `json:"format"`
		} `json:"text"`
		Input []struct {
			Role    string          `json:"role"`
			Content json.RawMessage `json:"content"`
			CallID  string          `json:"call_id"`
			Output  json.RawMessage `json:"output"`
		} `json:"input"`
	}
	if !s.receive(w, r, &request) {
		return
	}
	number := 0
	for _, item := range request.Input {
		number = after([]byte(item.CallID), number)
		if item.Role == "assistant" {
			number = after(item.Content, number)
		}
		if item.Output != nil {
			s.noteResult(item.CallID, text(item.Output))
		}
	}
	turn := s.turn(number)
	if bytes.HasPrefix(request.Text.Format, []byte("{")) {
		turn = nil // a request on the side, for a title
	}

	const itemDone = "response.output_item.done"
	if len(turn) == 0 {
		event(w, itemDone, `,"item":{"type":"message","role":"assistant","content":[{"type":"output_text","text":%s}]}`, encode(doneText(number)))
	}
	for i, call := range turn {
		event(w, itemDone, `,"item":%s`, encode(call.item(callID(number, i))))
	}
	event(w, "response.completed", `,"response":{"id":"resp_%d"}`, time.Now().UnixNano())
}

type callItem struct {
	Type      string          `json:"type"`
	CallID    string          `json:"call_id"`
	Name      string          `json:"name"`
	Namespace string          `json:"namespace,omitempty"`
	Arguments string          `json:"arguments,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
}

func (c Call) item(id string) callItem {
	if c.command != "" {
		c = Tool("exec_command", map[string]string{"cmd": c.command})
	}
	if bytes.HasPrefix(c.Input, []byte(`"`)) {
		return callItem{Type: "custom_tool_call", CallID: id, Name: c.Tool, Namespace: c.Namespace, Input: c.Input}
	}
	return callItem{Type: "function_call", CallID: id, Name: c.Tool, Namespace: c.Namespace, Arguments: string(c.Input)}
}
