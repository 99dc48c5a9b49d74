package rules

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A selector is a place in the code that picks something by one of its tags.
type selector struct {
	settings.Selector
	Place   eval.Place
	Ignores bool // it has Terraform ignore changes to the tag
}

// selectorsIn finds those of a module, by the catalog's table of them.
func selectorsIn(tab *table.Table, m *module.Module, kinds []catalog.Selector) []selector {
	s := selectorSearch{table: tab, module: m}
	for _, f := range m.Files {
		for _, b := range f.Blocks {
			syntax.EachAttr(b, func(a *syntax.Attr) { s.inArgument(a, kinds) })
		}
	}

	// What ignores a key goes by its name too.
	for _, t := range tab.Targets(m) {
		list := t.IgnoreList()
		for _, key := range ordered.Keys(list.Keys) {
			s.ignored(list.Attr, key, false)
		}
	}
	for _, provider := range m.Providers {
		for _, b := range provider.Nested(provider.Cloud().IgnoreBlock) {
			for _, a := range syntax.Content(b).Attrs {
				keys, _ := s.strings(a)
				for _, key := range keys {
					s.ignored(a, key, a.Name == "key_prefixes")
				}
			}
		}
	}
	return s.found
}

type selectorSearch struct {
	table  *table.Table
	module *module.Module
	found  []selector
}

// add joins the selectors of one key in one argument.
func (s *selectorSearch) add(a *syntax.Attr, offset int, found settings.Selector) *selector {
	for n := len(s.found) - 1; n >= 0 && s.found[n].Place.Attr == a; n-- {
		if same := &s.found[n]; same.Key == found.Key {
			same.Values = append(same.Values, found.Values...)
			same.AnyValue = same.AnyValue || found.AnyValue
			return same
		}
	}
	found.Type = s.selectable(a)
	s.found = append(s.found, selector{Selector: found, Place: eval.Place{Module: s.module, Attr: a, Offset: offset}})
	return &s.found[len(s.found)-1]
}

// ignored adds a key that is ignored, which concerns only that resource, or what that provider serves.
func (s *selectorSearch) ignored(a *syntax.Attr, key string, prefix bool) {
	found := settings.Selector{Key: key, Prefix: prefix, AnyValue: true, Dir: s.module.Dir}
	if d := s.module.Owner(a); d.Resource != nil {
		found.Address = d.Address()
	}
	s.add(a, a.Start, found).Ignores = true
}

// selectable returns the type that a data source can select by their tags, or "".
func (s *selectorSearch) selectable(a *syntax.Attr) string {
	d := s.module.Owner(a)
	if d == nil || d.Resource == nil || !d.Resource.Data {
		return ""
	}
	for _, plural := range []string{"", "s", "es", "_ids"} {
		single := strings.TrimSuffix(d.Resource.Type, plural)
		if kind, _ := s.table.Settings.Catalog.Lookup(single, catalog.Version{}); kind.Path != nil {
			return single
		}
	}
	return ""
}

// inArgument tries each kind of selector on an argument.
func (s *selectorSearch) inArgument(a *syntax.Attr, kinds []catalog.Selector) {
	blockType := ""
	path := strings.Join(syntax.AttrPath(a), ".")
	if d := s.module.Owner(a); d != nil && d.Resource != nil {
		blockType = d.Ref.Root
	}
	if a.Name == "description" || a.Name == "error_message" {
		return
	}
	texts := s.texts(a)
	for _, kind := range kinds {
		switch {
		case !kind.Fits(blockType, path):
		case kind.Form == catalog.SelectsByMap:
			s.inMap(a)
		case kind.Form == catalog.SelectsByKey:
			s.keys(a, a.Parent.Attr(kind.Values))
		case kind.Form == catalog.SelectsInText:
			for n, text := range texts {
				holds := func(word string) bool { return strings.Contains(text, word) }
				if len(kind.Words) == 0 || slices.ContainsFunc(kind.Words, holds) {
					s.inText(a, text, kind.Pattern, n == 0)
				}
			}
		case !strings.Contains(texts[0], kind.Path):
		case syntax.Literal(a) == kind.Path:
			s.keys(a.Parent.Attr("values"), nil)
		case bytes.Contains(a.Text(), []byte(`"`+kind.Path+`"`)):
			_, rest, _ := strings.Cut(texts[0], `"`+kind.Path+`"`)
			keys, _ := valuesAfter(rest)
			for _, key := range keys {
				s.add(a, a.Start, settings.Selector{Key: key})
			}
		}
	}
}

// computesKey reports whether a template in a text may give the key of a selector, as "aws:ResourceTag/${var.key}" does.
func (s *selectorSearch) computesKey(text []byte) bool {
	if bytes.Contains(text, []byte("ag/${")) || bytes.Contains(text, []byte("tag:${")) {
		return true
	}

	// The prefix may be computed too. Far more such templates are paths, so it counts only where the module spells one out.
	spellsPrefix := func(f *module.File) bool { return bytes.Contains(f.Src, []byte(`Tag"`)) }
	return bytes.Contains(text, []byte("}/${")) && slices.ContainsFunc(s.module.Files, spellsPrefix)
}

// texts returns an argument as it is written, then what it works out to where that may hide a key, and the files that it reads.
func (s *selectorSearch) texts(a *syntax.Attr) []string {
	texts := []string{string(a.Text())}
	if s.computesKey(a.Text()) {
		texts = append(texts, splice.QuoteEach(s.workedOut(a))...)
	}
	if !strings.Contains(texts[0], "file(") {
		return texts
	}
	syntax.Visit(a.Expr(), func(node hclsyntax.Expression) {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && strings.HasSuffix(call.Name, "file") && len(call.Args) > 0 {
			texts = append(texts, s.table.FileText(s.module, a, call.Args[0]))
		}
	})
	return texts
}

// workedOut returns the strings that an argument works out to. If it is a map or is not known, they are those of its computed keys.
func (s *selectorSearch) workedOut(a *syntax.Attr) (known []string) {
	if a.Text()[0] != '{' {
		known, _ = s.strings(a)
	}
	if len(known) > 0 {
		return known
	}
	syntax.Visit(a.Expr(), func(node hclsyntax.Expression) {
		if _, isTemplate := node.(*hclsyntax.TemplateExpr); !isTemplate || !s.computesKey(node.Range().SliceBytes(a.File.Src)) {
			return
		}
		for _, v := range s.table.Evaluations(s.module, a, node) {
			more, _ := stringsOf(v)
			known = append(known, more...)
		}
	})
	return ordered.Distinct(known)
}

func (s *selectorSearch) inMap(a *syntax.Attr) {
	for _, v := range s.table.Evaluations(s.module, a, a.Expr()) {
		for _, e := range v.Entries {
			values, all := stringsOf(e.Value)
			s.add(a, a.Start, settings.Selector{Key: e.Key, Values: values, AnyValue: !all})
		}
	}
}

func (s *selectorSearch) keys(a, values *syntax.Attr) {
	keys, _ := s.strings(a)
	known, all := s.strings(values)
	for _, key := range keys {
		s.add(a, a.Start, settings.Selector{Key: key, Values: known, AnyValue: !all})
	}
}

func (s *selectorSearch) inText(a *syntax.Attr, text string, pattern *regexp.Regexp, asWritten bool) {
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		key := text[match[2]:match[3]]
		offset := a.Start
		if strings.Contains(key, "${") {
			continue // the text that it works out to has the key
		} else if asWritten {
			offset = a.Value.Start + match[0]
		}

		// The values follow the key in the text, or stand in the argument beside it.
		values, all := valuesAfter(text[match[3]:])
		if beside := cmp.Or(a.Parent.Attr("values"), a.Parent.Attr("value")); beside != nil && beside != a && len(text) < match[1]+3 {
			values, all = s.strings(beside)
		}
		s.add(a, offset, settings.Selector{Key: key, Values: values, AnyValue: !all})
	}
}

var (
	valuesInText = regexp.MustCompile(`^\\?"?\s*[:=]\s*("[^"$]*"|\[(?:\s*"[^"$]*"\s*,?)*\s*\])`)
	quotedText   = regexp.MustCompile(`"([^"]*)"`)
)

// valuesAfter returns the string, or list of strings, that a key in JSON or HCL is set to, and whether it is that plain.
func valuesAfter(text string) (values []string, all bool) {
	match := valuesInText.FindStringSubmatch(text)
	if match == nil {
		return nil, false
	}
	for _, quoted := range quotedText.FindAllStringSubmatch(match[1], -1) {
		values = append(values, quoted[1])
	}
	return values, !slices.ContainsFunc(values, isPattern)
}

func isPattern(value string) bool { return strings.ContainsAny(value, "*?") }

// strings returns those that an argument may be or list, and whether they are all known and mean only themselves.
func (s *selectorSearch) strings(a *syntax.Attr) (texts []string, all bool) {
	if a == nil {
		return nil, true
	}
	all = true
	for _, v := range s.table.Evaluations(s.module, a, a.Expr()) {
		more, known := stringsOf(v)
		texts = append(texts, more...)
		all = all && known
	}
	return ordered.Distinct(texts), all
}

func stringsOf(v *eval.Value) (texts []string, all bool) {
	if v.Kind == eval.List {
		all = !v.Open
		for _, item := range v.Items {
			more, known := stringsOf(item)
			texts = append(texts, more...)
			all = all && known
		}
		return texts, all
	}
	possible, all := v.Possible()
	for _, one := range possible {
		if text, _ := one.String(); !one.Sensitive {
			texts = append(texts, text)
		}
	}
	return texts, all && !v.Sensitive && !slices.ContainsFunc(texts, isPattern)
}
