package rewrite_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/diff"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tests/golden"
	"github.com/tagfix/tagfix/rewrite"
)

const fileName = "main.tf"

var blockHeader = regexp.MustCompile(`(?m)^(resource|module) [^{]*`)

// FuzzRewrite changes the layout of its input as well, since changed bytes are seldom valid HCL.
func FuzzRewrite(f *testing.F) {
	for i, src := range seeds(f) {
		f.Add(src, uint16(i*37), uint64(0))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, src string, choices uint16, layout uint64) {
		if len(src) > 1<<13 {
			t.Skip("HCL's own parser is slow on some large inputs")
		}
		if headers := blockHeader.FindAllString(src, -1); len(ordered.Distinct(slices.Clone(headers))) < len(headers) {
			t.Skip("Terraform refuses a block that is declared twice")
		}
		if layout != 0 {
			src = relayout(src, rand.New(rand.NewPCG(layout, 0)))
		}
		checkPromises(t, dir, src, choices)
	})
}

func TestPromisesHoldInAnyLayout(t *testing.T) {
	dir := t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	runs := 0
	changed := 0
	for _, src := range seeds(t) {
		for range 10 {
			runs++
			if checkPromises(t, dir, relayout(src, random), uint16(random.Uint32())) {
				changed++
			}
		}
	}
	if changed < runs/2 {
		t.Errorf("only %d of %d runs made a change", changed, runs)
	}
}

// seeds returns the goldens' files that have something to tag.
func seeds(t testing.TB) []string {
	cases, err := golden.Load("../testdata/golden")
	if err != nil {
		t.Fatal(err)
	}
	distinct := map[string]bool{}
	for _, c := range cases {
		for name, content := range c.Files {
			if strings.HasSuffix(name, ".tf") && (strings.Contains(content, `resource "`) || strings.Contains(content, `module "`)) {
				distinct[content] = true
			}
		}
	}
	return ordered.Keys(distinct)
}

// options gives each bit of choices one setting to switch on.
func options(dir string, choices uint16) analyze.Options {
	on := func() bool {
		chosen := choices&1 != 0
		choices >>= 1
		return chosen
	}
	o := analyze.Options{Dir: dir, Paths: []string{fileName}}
	o.NoHoist = on()
	o.SourceWins = on()
	o.CreateDefaultTags = on()
	o.AllowReplace = on()
	if on() {
		o.IgnoreKeys = []analyze.IgnoreKey{{Key: "Creator"}, {Key: `Made "by"`}}
	}
	o.IgnoreInProvider = on()
	if o.IgnoreInProvider {
		o.IgnoreKeys = append(o.IgnoreKeys, analyze.IgnoreKey{Key: "kubernetes.io/"})
	}
	if on() {
		o.Tags = map[string]string{"Owner": "ops", "Cost Centre": "${é}\n"}
	}
	if on() {
		o.Sources = []string{"local.tags", "var.tags"}
	}
	if on() {
		o.Follow = []string{"launch_template", "volumes", "aks_node_pool"}
	}
	o.Narrow = on() && len(o.IgnoreKeys) > 0
	rare := on()
	rarer := on()
	if rare && rarer {
		o.Disable = []analyze.Rule{analyze.MissingTags}
	} else if rare {
		o.CloudFormation = []string{"stack.json"}
	} else if rarer && on() {
		o.IgnoreAllTags = !o.Narrow
	}
	return o
}

// checkPromises rewrites src, checks all that holds for any input, and reports whether there was a change.
func checkPromises(t *testing.T, dir, src string, choices uint16) bool {
	t.Helper()
	o := options(dir, choices)
	if o.CloudFormation != nil {
		writeFile(t, dir, "stack.json", `{"Stacks": [{"StackName": "s", "Tags": [{"Key": "Team", "Value": "a"}]}]}`)
	}
	c, err := rewriteText(o, src)
	if err == nil && c == nil {
		return false
	}
	var result string
	if err == nil {
		result = string(c.Content)
		err = errors.Join(checkChange(o, c), checkSomeFindings(o, src))
	}
	if err != nil {
		t.Errorf("with choices %d: %v\n--- input\n%s\n--- result\n%s", choices, err, golden.Visible(src), golden.Visible(result))
	}
	return true
}

func rewriteText(o analyze.Options, src string) (*rewrite.Change, error) {
	o.Text = append([]byte{}, src...)
	result, err := analyze.Run(o)
	if err != nil {
		return nil, err
	}
	changes, err := rewrite.Apply(result.Findings)
	switch {
	case err != nil || len(changes) == 0:
		return nil, err
	case len(changes) > 1 || changes[0].File.Path != fileName:
		return nil, fmt.Errorf("%d files changed, among them %s", len(changes), changes[0].File.Path)
	}
	return &changes[0], nil
}

// checkSomeFindings applies every other finding, as a baseline might leave them.
func checkSomeFindings(o analyze.Options, src string) error {
	o.Text = []byte(src)
	result, err := analyze.Run(o)
	if err != nil {
		return err
	}
	var some []analyze.Finding
	for i := len(src) % 2; i < len(result.Findings); i += 2 {
		some = append(some, result.Findings[i])
	}
	changes, err := rewrite.Apply(some)
	if len(changes) > 0 {
		err = golden.CheckRewrite(src, string(changes[0].Content))
	}
	if err != nil {
		return fmt.Errorf("with every other finding: %w", err)
	}
	return nil
}

func checkChange(o analyze.Options, c *rewrite.Change) error {
	before := string(c.File.Content)
	after := string(c.Content)
	if err := golden.CheckRewrite(before, after); err != nil {
		return err
	}
	if err := checkUntouched(before, after); err != nil {
		return err
	}
	var regions []rewrite.Region
	oldAt := 0
	newAt := 0
	for _, r := range append(c.Regions, rewrite.Region{OldStart: len(before), NewStart: len(after)}) {
		if before[oldAt:r.OldStart] != after[newAt:r.NewStart] {
			return fmt.Errorf("the regions %v miss a difference", c.Regions)
		}
		regions = append(regions, r)
		oldAt = r.OldEnd
		newAt = r.NewEnd
	}
	patch := diff.New(c.File.Content, c.Content, regions[:len(c.Regions)]).Unified(fileName, false)
	if patched, err := golden.Patch(map[string]string{fileName: before}, string(patch)); err != nil || patched[fileName] != after {
		return fmt.Errorf("the diff does not give the result (%w):\n%s", err, patch)
	}
	again, err := rewriteText(o, after)
	if again != nil {
		return fmt.Errorf("a second run makes changes:\n%s", diff.New(c.Content, again.Content, nil).Unified(fileName, false))
	}
	return err
}

// checkUntouched wants every block back in order, and byte for byte unless its tokens changed.
// The lines between blocks must all be there too.
func checkUntouched(before, after string) error {
	oldBlocks, oldLines := outline(before)
	blocks, _ := outline(after)
	lines := strings.Split(strings.TrimPrefix(after, "\ufeff"), "\n")
	for _, old := range oldBlocks {
		i := slices.IndexFunc(blocks, func(b topBlock) bool { return b.header == old.header })
		if i < 0 {
			return fmt.Errorf("%s is gone", old.header)
		}
		// A comment on the first line may be aligned with a neighbour's.
		firstLine, _, _ := strings.Cut(old.text, "\n")
		if now := blocks[i].text; now != old.text && !strings.ContainsAny(firstLine, "#/") && slices.Equal(strings.Fields(now), strings.Fields(old.text)) {
			return fmt.Errorf("only white space changed in %s", old.header)
		}
		blocks = blocks[i+1:]
	}
	for _, line := range oldLines {
		i := slices.Index(lines, line)
		if i < 0 {
			return fmt.Errorf("the line %q between blocks is gone", line)
		}
		lines = lines[i+1:]
	}
	return nil
}

type topBlock struct{ header, text string }

// outline returns a file's blocks, and the whole lines between them that no formatter would align.
func outline(src string) (blocks []topBlock, between []string) {
	src = strings.TrimPrefix(src, "\ufeff")
	file, _ := hclsyntax.ParseConfig([]byte(src), "", hcl.InitialPos)
	done := 0
	for _, b := range file.Body.(*hclsyntax.Body).Blocks {
		r := b.Range()
		blocks = append(blocks, topBlock{fmt.Sprint(b.Type, b.Labels), src[r.Start.Byte:r.End.Byte]})
		if gap := src[done:r.Start.Byte]; !strings.Contains(gap, "/*") && !strings.Contains(gap, "=") {
			lines := strings.Split(gap, "\n")
			between = append(between, lines[min(done, 1, len(lines)-1):len(lines)-1]...)
		}
		done = r.End.Byte
	}
	return blocks, between
}

func writeFile(t testing.TB, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}
