package packaging

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tagfix/tagfix/internal/cli/usage"
)

const bashScript = `# shellcheck shell=bash disable=SC2207
_tagfix() {
	local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD-1]}
	# bash splits --flag=value at the equals sign.
	if [[ $word == = ]]; then
		word=
	elif [[ $flag == = ]]; then
		flag=${COMP_WORDS[COMP_CWORD-2]}
	fi
	COMPREPLY=()
	case $flag in
%s	*) [[ $word != -* ]] || COMPREPLY=($(compgen -W '%s' -- "$word")) ;;
	esac
}
complete -o default -F _tagfix tagfix
`

func bashCompletion(flags []usage.Flag) []byte {
	var cases strings.Builder
	var names []string
	for _, f := range flags {
		names = append(names, "--"+f.Name)
		if f.Choices != nil {
			fmt.Fprintf(&cases, "\t--%s) COMPREPLY=($(compgen -W '%s' -- \"$word\")) ;;\n", f.Name, strings.Join(f.Choices, " "))
		}
	}
	return fmt.Appendf(nil, bashScript, cases.String(), strings.Join(names, " "))
}

func zshCompletion(flags []usage.Flag) []byte {
	var b bytes.Buffer
	b.WriteString("#compdef tagfix\n\n_arguments -s -S \\\n")
	escape := strings.NewReplacer("'", `'\''`, "[", `\[`, "]", `\]`, ":", `\:`).Replace
	for _, f := range flags {
		name := "--" + f.Name
		value := " " // zsh then shows the value's name and offers nothing
		if f.Choices != nil {
			value = "(" + strings.Join(f.Choices, " ") + ")"
		} else if f.Arg == "FILE" {
			value = "_files"
		}
		spec := "[" + escape(f.Help) + "]"
		if f.Arg != "" {
			name += "="
			spec += ":" + escape(f.Arg) + ":" + value
		}
		switch {
		case f.Repeats():
			fmt.Fprintf(&b, "  '*%s%s' \\\n", name, spec)
		case f.Short != "":
			fmt.Fprintf(&b, "  '(-%s %s)'{-%[1]s,%[2]s}'%s' \\\n", f.Short, name, spec)
		default:
			fmt.Fprintf(&b, "  '%s%s' \\\n", name, spec)
		}
	}
	b.WriteString("  '*:path:_files'\n")
	return b.Bytes()
}

func fishCompletion(flags []usage.Flag) []byte {
	var b bytes.Buffer
	escape := strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace
	for _, f := range flags {
		b.WriteString("complete -c tagfix -l " + f.Name)
		if f.Short != "" {
			b.WriteString(" -s " + f.Short)
		}
		switch {
		case f.Choices != nil:
			fmt.Fprintf(&b, " -x -a '%s'", strings.Join(f.Choices, " "))
		case f.Arg == "FILE":
			b.WriteString(" -r")
		case f.Arg != "":
			b.WriteString(" -x")
		}
		fmt.Fprintf(&b, " -d '%s'\n", escape(f.Help))
	}
	return b.Bytes()
}
