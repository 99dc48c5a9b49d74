package report

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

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
	Fixes []sarifFix `json:"fixes,omitempty"`
}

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
	for _, f := range r.Findings {
		index := slices.IndexFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Rule })
		if index < 0 {
			index = len(driver.Rules)
			driver.Rules = append(driver.Rules, newSARIFRule(&f))
		}
		result := sarifResult{RuleID: f.Rule, RuleIndex: index}
		message := paragraph(&f, o.Verbose)
		hasFix := f.Fixable && len(f.Edits) > 0
		if hasFix && slices.ContainsFunc(f.Edits, func(e analyze.Edit) bool { return e.File.Sensitive }) {
			message += "\nThe fix is " + withheld + "." // The rest of it would not be valid alone.
		} else if hasFix {
			result.Fixes = []sarifFix{lines.sarifFix(f.Edits)}
		}
		result.sarifNotice = sarifNotice{f.Severity, sarifMessage(message), sarifLocations(f.File, f.Line, f.Column)}
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver = driver

	invocation := sarifInvocation{ExecutionSuccessful: len(r.Errors) == 0}
	for _, e := range r.Errors {
		notice := sarifNotice{analyze.Error, sarifMessage(Escape(e.Message)), sarifLocations(e.File, e.Line, e.Column)}
		invocation.Notifications = append(invocation.Notifications, notice)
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
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(file, "/")
	}
	return sarifArtifact{uri.String()}
}
