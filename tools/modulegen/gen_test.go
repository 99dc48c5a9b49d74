package modulegen

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Each archive holds files as OWNER/REPOSITORY/TAG/PATH, oldest release first,
// and then the list that they must give, without its commits.
func TestGenerate(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("gen needs git")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, name := range []string{"history", "uses"} {
		t.Run(name, func(t *testing.T) {
			archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			last := len(archive.Files) - 1
			var out strings.Builder
			if err := generate(dir, makeClones(t, dir, archive.Files[:last]), &out); err != nil {
				t.Fatal(err)
			}
			got := regexp.MustCompile(`=[0-9a-f]{7}`).ReplaceAllString(strings.ReplaceAll(out.String(), "\t", "|"), "")
			if want := string(archive.Files[last].Data); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestGenerateWritesNothingWithoutAClone(t *testing.T) {
	var out strings.Builder
	err := generate(t.TempDir(), []string{"acme/terraform-aws-net"}, &out)
	if err == nil || !strings.Contains(err.Error(), "no clone of acme/terraform-aws-net") || out.Len() > 0 {
		t.Errorf("got %v and %q", err, out.String())
	}
}

func makeClones(t *testing.T, dir string, files []txtar.File) (repositories []string) {
	t.Helper()
	git := func(repo string, args ...string) {
		options := []string{"-C", filepath.Join(dir, repo), "-c", "user.name=test", "-c", "user.email=test@example.com"}
		cmd := exec.Command("git", append(options, args...)...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	for i, file := range files {
		parts := strings.SplitN(file.Name, "/", 4)
		repo := parts[0] + "/" + parts[1]
		tag := parts[2]
		target := filepath.Join(dir, repo, parts[3])
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(target, file.Data, 0o644); err != nil {
			t.Fatal(err)
		}
		if i+1 < len(files) && strings.HasPrefix(files[i+1].Name, repo+"/"+tag+"/") {
			continue
		}
		if len(repositories) == 0 || repositories[len(repositories)-1] != repo {
			repositories = append(repositories, repo)
			git(repo, "init")
		}
		git(repo, "add", ".")
		git(repo, "commit", "-m", tag)
		git(repo, "tag", "-a", "-m", tag, tag)
		git(repo, "rm", "-r", ".")
	}
	return repositories
}
