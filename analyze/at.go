package analyze

import (
	"fmt"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/spell"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// picks is what the globs of Options.At have found in some groups.
type picks struct {
	places    map[settings.At]int // by each glob that names a block
	addresses []string            // all that one could have named
}

func picksOf(tab *table.Table) picks {
	p := picks{places: map[settings.At]int{}}
	for at, places := range tab.Picks.Places {
		p.places[at] = len(places)
	}
	if len(tab.Settings.At) == 0 {
		return p
	}
	p.addresses = resourceAddresses(tab)
	for _, m := range tab.Modules {
		for _, c := range m.Calls {
			p.addresses = append(p.addresses, c.Address())
		}
		for _, provider := range m.Providers {
			p.addresses = append(p.addresses, provider.Address())
		}
	}
	return p
}

// unpicked says what is wrong with each glob that names no place for tags.
func unpicked(s *settings.Settings, parts []part) map[string]error {
	mistakes := map[string]error{}
	for _, at := range s.At {
		var addresses []string
		places := 0
		namesBlock := false
		for _, p := range parts {
			n, found := p.picks.places[at]
			places += n
			namesBlock = namesBlock || found
			addresses = append(addresses, p.picks.addresses...)
		}

		near := ""
		if !namesBlock {
			near = spell.Nearest(syntax.WithoutIndexes(at.Glob), ordered.Set(addresses))
		}
		switch {
		case places > 0:
		case namesBlock && at.Argument != "":
			mistakes[at.Text] = fmt.Errorf("--at %s: %s holds no tags in that block; name an argument that does, or leave it out", at.Text, at.Argument)
		case namesBlock:
			mistakes[at.Text] = fmt.Errorf("--at %s: what it names takes no tags; name a block that does", at.Text)
		case near != "" && near != at.Glob:
			mistakes[at.Text] = fmt.Errorf("--at %s names nothing here; did you mean %s?", at.Text, near)
		default:
			mistakes[at.Text] = fmt.Errorf("--at %s names nothing here that is not skipped; write TYPE.NAME, module.NAME or provider.NAME", at.Text)
		}
	}
	return mistakes
}
