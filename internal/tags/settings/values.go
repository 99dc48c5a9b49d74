package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/terraform/eval"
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
	// Unworkable says that its expression of dir or match fails for this module, or passes the limits on evaluation.
	Unworkable bool

	computed bool // from dir and match
}

// Values are wanted tags, as users give them.
type Values struct {
	Tags, Expressions map[string]string
}

// A pathValues holds for the entry modules in or below the directories that a glob matches.
type pathValues struct {
	glob   string // empty for all modules
	values []Value
}

// AddValues adds the values for the directories that a glob matches, or for all if it is empty. Later ones win.
func (s *Settings) AddValues(pattern string, given Values) error {
	if pattern != "" && glob.MalformedDir(pattern) {
		return fmt.Errorf("path %q: not a glob of directories in the project; write one such as teams/*, with * or ? for any text", pattern)
	}
	added := pathValues{glob: pattern}
	for _, key := range ordered.Keys(given.Tags) {
		added.values = append(added.values, Value{Key: key, Text: given.Tags[key], Own: pattern != ""})
	}
	for _, key := range ordered.Keys(given.Expressions) {
		v, err := ParseValue(given.Expressions[key], glob.Wildcards(pattern))
		if _, twice := given.Tags[key]; twice {
			err = errors.New("it has a plain value too; keep one")
		}
		if err != nil {
			return fmt.Errorf("the expression for tag %q: %w", key, err)
		}
		v.Key = key
		v.Own = true
		added.values = append(added.values, v)
	}
	s.values = append(s.values, added)
	return nil
}

// ParseValue reads an expression for a tag's value. wildcards is how many elements match has.
func ParseValue(text string, wildcards int) (Value, error) {
	text = strings.TrimSpace(text)
	file, err := syntax.Parse("expression.tfvars", []byte("value = "+text+"\n"))
	switch {
	case err != nil:
		return Value{}, fmt.Errorf("%s does not parse (%s); write one such as var.env", text, err.Message)
	case strings.ContainsAny(text, "\r\n") || len(file.Comments) > 0:
		return Value{}, errors.New("it has several lines or a comment; write it on one line, or put it in a local")
	}

	v := Value{Text: text, Expression: true, Attr: file.Attrs[0]}

	// See which names it uses.
	var others string
	for _, name := range v.Attr.Expr().Variables() {
		root := name.RootName()
		switch {
		case root == "dir" || root == "match":
			v.computed = true
		case len(name) == 1 || slices.Contains([]string{"each", "count", "self"}, root):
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
	isConstant := isText || (others == "" && !strings.Contains(text, "("))
	if !v.computed && !isConstant {
		return v, nil
	}
	v.computed = true
	v.Expression = false
	return v, v.checkComputable(wildcards)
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
	return nil
}

func (v Value) compute(dir *eval.Value, match []*eval.Value) *eval.Value {
	return eval.Alone(map[string]*eval.Value{"dir": dir, "match": eval.ListOf(match)}).Eval(v.Attr)
}

// in returns the value for the entry module in a directory, of which a path block's wildcards matched some parts.
func (v Value) in(dir string, parts []string) Value {
	if !v.computed {
		return v
	}
	match := ordered.Map(parts, eval.Text)
	text, known := v.compute(eval.Text(dir), match).String()
	v.Unworkable = !known
	if known {
		v.Text = text
	}
	return v
}

// ValuesIn returns the values for the entry module in a directory of the project, by key. None is one that a requirement forbids.
func (s *Settings) ValuesIn(dir string) (values []Value) {
	byKey := map[string]Value{}
	for _, block := range s.values {
		match, matches := glob.Dir(block.glob, dir)
		for _, v := range block.values {
			if matches {
				byKey[v.Key] = v.in(dir, match)
			}
		}
	}
	for _, key := range ordered.Keys(byKey) {
		if v := byKey[key]; v.Expression || v.Unworkable || s.Forbids(dir, catalog.Tags, key, v.Text) == "" {
			values = append(values, v)
		}
	}
	return values
}

func (s *Settings) allValues() (all []Value) {
	for _, block := range s.values {
		all = append(all, block.values...)
	}
	return all
}

// HasValues reports whether a tag is wanted anywhere.
func (s *Settings) HasValues() bool { return len(s.allValues()) > 0 }

// AskedKeys returns the keys that are wanted in every entry module.
func (s *Settings) AskedKeys() (keys []string) {
	for _, block := range s.values {
		for _, v := range block.values {
			if block.glob == "" {
				keys = append(keys, v.Key)
			}
		}
	}
	return ordered.Set(keys)
}

// checkValues also drops a value for all modules that a requirement for all of them forbids.
func (s *Settings) checkValues() error {
	var plain []Value
	for n, block := range s.values {
		var allowed []Value
		for _, v := range block.values {
			if strings.TrimSpace(v.Key) == "" || catalog.Reserved(v.Key) {
				return fmt.Errorf("tag %q: the key is blank, or has the prefix aws:, which AWS reserves; choose another", v.Key)
			}
			isText := v.Attr == nil
			if problem := s.Forbids("", catalog.Tags, v.Key, v.Text); isText && problem != "" && block.glob == "" {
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
		s.values[n].values = allowed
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

// AddRequirements adds those for the directories that a glob matches, or for all if it is empty.
// There they take the place of earlier ones for the same key.
func (s *Settings) AddRequirements(pattern string, rules []require.Rule) {
	for n, earlier := range s.Require {
		if slices.ContainsFunc(rules, func(r require.Rule) bool { return r.Key == earlier.Key }) {
			s.Require[n].Outside = append(earlier.Outside, pattern)
		}
	}
	for _, rule := range rules {
		rule.Within = pattern
		s.Require = append(s.Require, rule)
	}
}
