package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Value is a tag that is wanted in an entry module's shared tags.
type Value struct {
	Key, Text string
	// Expression says that Text is written as it stands, and Attr then holds it.
	Expression bool
	Attr       *syntax.Attr
	// Own says that it is meant for this entry module alone, so that no module which others share may hold it.
	Own bool
	// Path is the glob of the path block that gives it, if one does.
	Path string
	// Unworkable says that its expression of dir or match fails for this module, or passes the limits on evaluation.
	Unworkable bool

	computed bool // from dir and match
}

// ParseValue reads an expression for a tag's value. wildcards is how many elements match has.
func ParseValue(text string, wildcards int) (Value, error) { return parseValue(text, wildcards, false) }

// ParseOwnValue reads one that is to stand in a block, where each and count may have a meaning.
func ParseOwnValue(text string) (Value, error) { return parseValue(text, 0, true) }

func parseValue(text string, wildcards int, inBlock bool) (Value, error) {
	v, err := parseExpression(text)
	if err != nil {
		return v, err
	}

	// See which names it uses.
	var others string
	for _, name := range v.Attr.Expr().Variables() {
		root := name.RootName()
		switch {
		case root == "dir" || root == "match":
			v.computed = true
		case (root == "each" || root == "count") && len(name) > 1 && !inBlock:
			return v, fmt.Errorf("%s names nothing in a module's shared tags; name the blocks that have it with --at", root)
		case len(name) == 1 || root == "self":
			return v, fmt.Errorf("%s names nothing in a module's shared tags; put text in quotes, or write var.%[1]s", root)
		default:
			others = root
		}
	}
	if v.computed && others != "" {
		return v, fmt.Errorf("it mixes dir or match, which tagfix works out, with %s, which Terraform does; use one kind", others)
	}

	// What refers to nothing and calls nothing is plain text too.
	_, isText := v.Attr.Literal()
	isConstant := isText || (others == "" && !strings.Contains(v.Text, "("))
	if !v.computed && !isConstant {
		return v, nil
	}
	v.computed = true
	v.Expression = false
	return v, v.checkComputable(wildcards)
}

func parseExpression(text string) (Value, error) {
	text = strings.TrimSpace(text)
	file, err := syntax.Parse("expression.tfvars", []byte("value = "+text+"\n"))
	switch {
	case err != nil:
		return Value{}, fmt.Errorf("%s does not parse (%s); write one such as var.env", text, err.Message)
	case strings.ContainsAny(text, "\r\n") || len(file.Comments) > 0:
		return Value{}, errors.New("it has several lines or a comment; write it on one line, or put it in a local")
	}
	return Value{Text: text, Expression: true, Attr: file.Attrs[0]}, nil
}

// As returns the tag as a family spells it. An expression stays as it is.
func (v Value) As(f catalog.Family) Value {
	v.Key = f.Key(v.Key)
	if !v.Expression {
		v.Text = f.Value(v.Text)
	}
	return v
}

// Pair returns the tag for an edit.
func (v Value) Pair() splice.Pair {
	return splice.Pair{Key: v.Key, Value: v.Text, Expression: v.Expression}
}

// HowToSet words the way to give its key this value, where the value is asked for and nowhere else.
func (v Value) HowToSet() string {
	switch {
	case v.Path != "":
		return fmt.Sprintf("put set_values = %s in path %q", splice.InlineObject([]splice.Pair{v.Pair()}), v.Path)
	case v.Expression:
		return "use --set-expr " + shell.Word(v.Key+"="+v.Text)
	}
	return "use --set-value " + shell.Word(v.Key+"="+v.Text)
}

// checkComputable refuses an expression that gives no text in any directory.
func (v Value) checkComputable(wildcards int) (err error) {
	syntax.Visit(v.Attr.Expr(), func(e hclsyntax.Expression) {
		if call, isCall := e.(*hclsyntax.FunctionCallExpr); isCall && !eval.Knows(call.Name) {
			err = fmt.Errorf("%s cannot be worked out, since tagfix has no function %s; use one whose result depends only on its arguments",
				v.Text, call.Name)
		}
	})
	anyText := &eval.Value{}
	result := v.compute(anyText, slices.Repeat([]*eval.Value{anyText}, wildcards))
	switch {
	case err != nil:
		return err
	case result.Fails:
		return fmt.Errorf("%s cannot be worked out; note that match has one element for each wildcard of a path block", v.Text)
	case result.Kind != eval.Scalar && result.Kind != eval.Unknown:
		return fmt.Errorf("%s is not text; write a string, or one element such as match[0]", v.Text)
	}

	// What grows too large for a short name does so for nearly all.
	short := eval.Text("dir")
	if isTooLarge(v.compute(short, slices.Repeat([]*eval.Value{short}, wildcards))) {
		return fmt.Errorf("it %s; simplify it, or write the value out", TooLarge)
	}
	return nil
}

// TooLarge words the limit on an expression that tagfix works out. No cloud takes a value of nearly that length.
const TooLarge = "gives more than 4,096 bytes, or takes too much work"

func isTooLarge(v *eval.Value) bool { return v.CutShort || len(v.Text()) > 4096 }

func (v Value) compute(dir *eval.Value, match []*eval.Value) *eval.Value {
	return eval.Alone(map[string]*eval.Value{"dir": dir, "match": eval.ListOf(match)}).Eval(v.Attr)
}

// in returns the value for the entry module in a directory, of which a path block's wildcards matched some parts.
func (v Value) in(dir string, parts []string) Value {
	if !v.computed {
		return v
	}
	match := ordered.Map(parts, eval.Text)
	result := v.compute(eval.Text(dir), match)
	text, known := result.String()
	v.Unworkable = !known || isTooLarge(result)
	if !v.Unworkable {
		v.Text = text
	}
	return v
}

// AddsValues reports whether the run is one that adds the values which are asked for.
func (s *Settings) AddsValues() bool { return !s.OperationsOnly || s.DefaultTagsOnly || len(s.At) > 0 }

// HasValues reports whether a tag is wanted anywhere.
func (s *Settings) HasValues() bool {
	return s.AddsValues() && slices.ContainsFunc(s.paths, func(block pathBlock) bool { return len(block.values) > 0 })
}

// AskedKeys returns the keys that are wanted in every entry module.
func (s *Settings) AskedKeys() (keys []string) {
	for _, block := range s.paths {
		for _, v := range block.values {
			if block.glob == "" && s.AddsValues() {
				keys = append(keys, v.Key)
			}
		}
	}
	return ordered.Set(keys)
}

// checkValues also drops a value for all modules that a requirement for all of them forbids.
func (s *Settings) checkValues() error {
	if !s.AddsValues() {
		return nil
	}
	everywhere := ordered.Filter(s.Require, require.Rule.HoldsEverywhere)
	var plain []Value
	for n, block := range s.paths {
		var allowed []Value
		for _, v := range block.values {
			if strings.TrimSpace(v.Key) == "" || catalog.Reserved(v.Key) {
				return fmt.Errorf("tag %q: the key is blank, or has the prefix aws:, which AWS reserves; choose another", v.Key)
			}
			isText := v.Attr == nil
			if problem := problemWith(everywhere, catalog.Tags, v.Key, v.Text); isText && problem != "" && block.glob == "" {
				s.Notices = append(s.Notices, fmt.Sprintf("tag %q is not added, since its value %s", v.Key, problem))
				continue
			}
			if isText && strings.HasPrefix(v.Text, "${") && strings.HasSuffix(v.Text, "}") {
				s.Notices = append(s.Notices, fmt.Sprintf("the value of tag %q is written as text; for an expression, use --tag-expr %s",
					v.Key, shell.Word(v.Key+"="+v.Text[len("${"):len(v.Text)-1])))
			}
			allowed = append(allowed, v)
			if isText && block.glob == "" {
				plain = append(plain, v)
			}
		}
		s.paths[n].values = allowed
	}
	s.LabelClash = labelClash(plain)
	return nil
}

func labelClash(values []Value) error {
	byLabel := map[string]Value{}
	for _, v := range values {
		label := catalog.Labels.Key(v.Key)
		other, taken := byLabel[label]
		if taken && label != "" && catalog.Labels.Value(other.Text) != catalog.Labels.Value(v.Text) {
			return fmt.Errorf("tags %q and %q are both the Google label %q, with different values; drop or rename one", other.Key, v.Key, label)
		}
		byLabel[label] = v
	}
	return nil
}
