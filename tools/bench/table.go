package bench

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
)

const (
	wideResources = 1000
	diamondDepth  = 30
	rowFormat     = "%-30s %9s %9s %8s %7s %6s %6s  %s\n"
)

// A row compares one measurement with another. Limit is the highest ratio that is acceptable, or 0.
type row struct {
	name             string
	subject, against func() (sample, error)
	limit, aim       float64
	limitMiB         int64
	byCPU            bool // the ratio is of CPU time, not of wall time
	note             string
}

func (b *bench) table() error {
	repo, err := survey(b.dir)
	if err != nil {
		return err
	}
	fmt.Printf("%d files, %.1f MB, %d modules; %d cores; fastest of %d runs\n\n",
		len(repo.files), float64(repo.bytes)/1e6, repo.modules, runtime.NumCPU(), b.runs)
	fmt.Printf(rowFormat, "", "wall", "CPU", "memory", "ratio", "limit", "aim", "")
	for _, r := range b.rows(repo) {
		if !b.only.MatchString(r.name) {
			continue
		}
		if err := r.print(); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	return nil
}

func (b *bench) rows(repo *repository) []row {
	baseline := sync.OnceValues(func() (sample, error) { return b.baseline(b.dir) })
	inRepo := func(args ...string) func() (sample, error) {
		return sync.OnceValues(func() (sample, error) { return b.timeTagfix(b.dir, args...) })
	}
	generated := func(name string, files tree, args ...string) func() (sample, error) {
		return func() (sample, error) {
			dir, err := b.write(name, files)
			if err != nil {
				return sample{}, err
			}
			return b.timeTagfix(dir, args...)
		}
	}
	whole := inRepo("./...")
	required := []string{"--check", "--require", "application", "--require", "owner", "--require", "environment-name", "./..."}
	diamond := func(name string, shape func(int) tree) row {
		return row{
			name:    fmt.Sprintf("diamond of %s, %d deep", name, diamondDepth),
			subject: generated(name, shape(diamondDepth), required...),
			against: generated(name+"-shallow", shape(diamondDepth/10), required...),
			limit:   12, aim: 10, note: fmt.Sprintf("against %d deep", diamondDepth/10),
		}
	}
	tenfold := func(name string, shape func(int) tree, size int) row {
		return row{
			name:    fmt.Sprintf("%s of %d", name, size),
			subject: generated(name, shape(size), "./..."), against: generated(name+"-tenth", shape(size/10), "./..."),
			limit: 20, aim: 10, byCPU: true, note: fmt.Sprintf("CPU, against %d", size/10),
		}
	}
	prepared := func(prepare func() (string, error), args ...string) func() (sample, error) {
		return func() (sample, error) {
			dir, err := prepare()
			if err != nil {
				return sample{}, err
			}
			return b.timeTagfix(dir, args...)
		}
	}
	fixed := prepared(func() (string, error) { return b.afterFix(repo) }, "--check", "./...")
	staged := func(name, module string) row {
		subject := prepared(func() (string, error) { return b.withStagedResource(repo, name, module) }, "--staged")
		return row{name: name, subject: subject, against: baseline, limit: 0.04, aim: 0.01, note: module}
	}
	rows := []row{
		{name: "tofu fmt", subject: baseline, against: baseline, note: "the baseline"},
		{name: "whole diff", subject: whole, against: baseline, limit: 0.15, aim: 0.07, limitMiB: 250},
		{
			name: "whole diff, --source auto", subject: inRepo("--source", "auto", "./..."), against: baseline,
			limit: 0.15, aim: 0.07, limitMiB: 250,
		},
		{name: "check after -w", subject: fixed, against: baseline, limit: 0.08, aim: 0.04},
		staged("staged, typical", path.Dir(repo.typical)),
		staged("staged, most callers", path.Dir(repo.worst)),
		{name: "check three required keys", subject: inRepo(required...), against: baseline, limit: 0.25, aim: 0.07},
		{name: "inventory", subject: inRepo("--inventory"), against: baseline, limit: 0.2, aim: 0.07},
		{name: "remove all keys", subject: inRepo("--remove-key", "*"), against: baseline, limit: 0.6, aim: 0.2, limitMiB: 400},
		{name: "new key, --source auto", subject: inRepo("--source", "auto", "--tag", "A=b"), against: baseline},
		{
			name:    "many variable files",
			subject: func() (sample, error) { return b.timeTagfix(b.scenarios) },
			against: func() (sample, error) { return b.baseline(b.scenarios) },
			limit:   0.75, aim: 0.3, limitMiB: 400, note: "against tofu fmt there",
		},
		{name: "one file, typical", subject: inRepo(repo.typical), against: baseline, limit: 0.04, aim: 0.01, note: repo.typical},
		{name: "one file, most callers", subject: inRepo(repo.worst), against: baseline, limit: 0.04, aim: 0.01, note: repo.worst},
		{
			name: "ten times the files", subject: generated("tenfold", repo.copies(10), "./..."), against: whole,
			limit: 12, aim: 10, note: "against the whole diff",
		},
		{
			name:    "ten times the resources",
			subject: generated("wide", wideFile(10*wideResources)), against: generated("narrow", wideFile(wideResources)),
			limit: 12, aim: 10, note: fmt.Sprintf("against %d in one file", wideResources),
		},
		diamond("locals", localsDiamond),
		diamond("calls", callsDiamond),
		tenfold("chain", chain, 2000),
		tenfold("call depth", deepCalls, 400),
		tenfold("Terragrunt units", units, 2000),
		tenfold("path blocks", pathBlocks, 1000),
		{
			name: "300 roots of 300 modules", subject: generated("stack", sharedStack(300), "./..."), against: baseline,
			limitMiB: 250_000_000 >> 20,
		},
	}
	for _, module := range b.stagedIn {
		rows = append(rows, staged("staged, as named", module))
	}
	return rows
}

func (r row) print() error {
	against, err := r.against()
	if err != nil {
		return err
	}
	s, err := r.subject()
	if err != nil {
		return err
	}
	ratio := s.wall.Seconds() / against.wall.Seconds()
	if r.byCPU {
		ratio = s.cpu.Seconds() / against.cpu.Seconds()
	}
	limit := ""
	aim := ""
	memory := ""
	notes := []string{r.note}
	if r.limit > 0 {
		limit = fmt.Sprint(r.limit)
		aim = fmt.Sprint(r.aim)
		if ratio > r.limit {
			notes = slices.Insert(notes, 0, "OVER THE LIMIT")
		}
	}
	if s.peakBytes > 0 {
		memory = fmt.Sprintf("%d MiB", s.peakBytes>>20)
	}
	if r.limitMiB > 0 && s.peakBytes > r.limitMiB<<20 {
		notes = slices.Insert(notes, 0, fmt.Sprintf("OVER %d MiB", r.limitMiB))
	}
	_, err = fmt.Printf(rowFormat, r.name, fmt.Sprintf("%.3f s", s.wall.Seconds()), fmt.Sprintf("%.3f s", s.cpu.Seconds()),
		memory, fmt.Sprintf("%.3f", ratio), limit, aim, strings.TrimSuffix(strings.Join(notes, "; "), "; "))
	return err
}
