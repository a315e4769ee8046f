# Read as .zshenv by `tyba shell`. Once ZDOTDIR is back, zsh finds the user's other files by itself.
typeset -g __tyba_author=$TYBA_MARK_AUTHOR __tyba_running=
if [[ -n $TYBA_ZDOTDIR ]]; then ZDOTDIR=$TYBA_ZDOTDIR; else unset ZDOTDIR; fi
unset TYBA_MARK_AUTHOR TYBA_ZDOTDIR

__tyba_prompt() {
	local code=$? end=$'%{\e]133;B\a%}'
	if [[ -n $__tyba_running ]]; then builtin printf '\e]133;D;%s;aid=%s\a' "$code" "$__tyba_author"; fi
	__tyba_running=
	builtin printf '\e]133;A;aid=%s\a' "$__tyba_author"
	if [[ -o prompt_percent && $PS1 != *"$end"* ]]; then PS1+=$end; fi
}

__tyba_started() {
	emulate -L zsh
	local line=${3[1,1000]}
	__tyba_running=1
	builtin printf '\e]133;C;aid=%s;tyba_command=%s\a' "$__tyba_author" "${line//[[:cntrl:]]/;}"
}

if [[ -r ${ZDOTDIR:-$HOME}/.zshenv ]]; then source "${ZDOTDIR:-$HOME}/.zshenv"; fi
precmd_functions+=(__tyba_prompt)
preexec_functions+=(__tyba_started)
