# Completion for bash. `cyclops complete` knows the commands, options and events.
# shellcheck shell=bash

_cyclops() {
	# COMP_WORDS is also cut at : and =, which events have in them.
	local line=${COMP_LINE:0:COMP_POINT} words offers
	read -ra words <<<"${line//[\"\']/}"
	[[ $line == *[[:blank:]] ]] && words+=("")
	mapfile -t offers < <("${1/#\~/$HOME}" complete -- "${words[@]:1}" 2>/dev/null)

	COMPREPLY=()
	case ${offers[0]:-} in
	:files) compopt -o default ;;
	:folders) compopt -o dirnames ;;
	:programs)
		compopt -o filenames
		mapfile -t COMPREPLY < <(compgen -c -- "$2")
		;;
	*)
		# Readline replaces only $2, the end of the word.
		local offer kept=$((${#words[-1]} - ${#2}))
		for offer in "${offers[@]%%$'\t'*}"; do
			COMPREPLY+=("${offer:kept}")
		done
		;;
	esac
}

complete -F _cyclops cyclops
