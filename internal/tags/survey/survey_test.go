package survey

import (
	"fmt"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
)

func TestSurvey(t *testing.T) {
	const common, ignoring = "tags = local.common", `tags = { Own = "a" }` + "\n" + `lifecycle { ignore_changes = [tags["By"], tags["Own"]] }`
	for _, tt := range []struct {
		bodies []string // each of a resource in a group of its own
		want   string
	}{
		{nil, `[var.tags] unused="" common=[] ignored=[]`},
		{[]string{common}, `[var.tags] unused="" common=[] ignored=[]`},
		{[]string{common, common}, `[local.common var.tags] unused="local.common" common=[App] ignored=[]`},
		{[]string{common, common, "", ""}, `[local.common var.tags] unused="" common=[] ignored=[]`},
		{[]string{ignoring, ignoring}, `[var.tags] unused="" common=[Own] ignored=[By]`},
	} {
		var all Survey
		for _, body := range tt.bodies {
			group := loadtest.Group(t, "locals { common = { App = \"shop\" } }\nresource \"aws_vpc\" \"a\" {\n"+body+"\n}\n")
			tab := table.Load(&settings.Settings{}, group)
			s := CountSources(reach.New(tab).Auto())
			s.CountKeys(tab)
			all.Add(s)
		}
		unused := all.UnusedSource([]settings.Reference{settings.Variable("tags")})
		got := fmt.Sprintf("%v unused=%q common=%v ignored=%v", all.Sources(catalog.Tags), unused, all.CommonKeys(), all.IgnoredKeys())
		if got != tt.want {
			t.Errorf("%q\ngot  %s\nwant %s", tt.bodies, got, tt.want)
		}
	}
}
