package rewrite_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// relayout writes valid HCL in some other way. It tries changes blindly, and keeps those that parse.
func relayout(src string, random *rand.Rand) string {
	if _, invalid := syntax.Parse(fileName, []byte(src)); invalid != nil {
		return src
	}
	src = strings.ReplaceAll(strings.TrimPrefix(src, "\ufeff"), "\r\n", "\n")
	for i := range 1 + random.IntN(24) {
		mutate := atToken
		if random.IntN(4) == 0 {
			mutate = atNode
		}
		changed := mutate(src, fmt.Sprint("c", i), random)
		if _, invalid := syntax.Parse(fileName, []byte(changed)); invalid == nil {
			src = changed
		}
	}
	if random.IntN(3) > 0 {
		src = string(hclwrite.Format([]byte(src)))
	}
	for _, restyle := range []func() string{
		func() string { return strings.ReplaceAll(src, "  ", "\t") },
		func() string { return strings.ReplaceAll(src, "\n\n", "\n") },
		func() string { return strings.TrimRight(src, "\n") },
		func() string { return strings.ReplaceAll(src, "\n", "\r\n") },
		func() string { return "\ufeff" + src },
	} {
		if random.IntN(8) == 0 {
			src = restyle()
		}
	}
	return src
}

// atToken changes what lies before a token.
func atToken(src, comment string, random *rand.Rand) string {
	tokens, _ := hclsyntax.LexConfig([]byte(src), "", hcl.InitialPos)
	i := random.IntN(len(tokens))
	at := tokens[i].Range.Start.Byte
	if i > 0 {
		switch tokens[i-1].Type {
		case hclsyntax.TokenOQuote, hclsyntax.TokenQuotedLit, hclsyntax.TokenOHeredoc, hclsyntax.TokenStringLit, hclsyntax.TokenTemplateSeqEnd:
			return src
		}
	}
	fillers := []string{"\n", "\n", "\n\n", " # " + comment + "\n", " // " + comment + " }\n", " /* " + comment + " */ ", "/* " + comment + "\n\n= { */", "\t", ",", ",\n"}
	if n := random.IntN(len(fillers) + 2); n < len(fillers) {
		return src[:at] + fillers[n] + src[at:]
	}
	return strings.TrimRight(src[:at], " \t\n") + src[at:]
}

// atNode rewrites one block or expression.
func atNode(src, comment string, random *rand.Rand) string {
	file, _ := hclsyntax.ParseConfig([]byte(src), "", hcl.InitialPos)
	// Arguments are visited in no fixed order, so the choice is the node that hashes lowest.
	salt := random.Uint64()
	lowest := ^uint64(0)
	var chosen hclsyntax.Node
	_ = hclsyntax.VisitAll(file.Body.(*hclsyntax.Body), func(n hclsyntax.Node) hcl.Diagnostics {
		_, isExpr := n.(hclsyntax.Expression)
		if _, isBlock := n.(*hclsyntax.Block); isBlock || isExpr {
			if hash := rand.NewPCG(salt, uint64(n.Range().Start.Byte)<<32|uint64(n.Range().End.Byte)).Uint64(); hash < lowest {
				chosen = n
				lowest = hash
			}
		}
		return nil
	})
	if chosen == nil {
		return src
	}
	start := chosen.Range().Start.Byte
	end := chosen.Range().End.Byte
	text := src[start:end]
	forms := []string{"(" + text + ")", "(\n" + text + "\n)", `"${` + text + `}"`}
	switch n := chosen.(type) {
	case *hclsyntax.Block:
		header := src[start:n.OpenBraceRange.End.Byte]
		body := strings.TrimSpace(src[n.OpenBraceRange.End.Byte : end-1])
		line, _, _ := strings.Cut(body, "\n")
		forms = []string{header + " " + body + " }", header + line + "}", header + "\n" + body + "\n}", text + " # " + comment}
	case *hclsyntax.TemplateExpr:
		if n.IsStringLiteral() && text[0] == '"' {
			forms = append(forms, "<<EOT\n"+text[1:len(text)-1]+"\nEOT\n", "<<-EOT\n  # x\n\n  }\n  EOT")
		}
	case *hclsyntax.ObjectConsExpr:
		// Terraform allows no call in a variable's default.
		if outer := file.OutermostBlockAtPos(n.SrcRange.Start); outer != nil && outer.Type != "variable" {
			forms = append(forms, "merge("+text+")", "merge(\n"+text+",\n{ \"aws:x\" = 1 }\n)")
		}
		forms = append(forms, "{\n\"aws:y\" = 2\n"+text[1:], strings.ReplaceAll(text, "=", ":"))
	}
	return src[:start] + forms[random.IntN(len(forms))] + src[end:]
}
