#compdef cyclops
# Completion for zsh. `cyclops complete` knows the commands, options and events.

local -a offers
offers=(${(f)"$(${(Q)~words[1]} complete -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})

[[ $offers[1] == :* ]] && compset -P 1 '--*='
case $offers[1] in
:files) _files ;;
:folders) _files -/ ;;
:programs) _alternative 'commands:command:_command_names -e' 'files:program:_files -g "*(-*)"' ;;
*)
	offers=("${(@)${(@)offers//:/\\:}/$'\t'/:}")
	_describe cyclops offers -M 'm:{a-zA-Z}={A-Za-z}'
	;;
esac
