package bench

import (
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
)

func TestMonorepoHasItsStatedSize(t *testing.T) {
	files := 0
	size := 0
	err := monorepo(fullSize)(func(name, content string) {
		if strings.HasSuffix(name, ".tf") {
			files++
			size += len(content)
		}
	})
	if err != nil || files < 4000 || files > 4200 || size < 11_500_000 || size > 12_800_000 {
		t.Errorf("%d files, %d bytes, error %v", files, size, err)
	}
}

func TestEveryTreeParsesAndNeedsEdits(t *testing.T) {
	b := &bench{scratch: t.TempDir()}
	for name, files := range map[string]tree{
		"monorepo": monorepo(7), "wide": wideFile(8), "locals": localsDiamond(diamondDepth), "calls": callsDiamond(diamondDepth),
		"chain": chain(3), "deep": deepCalls(3), "stack": sharedStack(3), "units": units(3), "paths": pathBlocks(3),
		"scenarios": scenarios(3),
	} {
		dir, err := b.write(name, files)
		if err != nil {
			t.Fatal(err)
		}
		result, err := analyze.Run(analyze.Options{Dir: dir, Root: dir, Paths: []string{"./..."}})
		if err != nil {
			t.Fatal(err)
		}
		edits := 0
		for _, f := range result.Findings {
			edits += len(f.Edits)
		}
		if len(result.Errors) > 0 || edits == 0 {
			t.Errorf("%s: %d edits, errors %v", name, edits, result.Errors)
		}
	}
}

func TestSurveyRanksFilesByTheirGroup(t *testing.T) {
	const queue = "resource \"aws_sqs_queue\" \"q\" {}\n"
	dir, err := (&bench{scratch: t.TempDir()}).write("repo", func(add func(name, content string)) error {
		add("small/main.tf", queue)
		add("large/main.tf", queue+queue+queue)
		add("called/main.tf", queue)
		add("caller/main.tf", "module \"m\" {\n  source = \"../called\"\n}\n#"+strings.Repeat("-", 100))
		add(".terraform/main.tf", queue)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	r, err := survey(dir)
	if err != nil || len(r.files) != 4 || r.typical != "large/main.tf" || r.worst != "called/main.tf" {
		t.Errorf("got %+v, %v", r, err)
	}
}
