# Completes the command kiln in fish. Kiln itself finds the words.

function __kiln_complete
    set -l program (string replace --regex -- '^~/' "$HOME/" (commandline -opc)[1])
    set -l to_cursor (commandline -pc | string collect)
    set -l whole_line (commandline -p | string collect)
    set -l lines ($program __complete "$to_cursor" "$whole_line" 2>/dev/null)
    if string match --quiet 'files*' -- "$lines[1]"
        # Fish completes files for a command that it does not know, after an = too.
        complete --do-complete "__kiln_no_command "(commandline -ct | string collect)
    else
        string join \n -- $lines[2..-1]
    end
end

complete --command kiln --no-files --arguments '(__kiln_complete)'
