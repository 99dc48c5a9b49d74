package bench

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// fullSize environments make about 4,100 files and 12 MB, with 12,000 resources in 350 modules.
const fullSize = 170

// blocks are pieces of configuration, in which NAME and SOURCE are replaced.
//
//go:embed blocks.txtar
var blocks string

type generator struct {
	add    func(name, content string)
	random *rand.Rand
	blocks map[string]string
	serial int
}

// monorepo has root modules that repeat the same platform files and keep their tags
// in a local. Some have modules of their own, and a fifth call shared ones. It is the same each time.
func monorepo(environments int) tree {
	return func(add func(name, content string)) error {
		g := &generator{add: add, random: rand.New(rand.NewPCG(1, 2)), blocks: map[string]string{}}
		for _, f := range txtar.Parse([]byte(blocks)).Files {
			g.blocks[f.Name] = string(f.Data)
		}
		var shared []string
		for i := range 1 + environments/10 {
			g.module(fmt.Sprintf("modules/shared%d", i), 6)
			shared = append(shared, fmt.Sprintf("../../modules/shared%d", i))
		}
		for i := range environments {
			var calls []string
			if i%5 == 0 {
				calls = []string{shared[0], shared[i/5%len(shared)]}
			}
			g.environment(fmt.Sprintf("environments/app%d", i), []int{1, 4, 2, 12, 6, 3, 54}[i%7], calls)
		}
		return nil
	}
}

func (g *generator) environment(dir string, files int, calls []string) {
	for _, name := range []string{"backend", "data", "locals", "providers", "secrets", "variables", "versions"} {
		g.add(dir+"/platform_"+name+".tf", g.block("platform-"+name, ""))
	}
	g.add(dir+"/network.auto.tfvars.json", `{"network": {"unit": "retail", "set": "general"}}`+"\n")
	for i := range files / 9 {
		g.module(fmt.Sprintf("%s/modules/part%d", dir, i), 2)
		calls = append(calls, fmt.Sprintf("./modules/part%d", i), fmt.Sprintf("./modules/part%d", i))
	}
	var text []string
	for _, source := range calls {
		text = append(text, g.block("call", source), g.block("call-untagged", source))
	}
	g.add(dir+"/main.tf", "# Calls of local modules.\n"+strings.Join(text, "\n"))
	for i := range files {
		g.add(fmt.Sprintf("%s/service%d.tf", dir, i), g.service("local.tags", "remote", "settings", "settings"))
	}
}

func (g *generator) module(dir string, files int) {
	variables := []string{g.block("module-variables", "")}
	for range 14 {
		variables = append(variables, g.block("variable", ""))
	}
	g.add(dir+"/variables.tf", strings.Join(variables, "\n"))
	g.add(dir+"/versions.tf", g.block("platform-versions", ""))
	for i := range files {
		g.add(fmt.Sprintf("%s/service%d.tf", dir, i), g.service("var.tags", "output", "output"))
	}
}

// service is a file of mixed blocks. Most are short, and a few very long.
func (g *generator) service(source string, more ...string) string {
	kinds := append(more, "bucket", "role", "instance", "firewall", "rule", "logs", "document", "document", "document", "comment", "comment")
	count := 1 + g.random.IntN(11)
	if g.random.IntN(40) == 0 {
		count *= 12
	}
	text := make([]string, count)
	for i := range text {
		text[i] = g.block(kinds[g.random.IntN(len(kinds))], source)
	}
	if g.random.IntN(8) == 0 {
		text = append(text, g.block("heredoc", source))
	}
	return strings.Join(text, "\n")
}

func (g *generator) block(kind, source string) string {
	g.serial++
	return strings.ReplaceAll(strings.ReplaceAll(g.blocks[kind], "NAME", fmt.Sprintf("item_%d", g.serial)), "SOURCE", source)
}
