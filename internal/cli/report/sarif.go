package report

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tagfix/tagfix/analyze"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID                   analyze.Rule `json:"id"`
	ShortDescription     sarifText    `json:"shortDescription"`
	FullDescription      sarifText    `json:"fullDescription"`
	Help                 sarifText    `json:"help"`
	DefaultConfiguration struct {
		Level analyze.Severity `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifInvocation struct {
	ExecutionSuccessful bool          `json:"executionSuccessful"`
	Notifications       []sarifNotice `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotice struct {
	Level     analyze.Severity `json:"level"`
	Message   sarifText        `json:"message"`
	Locations []sarifLocation  `json:"locations,omitempty"`
}

type sarifResult struct {
	RuleID    analyze.Rule `json:"ruleId"`
	RuleIndex int          `json:"ruleIndex"`
	sarifNotice
	Fingerprints sarifFingerprints `json:"partialFingerprints"`
	Fixes        []sarifFix        `json:"fixes,omitempty"`
}

// sarifFingerprints has the one name that GitHub reads.
type sarifFingerprints struct {
	Primary string `json:"primaryLocationLineHash"`
}

// fingerprints counts the uses of each hash, to tell findings apart that have the same one.
type fingerprints map[string]int

// next returns a fingerprint that stays the same when lines move or a message is reworded.
func (used fingerprints) next(f *analyze.Finding) sarifFingerprints {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", f.Rule, f.Module, f.Address, f.Key))
	hash := hex.EncodeToString(sum[:8])
	used[hash]++
	return sarifFingerprints{fmt.Sprintf("%s:%d", hash, used[hash])}
}

// sarifLimit is the most results that GitHub takes in one run.
const sarifLimit = 25000

type sarifText struct {
	Text string `json:"text"`
}

type sarifLocation struct {
	Physical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region,omitzero"`
	} `json:"physicalLocation"`
}

type sarifArtifact struct {
	URI string `json:"uri"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn,omitempty"`
	EndLine     int `json:"endLine,omitempty"`
	EndColumn   int `json:"endColumn,omitempty"`
}

func newSARIF(r *Report, o Options) sarifLog {
	run := sarifRun{ColumnKind: "utf16CodeUnits", Results: []sarifResult{}}
	driver := sarifDriver{Name: "tagfix", Version: r.Version, Rules: []sarifRule{}}
	lines := lineStarts{}
	used := fingerprints{}
	for _, f := range worstFirst(r.Findings)[:min(len(r.Findings), sarifLimit)] {
		index := slices.IndexFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Rule })
		if index < 0 {
			index = len(driver.Rules)
			driver.Rules = append(driver.Rules, newSARIFRule(&f))
		}
		result := sarifResult{RuleID: f.Rule, RuleIndex: index, Fingerprints: used.next(&f)}
		message := paragraph(&f, o.Verbose)
		hasFix := f.Fixable && len(f.Edits) > 0
		if hasFix && slices.ContainsFunc(f.Edits, func(e analyze.Edit) bool { return e.File.Sensitive }) {
			message += "\nThe fix is " + withheld + "." // The rest of it would not be valid alone.
		} else if hasFix {
			result.Fixes = []sarifFix{lines.sarifFix(r, f.Edits)}
		}
		result.sarifNotice = sarifNotice{f.Severity, sarifMessage(message), sarifLocations(r.fromTop(f.File), f.Line, f.Column+f.Surrogates)}
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver = driver

	invocation := sarifInvocation{ExecutionSuccessful: len(r.Errors) == 0}
	for _, e := range r.Errors {
		before := []rune(fmt.Sprintf("%.*s", max(0, e.Column-1), e.SourceLine))
		column := e.Column + len(utf16.Encode(before)) - len(before)
		notice := sarifNotice{analyze.Error, sarifMessage(Escape(e.Message)), sarifLocations(r.fromTop(e.File), e.Line, column)}
		invocation.Notifications = append(invocation.Notifications, notice)
	}
	if more := len(r.Findings) - sarifLimit; more > 0 {
		message := sarifMessage(Plural(more, "more finding") + " left out, since GitHub takes no more; --format json has all")
		invocation.Notifications = append(invocation.Notifications, sarifNotice{Level: analyze.Warning, Message: message})
	}
	run.Invocations = []sarifInvocation{invocation}
	return sarifLog{
		Schema:  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		Version: "2.1.0",
		Runs:    []sarifRun{run},
	}
}

func newSARIFRule(f *analyze.Finding) sarifRule {
	about := sarifText{f.Rule.Summary()}
	help := about.Text + " The message names the way forward. " +
		`To accept it instead, put "# tagfix:ignore ` + string(f.Rule) + `" above the block.`
	rule := sarifRule{ID: f.Rule, ShortDescription: about, FullDescription: about, Help: sarifText{help}}
	rule.DefaultConfiguration.Level = f.Severity
	return rule
}

// sarifMessage escapes what a viewer would take for a placeholder or a link.
func sarifMessage(text string) sarifText {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "{", "{{"), "}", "}}")
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{text}
}

func sarifLocations(file string, line, column int) []sarifLocation {
	if file == "" {
		return nil
	}
	var location sarifLocation
	location.Physical.Artifact = newSARIFArtifact(file)
	if line > 0 {
		location.Physical.Region = sarifRegion{StartLine: line, StartColumn: column}
	}
	return []sarifLocation{location}
}

func newSARIFArtifact(file string) sarifArtifact {
	uri := url.URL{Path: file}
	if strings.HasPrefix(file, "/") || filepath.IsAbs(file) {
		uri.Scheme = "file"
		uri.Path = "/" + strings.TrimPrefix(file, "/")
	}
	return sarifArtifact{uri.String()}
}
