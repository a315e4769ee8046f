package claude

import (
	"slices"
	"strings"
)

// An arity is how many of the words after a flag belong to it.
type arity int

const (
	noValue arity = iota
	oneValue
	optionalValue
	manyValues
)

// harmlessFlags are known to leave the hooks alone. Claude Code has hidden flags that
// do not, and adds more, so any other flag must pass a trial start.
var harmlessFlags = map[arity]string{
	noValue: `-c --continue -p --print -cp -pc -h --help -v --version --verbose --fork-session --ide --chrome --no-chrome --brief
		--dangerously-skip-permissions --allow-dangerously-skip-permissions --disable-slash-commands --strict-mcp-config
		--include-partial-messages --include-hook-events --replay-user-messages --no-session-persistence --restricted --ax-screen-reader`,
	oneValue: `--agent --agents --append-system-prompt --append-system-prompt-file --system-prompt --system-prompt-file --debug-file
		--effort --fallback-model --input-format --output-format --json-schema --max-budget-usd --max-turns --model -n --name
		--permission-mode --permission-prompt-tool --plugin-dir --plugin-url --session-id --setting-sources --teammate-mode`,
	optionalValue: `-r --resume -w --worktree -d --debug --from-pr --teleport`,
	manyValues:    `--add-dir --allowedTools --allowed-tools --disallowedTools --disallowed-tools --betas --file --mcp-config --tools`,
}

// notInTrial are harmless flags that would make a trial start change something, run code, or quit before its hooks.
const notInTrial = `-h --help -v --version -w --worktree --from-pr --teleport --file --debug-file
	--plugin-dir --plugin-url --setting-sources`

// An option is a flag with its values.
type option struct {
	flag   string
	values []string
	// typed are the arguments that spell it.
	typed    []string
	harmless bool
}

// arityOf guesses that every word after a flag that it does not know is a value, up to a verb.
func arityOf(flag string) (_ arity, harmless bool) {
	for takes, flags := range harmlessFlags {
		if slices.Contains(strings.Fields(flags), flag) {
			return takes, true
		}
	}
	if flag == "--settings" {
		return oneValue, false
	}
	return manyValues, false
}

// split sorts arguments into options and the words among them. A value or a prompt that
// looks like a flag counts as one, since Claude Code looks for some flags anywhere on the line.
func split(args []string) (options []option, words []string) {
	for len(args) > 0 {
		if !strings.HasPrefix(args[0], "-") {
			words, args = append(words, args[0]), args[1:]
			continue
		}
		o := firstOption(args)
		options, args = append(options, o), args[len(o.typed):]
	}
	return options, words
}

func firstOption(args []string) option {
	flag, value, joined := strings.Cut(args[0], "=")
	takes, harmless := arityOf(flag)
	if joined {
		return option{flag: flag, values: []string{value}, typed: args[:1], harmless: harmless}
	}
	end := 1
	for end < len(args) && takesNext(takes, end-1, args[end]) && (harmless || !isVerb(args[end])) {
		end++
	}
	return option{flag: flag, values: args[1:end], typed: args[:end], harmless: harmless || flag == "--"}
}

// takesNext reports whether a flag that has taken so many values takes the next argument too.
func takesNext(takes arity, taken int, next string) bool {
	if takes == noValue || takes != manyValues && taken > 0 {
		return false
	}
	return !strings.HasPrefix(next, "-") || takes == oneValue && !strings.HasPrefix(next, "--")
}

// unknownFlags returns the flags among args that are not known to be harmless.
func unknownFlags(args []string) (flags []string) {
	options, _ := split(args)
	for _, o := range options {
		if !o.harmless {
			flags = append(flags, o.flag)
		}
	}
	return flags
}

// trialArgs returns the arguments for a trial start. A verb would run a second time, so only options are among them.
func trialArgs(args []string) (kept []string) {
	options, _ := split(args)
	for _, o := range options {
		if !slices.Contains(strings.Fields(notInTrial), o.flag) {
			kept = append(kept, o.typed...)
		}
	}
	return kept
}
