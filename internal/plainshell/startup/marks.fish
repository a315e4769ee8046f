# Run after the user's configuration by `tyba shell`.
set -g __tyba_author $TYBA_MARK_AUTHOR
set -e TYBA_MARK_AUTHOR

function __tyba_prompt --on-event fish_prompt
    printf '\e]133;A;aid=%s\a' $__tyba_author
end

function __tyba_started --on-event fish_preexec
    set -l line (string replace -ra '[[:cntrl:]]' ';' -- $argv[1] | string sub -l 1000)
    printf '\e]133;C;aid=%s;tyba_command=%s\a' $__tyba_author "$line"
end

function __tyba_ended --on-event fish_postexec
    printf '\e]133;D;%s;aid=%s\a' $status $__tyba_author
end
