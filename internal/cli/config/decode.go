package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/spell"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A decoder reads one file and collects its mistakes, so that one run shows them all.
type decoder struct {
	path     string
	source   *syntax.File
	mistakes []*syntax.Error
}

type (
	setter     func(*hclsyntax.Attribute)
	attributes map[string]setter
	blocks     map[string]func(*hclsyntax.Block) // each has one label
)

// into returns a setter that stores what read makes of an attribute.
func into[T any](dst *T, read func(*hclsyntax.Attribute) T) setter {
	return func(a *hclsyntax.Attribute) { *dst = read(a) }
}

func read(path string) ([]byte, error) {
	src, err := syntax.ReadFile(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, &syntax.Error{Path: path, Message: pathErr.Err.Error()}
	}
	return src, err
}

func parse(path string, src []byte) (*decoder, *hclsyntax.Body, error) {
	// This refuses the inputs that would crash or stall hclsyntax.
	source, parseErr := syntax.Parse(path, src)
	if parseErr != nil {
		return nil, nil, parseErr
	}
	if source.JSON {
		return nil, nil, &syntax.Error{Path: path, Message: "a config file is written in HCL, not JSON"}
	}
	// HCL ends no comment at a lone carriage return, so the settings after it would be lost.
	if bytes.Count(src, []byte("\r")) > bytes.Count(src, []byte("\r\n")) {
		return nil, nil, &syntax.Error{Path: path, Message: "a line ends in a lone carriage return; save the file with LF or CRLF line ends"}
	}
	d := &decoder{path: path, source: source}
	file, diags := hclsyntax.ParseConfig(src, path, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, nil, diags
	}
	return d, file.Body.(*hclsyntax.Body), nil
}

func (d *decoder) fail(at hcl.Range, format string, args ...any) {
	line, column := d.source.Position(at.Start.Byte)
	d.mistakes = append(d.mistakes, &syntax.Error{
		Path: d.path, Line: line, Column: column,
		Message: fmt.Sprintf(format, args...), SourceLine: d.source.Line(line),
	})
}

func (d *decoder) err() error {
	slices.SortStableFunc(d.mistakes, func(a, b *syntax.Error) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column)
	})
	var errs []error
	for _, mistake := range d.mistakes {
		errs = append(errs, mistake)
	}
	return errors.Join(errs...)
}

// body hands each attribute and block to its reader, and refuses those that have none.
func (d *decoder) body(body *hclsyntax.Body, attrs attributes, nested blocks) {
	names := slices.Concat(ordered.Keys(attrs), ordered.Keys(nested))
	for name, a := range body.Attributes {
		switch {
		case attrs[name] != nil:
			attrs[name](a)
		case nested[name] != nil:
			d.fail(a.NameRange, `%s is a block: write %[1]s "NAME" {}, once for each`, name)
		default:
			d.fail(a.NameRange, "unknown key %q; %s", name, spell.Hint(name, names))
		}
	}
	for _, b := range body.Blocks {
		switch {
		case attrs[b.Type] != nil:
			d.fail(b.TypeRange, "%s is not a block: write %[1]s = ...", b.Type)
		case nested[b.Type] == nil:
			d.fail(b.TypeRange, "unknown block %q; %s", b.Type, spell.Hint(b.Type, names))
		case len(b.Labels) != 1 || strings.TrimSpace(b.Labels[0]) == "":
			d.fail(b.TypeRange, `%s takes one name: write %[1]s "NAME" {}`, b.Type)
		default:
			nested[b.Type](b)
		}
	}
}
