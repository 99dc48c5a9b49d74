package usage

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/tagfix/tagfix/internal/cli/config"
	"github.com/tagfix/tagfix/internal/spell"
)

// Parse reads a command line, and lays its settings over base, whose lists and maps it may change.
// A setting whose flag is not given keeps the value that it has in base.
func Parse(args []string, base config.Config) (*Values, error) {
	v := &Values{Settings: base, Format: "text", Color: "auto"}
	set := pflag.NewFlagSet("tagfix", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	flags := Flags(v)
	for _, f := range flags {
		f.register(set)
	}
	if err := set.Parse(args); err != nil {
		return nil, suggestFlag(err, args, set)
	}
	if v.Help || v.Version {
		return v, nil
	}

	flags = slices.DeleteFunc(flags, func(f Flag) bool { return !set.Changed(f.Name) })
	for _, f := range flags {
		if err := f.check(f.given(set)); err != nil {
			return nil, err
		}
	}
	v.Paths = set.Args()
	if len(v.Paths) == 0 {
		v.Paths = []string{"./..."}
	}
	if slices.Contains(v.Paths, "") {
		return nil, errors.New("a path is empty; use . for this module, or ./... for everything below")
	}
	for _, f := range flags {
		if f.read != nil {
			if err := f.read(f.given(set)); err != nil {
				return nil, err
			}
		}
	}
	v.Settings.Flags = request(flags, set)
	set.Visit(func(flag *pflag.Flag) {
		switchedOff := flag.Value.Type() == "bool" && flag.Value.String() == "false"
		if !switchedOff {
			v.Given = append(v.Given, flag.Name)
		}
	})
	return v, nil
}

// request returns the words for those of some flags that say what to do, as against how to show it or which changes to look at.
func request(flags []Flag, set *pflag.FlagSet) (words []string) {
	others := []string{
		"write", "diff", "list", "check", "impact", "summary", "format", "color", "verbose", "quiet", "strict",
		"staged", "since", "write-baseline",
	}
	for _, f := range flags {
		if slices.Contains(others, f.Name) {
			continue
		}
		for _, value := range f.given(set) {
			switch {
			case f.on == nil:
				words = append(words, "--"+f.Name, value)
			case *f.on:
				words = append(words, "--"+f.Name)
			default:
				words = append(words, "--"+f.Name+"=false")
			}
		}
	}
	return words
}

// register makes the present value the default. The first use of a flag that repeats replaces the whole default list.
func (f Flag) register(set *pflag.FlagSet) {
	switch {
	case f.on != nil:
		set.BoolVarP(f.on, f.Name, f.Short, *f.on, f.Help)
	case f.one != nil:
		set.StringVarP(f.one, f.Name, f.Short, *f.one, f.Help)
	case f.many != nil:
		set.StringArrayVarP(f.many, f.Name, f.Short, *f.many, f.Help)
	default:
		set.StringArrayP(f.Name, f.Short, nil, f.Help)
	}
}

// given returns the values that the flag has on the command line.
func (f Flag) given(set *pflag.FlagSet) []string {
	value := set.Lookup(f.Name).Value
	list, isList := value.(pflag.SliceValue)
	switch {
	case !isList:
		return []string{value.String()}
	case f.commas:
		return splitCommas(strings.Join(list.GetSlice(), ","))
	}
	return list.GetSlice()
}

func (f Flag) check(values []string) error {
	for _, value := range values {
		// An unset shell variable must not pass for a choice.
		if strings.TrimSpace(value) == "" {
			return fmt.Errorf("--%s has a blank value; it takes %s", f.Name, f.Arg)
		}
		// A file may have any name, but Terraform code cannot hold such text.
		mayBePath := f.Arg == "FILE" || f.Name == "exclude"
		if !mayBePath && !utf8.ValidString(value) {
			return fmt.Errorf("--%s %q is not UTF-8; set your terminal or script to that encoding", f.Name, value)
		}
		if f.Choices != nil && !slices.Contains(f.Choices, value) {
			return fmt.Errorf("--%s: unknown value %q; %s", f.Name, value, spell.Hint(value, f.Choices))
		}
	}
	return nil
}

func suggestFlag(err error, args []string, set *pflag.FlagSet) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	typed := "--" + unknown.GetSpecifiedName()
	if rest := unknown.GetSpecifiedShortnames(); rest != "" {
		// Terraform's long flags take one dash, so "-var-file" is a likely slip.
		typed = "-" + rest
		if i := slices.IndexFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, rest)
		}); i >= 0 {
			typed, _, _ = strings.Cut(args[i], "=")
		}
	}
	var names []string
	set.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if near := spell.Nearest(strings.TrimLeft(typed, "-"), names); near != "" {
		return fmt.Errorf("unknown flag %s; did you mean --%s?", typed, near)
	}
	return fmt.Errorf("unknown flag %s", typed)
}
