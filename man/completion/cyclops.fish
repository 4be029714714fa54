# Completion for fish. `cyclops complete` knows the commands, options and events.

function __cyclops_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct | string replace -ra '["\']' '')
    set -l program (string replace -r '^~' $HOME -- $words[1])
    command -q $program; or return
    set -l offers ($program complete -- $words[2..] "$word" 2>/dev/null)
    switch "$offers[1]"
        case :files :folders
            # For a command that it does not know, fish offers files, after "--NAME=" too.
            set -l files (complete -C "__cyclops_unknown $(commandline -ct)")
            test $offers[1] = :folders; and set files (string match -r -- '.*/$' $files)
            string join \n -- $files
        case :programs
            complete -C "$(commandline -ct)"
        case '*'
            string join \n -- $offers
    end
end

complete -c cyclops -f -a '(__cyclops_complete)'
