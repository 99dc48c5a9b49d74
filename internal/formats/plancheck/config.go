package plancheck

import (
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

type expressions = map[string]*tfjson.Expression

// configuration is the plan's record of the code. It leaves out locals and dynamic blocks.
type configuration struct {
	resources map[string]*tfjson.ConfigResource // by address without instance keys
	calls     map[string]expressions            // by module prefix, such as "module.a.module.b."
	providers map[string]*tfjson.ProviderConfig
}

func indexConfig(config tfjson.Config) *configuration {
	c := &configuration{resources: map[string]*tfjson.ConfigResource{}, calls: map[string]expressions{}}
	c.providers = config.ProviderConfigs
	c.add("", config.RootModule)
	return c
}

func (c *configuration) add(prefix string, module *tfjson.ConfigModule) {
	if module == nil {
		return
	}
	for _, resource := range module.Resources {
		if resource != nil {
			c.resources[prefix+resource.Address] = resource
		}
	}
	for name, call := range module.ModuleCalls {
		if call != nil {
			inner := prefix + "module." + name + "."
			c.calls[inner] = call.Expressions
			c.add(inner, call.Module)
		}
	}
}

// references adds what an expression refers to, in full, following variables up to the callers.
func (c *configuration) references(prefix string, expr *tfjson.Expression, found map[string]bool) {
	for _, block := range dataOf(expr).NestedBlocks {
		for _, nested := range block {
			c.references(prefix, nested, found)
		}
	}
	for _, reference := range dataOf(expr).References {
		reference = syntax.WithoutIndexes(reference)
		if found[prefix+reference] {
			continue
		}
		found[prefix+reference] = true
		if variable, ok := strings.CutPrefix(reference, "var."); ok {
			c.references(parentOf(prefix), c.calls[prefix][variable], found)
		}
	}
}

func parentOf(prefix string) string {
	steps := strings.SplitAfter(prefix, ".")
	return strings.Join(steps[:max(0, len(steps)-3)], "")
}

// dataOf returns what the plan shows of an expression, which may be absent.
func dataOf(expr *tfjson.Expression) tfjson.ExpressionData {
	if expr == nil || expr.ExpressionData == nil {
		return tfjson.ExpressionData{}
	}
	return *expr.ExpressionData
}
