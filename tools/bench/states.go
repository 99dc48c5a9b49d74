package bench

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// afterFix returns a copy of the repository that tagfix has rewritten.
func (b *bench) afterFix(repo *repository) (string, error) {
	dir, err := b.write("fixed", repo.copies(1))
	if err != nil {
		return "", err
	}
	_, err = fastest(1, 1, dir, b.tagfix, "-w", "./...")
	return dir, err
}

// withStagedResource returns a copy of the repository in git, with one new resource staged in a module.
func (b *bench) withStagedResource(repo *repository, row, module string) (string, error) {
	dir, err := b.write(strings.ReplaceAll(row+" "+module, "/", " "), repo.copies(1))
	git := func(args ...string) {
		if err == nil {
			_, err = fastest(1, 0, dir, "git", args...)
		}
	}
	git("init", "--quiet")
	git("add", "--all")
	git("-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "--quiet", "--no-verify", "--message", "Start")
	resource := "resource \"aws_sqs_queue\" \"new_in_this_commit\" {}\n"
	err = cmp.Or(err, os.WriteFile(filepath.Join(dir, "copy0", module, "new_in_this_commit.tf"), []byte(resource), 0o666))
	git("add", "--all")
	return dir, err
}
