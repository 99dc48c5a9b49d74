//go:build acceptance

package property

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// secret is in every sensitive string, and in no other.
const secret = "hush"

func tagKeys() []string { return []string{"Owner", "Env", "Team", "App", "Cost", "Tier"} }

// A scope makes expressions from the references that are in reach.
type scope struct {
	*rand.Rand
	plain bool                // keep to the forms in which people mostly write tags
	refs  map[string][]string // by sort
}

// with returns a scope that has more references, as pairs of a sort and a reference.
func (s scope) with(pairs ...string) scope {
	refs := map[string][]string{}
	for sort, list := range s.refs {
		refs[sort] = list[:len(list):len(list)]
	}
	for i := 0; i < len(pairs); i += 2 {
		refs[pairs[i]] = append(refs[pairs[i]], pairs[i+1])
	}
	s.refs = refs
	return s
}

func (s scope) one(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s scope) chance(percent int) bool { return s.IntN(100) < percent }

// forms is the grammar. <sort> stands for an expression of that sort, and a sort
// that ends in "?" may be null. The values of a map are scalars or null.
func (s scope) forms(sort string) []string {
	switch sort {
	case "text":
		return []string{
			`"${<text>}-${<text>}"`, `"n${<number>}"`, `"%{ if <bool> }y%{ else }${<text>}%{ endif }"`,
			`lower(<text>)`, `upper(<text>)`, `title(<text>)`, `trimspace(" ${<text>} ")`, `trimprefix(<text>, "al")`,
			`replace(<text>, "a", "o")`, `replace(<text>, "/[ab]+/", "_")`, `substr(<text>, 0, 5)`,
			`format("%s/%v", <text>, <number>)`, `join("+", <list>)`, `tostring(<number>)`, `tostring(<bool>)`,
			`(<bool> ? <text> : <text>)`, `coalesce(<text?>, "", <text>, "last")`, `try(regex("^[a-c].", <text>), <text>)`,
			`try(lower(<map>[<key>]), <text>)`, `try(<list>[<number>], <text>)`, `element(concat(<list>, ["end"]), <number>)`,
			`jsonencode(<map>)`, `jsonencode(<scalar>)`, `sensitive("` + secret + `")`, `terraform.workspace`, `md5(<word>)`,
			`coalesce(try(one(<list>), "many"), "none")`, `basename("a/${<text>}")`,
			`dirname("${<text>}/a")`, `urlencode(<text>)`, `base64decode(base64encode(<text>))`, `indent(2, <text>)`, `sha1(<word>)`,
			`"%{ for x in <list> }${x};%{ endfor }"`,
		}
	case "text?":
		return []string{`<text>`, `<text>`, `null`, `(<bool> ? <text> : null)`, `tostring(lookup(<map>, <key>, <text>))`, `try(tostring(<map>.<name>), null)`}
	case "scalar":
		return []string{
			`<text>`, `<text>`, `<text>`, `<text?>`, `<number>`, `<bool>`, `(<bool> ? <number> : <text>)`,
			`try(<map?>[<key>], <scalar>)`, `try(lookup(<map?>, <key>, null), <text>)`, `try(coalesce(<scalar>, <scalar>), "none")`,
		}
	case "number":
		return []string{
			`length(<list>)`, `length(<map>)`, `length(<text>)`, `(<number> + 1)`, `(<bool> ? 1 : 0)`, `max(<number>, 1)`,
			`sum([<number>, 1])`, `try(index(<list>, <key>), 0)`, `ceil(<number> / 2)`, `length(range(<number>))`,
			`length(setsubtract(<list>, <list>))`, `length(setproduct(<list>, ["a", "b"]))`,
		}
	case "bool":
		return []string{
			`(<text> == <text>)`, `(<scalar> == <scalar>)`, `(<text?> != null)`, `(<map?> == null)`, `(<number> > 1)`, `!<bool>`,
			`(<bool> && <bool>)`, `(<bool> || <bool>)`, `contains(<list>, <key>)`, `contains(keys(<map>), <key>)`, `startswith(<text>, "a")`,
			`can(<map?>[<key>])`, `can(keys(<map?>))`, `can(lower(<text?>))`, `can(tonumber(<text>))`, `can(<list>[1])`,
			`alltrue([for x in <list> : <bool>])`, `anytrue([for k, v in <map> : k == <key>])`, `alltrue([<bool>, <bool>])`,
			`can(regex("^[a-c]", <text?>))`, `can(index(<list>, <key>))`, `(length(<map>) <= <number>)`,
			`(<list> == <list>)`, `(toset(<list>) == toset(<list>))`, `(<map> == <map>)`, `(keys(<map>) == [])`,
			`<opaque-bool>`, `<opaque-bool>`,
		}
	case "list":
		return []string{
			`[<key>, <key>]`, `keys(<map>)`, `concat(<list>, <list>)`, `distinct(<list>)`, `sort(<list>)`, `compact([<key>, "", null])`,
			`split(",", "Env,App")`, `tolist(toset(<list>))`, `flatten([<list>, [<list>], <key>])`, `(<bool> ? <list> : <list>)`,
			`[for x in <list> : x if x != <key>]`, `[for k, v in <map> : k if v != null]`, `[{ k = <key> }, { k = <key> }][*].k`,
			`coalescelist(<list>, ["Tier"])`, opaque(`["Team"]`),
			`reverse(<list>)`, `formatlist("%s", <list>)`, `sort(setunion(<list>, <list>))`, `sort(setintersection(<list>, <list>))`,
		}
	case "map":
		if s.plain {
			return []string{`<literal>`, `merge(<map>, <literal>)`, `merge(<map>, <literal>)`, `merge(<literal>, <map?>)`, `merge(<map>, <map>)`, `(<bool> ? <fixed> : <fixed>)`, `tomap(<map>)`}
		}
		return []string{
			`<literal>`, `<literal>`, `merge(<map>, <map?>)`, `merge(<map?>, <literal>)`, `merge(<map?>, <map>, <map?>)`, `merge([<map>, <map?>]...)`,
			`merge({}, [for x in <list> : { (x) = <text> }]...)`, `(<bool> ? <map> : <map>)`, `tomap(<strings>)`, `try(tomap(<map>), {})`,
			`try(coalesce(<map?>, <map>), {})`, `try({ a = <map> }.b, <map>)`, `try({ alpha = <map>, beta = <map> }[<text>], <map>)`,
			`lookup({ alpha = <map>, default = <map> }, <text>, <map>)`, `zipmap([<key>, <key>], [<scalar>, <scalar>])`,
			`try(zipmap(<list>, <list>), <map>)`, `try(zipmap(keys(<map>), values(<map>)), {})`, `[<map>, <map>][<bool> ? 0 : 1]`,
			`{ for k, v in <map> : k => v if v != null }`, `{ for k, v in <map> : k => <scalar> if k != <key> }`, `{ for k, v in <map> : k => v if <bool> }`,
			`{ for k, v in <map> : "x${k}" => try(upper(v), null) }`, `{ for x in toset(<list>) : x => lower(x) }`, `try({ for i, x in <list> : x => i }, <map>)`,
			`{ for k, v in { for x in <list> : x => <word>... } : k => join("", v) }`, `{ for i, x in (<bool> ? ["Env", "App"] : toset(["Team"])) : x => i }`,
			`{ Env = <scalar>, (<bool> ? <key> : <key>) = <scalar> }`, `jsondecode(jsonencode(<map>))`, `<opaque-map>`,
			`jsondecode(file("${path.module}/tags.json"))`, `yamldecode(file("${path.module}/tags.yaml")).tags`,
		}
	case "map?":
		if s.plain {
			return []string{`<map>`, `<map>`, `<map>`, `null`, `(<bool> ? <fixed> : null)`}
		}
		return []string{`<map>`, `<map>`, `<map>`, `null`, `(<bool> ? <map> : null)`, `(<opaque-bool> ? <map> : ` + opaque("null") + `)`}
	}
	panic("no forms for " + sort)
}

// opaque returns an expression for some JSON that OpenTofu can decode, and tagfix cannot.
func opaque(text string) string {
	return fmt.Sprintf(`jsondecode(textdecodebase64(%q, "UTF-8"))`, base64.StdEncoding.EncodeToString([]byte(text)))
}

var hole = regexp.MustCompile(`<[a-z-]+\??>`)

func (s scope) expand(form string, depth int) string {
	return hole.ReplaceAllStringFunc(form, func(h string) string { return s.expr(h[1:len(h)-1], depth) })
}

func (s scope) expr(sort string, depth int) string {
	switch sort {
	case "name":
		return s.one(tagKeys()...)
	case "key":
		return `"` + s.one(tagKeys()...) + `"`
	case "word":
		return `"` + s.word() + `"`
	case "strings":
		return s.literal("word", 0)
	case "literal":
		if s.plain {
			return s.literal(s.one("word", "word", "word", "text", "text?"), 0)
		}
		return s.literal("scalar", depth-1)
	case "fixed":
		// A switch between the source and something else counts as reached, so plain
		// conditions choose only between maps that hold no input before the rewrite.
		depth = 0
	case "opaque-bool": // OpenTofu knows these, and tagfix does not
		return s.one(`(terraform.workspace == "default")`, `(terraform.workspace == "prod")`)
	case "opaque-map":
		return opaque(s.json())
	}
	if depth > 0 && s.chance(75) {
		return s.expand(s.one(s.forms(sort)...), depth-1)
	}
	if refs := s.refs[sort]; len(refs) > 0 && s.chance(65) {
		return s.one(refs...)
	}
	return s.leaf(sort)
}

func (s scope) leaf(sort string) string {
	switch sort {
	case "text":
		return s.expr("word", 0)
	case "text?", "map?":
		if s.chance(20) {
			return "null"
		}
		return s.expr(strings.TrimSuffix(sort, "?"), 0)
	case "scalar":
		return s.expr(s.one("text", "text", "text", "text?", "number", "bool"), 0)
	case "number":
		return s.one("0", "1", "2")
	case "bool":
		return s.one("true", "false", "true", "false", s.expr("opaque-bool", 0))
	case "list":
		return s.expand(s.one(`[<key>]`, `[<key>, <key>]`, `[]`), 0)
	}
	return s.expr("literal", 0)
}

func (s scope) word() string {
	return s.one("alpha", "alpha", "beta", "Gamma", "default", "1", "true", "é x")
}

func (s scope) someKeys() []string {
	keys := tagKeys()
	s.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	return keys[:s.IntN(4)]
}

func (s scope) literal(sort string, depth int) string {
	var items []string
	for _, key := range s.someKeys() {
		items = append(items, s.one(key, key, `"`+key+`"`)+" = "+s.expr(sort, depth))
	}
	if len(items) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(items, ", ") + " }"
}

func (s scope) json() string {
	tags := map[string]string{}
	for _, key := range s.someKeys() {
		tags[key] = s.word()
	}
	text, _ := json.Marshal(tags)
	return string(text)
}
