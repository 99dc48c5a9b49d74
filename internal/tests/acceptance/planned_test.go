//go:build acceptance && unix

package acceptance

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// plannedChange is the part of an AWS resource's entry in "show -json" that is about tags.
type plannedChange struct {
	Address, Mode string
	Change        struct {
		Actions []string
		After   struct {
			Tags    map[string]string
			TagsAll map[string]string `json:"tags_all"`
			Tag     []struct {
				Key, Value string
				Propagate  bool `json:"propagate_at_launch"`
			}
		}
	}
}

// planned prints each resource of a plan with its action and the tags that it ends up with.
// It shares no code with --verify-plan, so that it can vouch for it.
func planned(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: planned PLAN.json")
	}
	var plan struct {
		Changes []plannedChange `json:"resource_changes"`
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &plan))
	var lines []string
	for _, c := range plan.Changes {
		if c.Mode == "managed" {
			words := append([]string{c.Address, strings.Join(c.Change.Actions, "+")}, c.tags()...)
			lines = append(lines, strings.Join(words, " "))
		}
	}
	slices.Sort(lines)
	fmt.Fprintln(ts.Stdout(), strings.Join(lines, "\n"))
}

func (c plannedChange) tags() []string {
	after := c.Change.After
	if after.TagsAll == nil {
		after.TagsAll = after.Tags
	}
	var tags []string
	for key, value := range after.TagsAll {
		tags = append(tags, key+"="+value)
	}
	for _, tag := range after.Tag {
		text := tag.Key + "=" + tag.Value
		if !tag.Propagate {
			text += "(not propagated)"
		}
		tags = append(tags, text)
	}
	slices.Sort(tags)
	return tags
}
