package screen

import "strings"

var (
	usualStrings = lazy(`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`[^`]*`")
	// joinsPath matches what stands between two parts of one path.
	joinsPath = lazy(`^\s*\)?\s*[,/]\s*$`)
	// takesText matches the end of a call whose strings are text to look for or to print, and not files.
	takesText = lazy(`(?:\b(?:replace(?:All)?|g?sub!?|split|starts[wW]ith|ends[wW]ith|includes|count|print|log))\(\s*$`)
	movesFile = lazy(`\bos\.replace\(\s*$`)
)

// literals returns the strings of a text that could be paths, and those that neighbouring ones would make together.
func (l *Language) literals(text string) (found []string) {
	const maxPath, context = 1024, 32
	matcher := usualStrings
	if l.strings != nil {
		matcher = l.strings
	}
	end, joined, isText := 0, "", false
	for _, at := range matcher().FindAllStringIndex(text, -1) {
		before := text[max(end, at[0]-context):at[0]]
		follows := at[0]-end <= context && joinsPath.find(before) != ""
		isText = follows && isText || takesText.find(before) != "" && movesFile.find(before) == ""
		end = at[1]
		// Perl has the mode of opening in the same string.
		value := strings.TrimLeft(strings.Trim(strings.TrimLeft(text[at[0]:end], "rRbBuUfFtT"), "\"'`"), "+<> ")
		if isText || text[at[0]] == '#' || value == "" || len(joined)+len(value) > maxPath {
			joined = ""
			continue
		}
		found = append(found, value)
		if follows && joined != "" {
			value = joined + "/" + value
			found = append(found, value)
		}
		joined = value
	}
	return found
}
