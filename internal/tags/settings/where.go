package settings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An At names the places that a run is limited to.
type At struct {
	Text     string // as it was given
	Glob     string // of blocks
	Argument string // empty for their main place
}

// A module's source may hold a colon too, but is followed by a slash then.
var trailingArgument = regexp.MustCompile(`^(.*):([\pL\d_.-]*)$`)

// SetAt reads each GLOB[:ARGUMENT].
func (s *Settings) SetAt(texts []string) error {
	for _, text := range texts {
		at := At{Text: text, Glob: text}
		if parts := trailingArgument.FindStringSubmatch(text); parts != nil {
			at.Glob = parts[1]
			at.Argument = parts[2]
		}
		if at.Glob == "" || strings.HasSuffix(text, ":") || glob.Malformed([]string{at.Glob}) != "" {
			return fmt.Errorf("--at %q is not GLOB or GLOB:ARGUMENT; "+
				"write one such as aws_s3_bucket.logs, 'aws_sqs_*' or aws_instance.web:volume_tags", text)
		}
		s.At = append(s.At, at)
	}
	return nil
}

// Maps are the expressions to merge into tags, and those to take out of them.
type Maps struct{ Add, Drop []Value }

// Any reports whether there is one.
func (m Maps) Any() bool { return len(m.Add)+len(m.Drop) > 0 }

// SetMaps reads those of --add-map and --drop-map.
func (s *Settings) SetMaps(add, drop []string) error {
	var addErr, dropErr error
	s.Maps.Add, addErr = parseMaps("--add-map", add)
	s.Maps.Drop, dropErr = parseMaps("--drop-map", drop)
	for _, added := range s.Maps.Add {
		if slices.ContainsFunc(s.Maps.Drop, func(dropped Value) bool { return dropped.Is(added.Attr.File, added.Attr.Expr()) }) {
			return fmt.Errorf("%s is both added and dropped; keep one", added.Text)
		}
	}
	return errors.Join(addErr, dropErr)
}

func parseMaps(flag string, texts []string) (maps []Value, err error) {
	for _, text := range texts {
		v, err := parseExpression(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		isNoMap := false
		switch syntax.Bare(v.Attr.Expr()).(type) {
		case *hclsyntax.LiteralValueExpr, *hclsyntax.TemplateExpr, *hclsyntax.TupleConsExpr:
			isNoMap = true
		}
		isBareName := slices.ContainsFunc(v.Attr.Expr().Variables(), func(name hcl.Traversal) bool { return len(name) == 1 })
		if isNoMap || isBareName {
			return nil, fmt.Errorf("%s: %s names no map; write one such as local.tags", flag, v.Text)
		}
		if !slices.ContainsFunc(maps, func(earlier Value) bool { return earlier.Is(v.Attr.File, v.Attr.Expr()) }) {
			maps = append(maps, v)
		}
	}
	return maps, nil
}

// Is reports whether an expression in a file is written as the value's is, layout aside.
func (v Value) Is(f *syntax.File, e hclsyntax.Expression) bool {
	return v.Expression && slices.Equal(syntax.Words(f, syntax.Bare(e)), syntax.Words(v.Attr.File, syntax.Bare(v.Attr.Expr())))
}
