package eval

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A libraryFunction is one that is called only with wholly known arguments.
type libraryFunction struct {
	impl function.Function
	// cost prices a call whose result or running time can dwarf its arguments.
	// sizes are those of the arguments when printed.
	cost    func(args []*Value, sizes []int) float64
	decodes bool // it parses one text, which is dear enough to remember the result
	typed   bool // it can tell a number from a string
	passes  bool // it returns its arguments' elements, whose types may not be what they seem
}

// library returns the functions that behave here as Terraform's do. Those that depend on the time,
// on chance or on the machine are left out, so they are unknown.
var library = sync.OnceValue(func() map[string]libraryFunction {
	return map[string]libraryFunction{
		"abs":             {impl: stdlib.AbsoluteFunc},
		"base64decode":    {impl: decoder(decodeBase64)},
		"base64encode":    {impl: encoder(func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) })},
		"base64sha256":    {impl: digest(sha256.New, base64.StdEncoding.EncodeToString)},
		"base64sha512":    {impl: digest(sha512.New, base64.StdEncoding.EncodeToString)},
		"basename":        {impl: encoder(filepath.Base)},
		"ceil":            {impl: stdlib.CeilFunc},
		"chomp":           {impl: stdlib.ChompFunc},
		"chunklist":       {impl: stdlib.ChunklistFunc, typed: true},
		"coalescelist":    {impl: stdlib.CoalesceListFunc, passes: true},
		"compact":         {impl: stdlib.CompactFunc},
		"contains":        {impl: stdlib.ContainsFunc, typed: true},
		"csvdecode":       {impl: stdlib.CSVDecodeFunc, cost: csvSteps},
		"dirname":         {impl: encoder(filepath.Dir)},
		"distinct":        {impl: stdlib.DistinctFunc, cost: distinctSteps, typed: true},
		"element":         {impl: stdlib.ElementFunc, passes: true},
		"endswith":        {impl: predicate(strings.HasSuffix)},
		"floor":           {impl: stdlib.FloorFunc},
		"format":          {impl: stdlib.FormatFunc, cost: formatSteps, typed: true},
		"formatdate":      {impl: stdlib.FormatDateFunc, cost: stepPerByte},
		"formatlist":      {impl: stdlib.FormatListFunc, cost: formatListSteps, typed: true},
		"indent":          {impl: stdlib.IndentFunc, cost: indentSteps},
		"join":            {impl: stdlib.JoinFunc, cost: pairSteps},
		"jsondecode":      {impl: ofStringsTo(cty.DynamicPseudoType, 1, decodeJSON), cost: jsonSteps, decodes: true},
		"jsonencode":      {impl: stdlib.JSONEncodeFunc, typed: true},
		"log":             {impl: stdlib.LogFunc},
		"lower":           {impl: stdlib.LowerFunc},
		"max":             {impl: stdlib.MaxFunc},
		"md5":             {impl: digest(md5.New, hex.EncodeToString)},
		"min":             {impl: stdlib.MinFunc},
		"parseint":        {impl: stdlib.ParseIntFunc, cost: parseSteps, typed: true},
		"pathexpand":      {impl: ofStringsTo(cty.String, 1, expandPath)},
		"pow":             {impl: stdlib.PowFunc},
		"range":           {impl: stdlib.RangeFunc, cost: rangeSteps},
		"regex":           {impl: stdlib.RegexFunc, cost: regexSteps},
		"regexall":        {impl: stdlib.RegexAllFunc, cost: regexAllSteps},
		"replace":         {impl: stdlib.ReplaceFunc, cost: pairSteps},
		"setintersection": {impl: stdlib.SetIntersectionFunc, cost: setSteps, typed: true},
		"setproduct":      {impl: stdlib.SetProductFunc, cost: productSteps, typed: true},
		"setsubtract":     {impl: stdlib.SetSubtractFunc, cost: setSteps, typed: true},
		"setunion":        {impl: stdlib.SetUnionFunc, cost: setSteps, typed: true},
		"sha1":            {impl: digest(sha1.New, hex.EncodeToString)},
		"sha256":          {impl: digest(sha256.New, hex.EncodeToString)},
		"sha512":          {impl: digest(sha512.New, hex.EncodeToString)},
		"signum":          {impl: stdlib.SignumFunc},
		"slice":           {impl: stdlib.SliceFunc, passes: true},
		"sort":            {impl: stdlib.SortFunc},
		"split":           {impl: stdlib.SplitFunc, cost: pairSteps},
		"startswith":      {impl: predicate(strings.HasPrefix)},
		"strcontains":     {impl: predicate(strings.Contains)},
		"strrev":          {impl: stdlib.ReverseFunc},
		"substr":          {impl: stdlib.SubstrFunc},
		"timeadd":         {impl: stdlib.TimeAddFunc},
		"timecmp":         {impl: ofStringsTo(cty.Number, 2, compareTimes)},
		"title":           {impl: stdlib.TitleFunc},
		"trim":            {impl: stdlib.TrimFunc, cost: pairSteps},
		"trimprefix":      {impl: stdlib.TrimPrefixFunc},
		"trimspace":       {impl: stdlib.TrimSpaceFunc},
		"trimsuffix":      {impl: stdlib.TrimSuffixFunc},
		"upper":           {impl: stdlib.UpperFunc},
		"urldecode":       {impl: decoder(url.QueryUnescape)},
		"urlencode":       {impl: encoder(url.QueryEscape)},
		"yamldecode":      {impl: yaml.YAMLDecodeFunc, cost: yamlSteps, decodes: true},
		"yamlencode":      {impl: yaml.YAMLEncodeFunc, cost: stepPerByte, typed: true},
	}
})

// ofStringsTo makes a function of so many strings.
func ofStringsTo(result cty.Type, count int, impl func(args []string) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: slices.Repeat([]function.Parameter{{Type: cty.String}}, count),
		Type:   function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return impl(ordered.Map(args, cty.Value.AsString))
		},
	})
}

func decodeJSON(args []string) (cty.Value, error) { return syntax.DecodeJSON([]byte(args[0])) }

func predicate(test func(s, part string) bool) function.Function {
	return ofStringsTo(cty.Bool, 2, func(args []string) (cty.Value, error) { return cty.BoolVal(test(args[0], args[1])), nil })
}

func encoder(encode func(string) string) function.Function {
	return decoder(func(s string) (string, error) { return encode(s), nil })
}

func decoder(decode func(string) (string, error)) function.Function {
	return ofStringsTo(cty.String, 1, func(args []string) (cty.Value, error) {
		text, err := decode(args[0])
		return cty.StringVal(text), err
	})
}

func digest(start func() hash.Hash, encode func([]byte) string) function.Function {
	return encoder(func(s string) string {
		h := start()
		h.Write([]byte(s))
		return encode(h.Sum(nil))
	})
}

// expandPath leaves unknown a path in the home directory, which differs from one machine to the next.
func expandPath(args []string) (cty.Value, error) {
	if strings.HasPrefix(args[0], "~") {
		return cty.UnknownVal(cty.String), nil
	}
	return cty.StringVal(args[0]), nil
}

func decodeBase64(s string) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(s)
	if err == nil && !utf8.Valid(decoded) {
		return "", errors.New("not UTF-8")
	}
	return string(decoded), err
}

func compareTimes(args []string) (cty.Value, error) {
	a, badFirst := time.Parse(time.RFC3339, args[0])
	b, badSecond := time.Parse(time.RFC3339, args[1])
	return cty.NumberIntVal(int64(a.Compare(b))), errors.Join(badFirst, badSecond)
}
