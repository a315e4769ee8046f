# Read in place of ~/.bashrc by `tyba shell`.
__tyba_author=$TYBA_MARK_AUTHOR
unset TYBA_MARK_AUTHOR
if [[ -r ~/.bashrc ]]; then . ~/.bashrc; fi

__tyba_ended() {
	local status=$?
	if [[ -n ${__tyba_history-} ]]; then printf '\e]133;D;%s;aid=%s\a' "$status" "$__tyba_author"; fi
	return "$status"
}

__tyba_prompt() {
	local status=$? end='\[\e]133;B\a\]'
	printf '\e]133;A;aid=%s\a' "$__tyba_author"
	if [[ $PS1 != *"$end"* ]]; then PS1+=$end; fi
	if [[ ${PS0-} != *__tyba_started* ]]; then PS0+='$(__tyba_started)'; fi
	__tyba_history=${HISTCMD:-0}
	return "$status"
}

# The line is known only if it went into the history.
__tyba_started() {
	local entry line=
	entry=$(HISTTIMEFORMAT='' builtin history 1)
	if [[ $entry =~ ^\ *([0-9]+)\ +(.*) && ${BASH_REMATCH[1]} == "$__tyba_history" ]]; then line=${BASH_REMATCH[2]:0:1000}; fi
	printf '\e]133;C;aid=%s;tyba_command=%s\a' "$__tyba_author" "${line//[[:cntrl:]]/;}"
}

PROMPT_COMMAND=$'__tyba_ended\n'${PROMPT_COMMAND-}$'\n__tyba_prompt'
export -n PROMPT_COMMAND PS0
