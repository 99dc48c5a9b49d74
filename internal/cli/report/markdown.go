package report

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tagfix/tagfix/analyze"
)

// GitHub takes comments of up to 65,536 characters. These limits, in bytes, leave
// room for the lines that count what was left out, and for a workflow's own text.
const (
	markdownLimit   = 60000
	markdownItems   = 20 // for each list, unless verbose
	markdownMessage = 800
	markdownName    = 300
)

// A comment is Markdown that is being built within a limit.
type comment struct {
	strings.Builder
	Options
}

func markdown(r *Report, o Options) string {
	c := &comment{Options: o}
	c.summary(r)
	if len(r.Keys) > 0 {
		c.compliance(r)
	}
	c.overview(r)
	if len(r.Errors) > 0 {
		fmt.Fprint(c, "\n### Files that could not be processed\n\n")
		c.list(len(r.Errors), markdownLimit/10, func(i int) string {
			e := r.Errors[i]
			return codeSpan(shorten(position(e.File, e.Line, 0), markdownName)) + " " + prose(shorten(e.Message, markdownMessage))
		})
	}

	// Each rule gets an equal share of the room that is left, less a third for the diff.
	end := markdownLimit
	if len(r.Changes) > 0 {
		end = markdownLimit * 2 / 3
	}
	order, groups := groupByRule(r.Findings)
	for n, g := range order {
		count := Plural(len(groups[g]), string(g.severity))
		fmt.Fprintf(c, "\n### %s: %s\n\n", prose(string(g.rule)), count)
		share := (end - c.Len()) / (len(order) - n)
		c.list(len(groups[g]), share, func(i int) string { return markdownFinding(groups[g][i]) })
	}
	c.diffs(r.Changes)
	return c.String()
}

func (c *comment) summary(r *Report) {
	s := r.Summary
	fmt.Fprint(c, "## tagfix: ")
	if all := r.AllKeys; all.Total() > 0 {
		fmt.Fprintf(c, "%d%% of resources comply; ", percent(all.Compliant(), all.Total()))
	}
	fmt.Fprintf(c, "%s, %s", Plural(s.Errors, "error"), Plural(s.Warnings, "warning"))
	if len(r.Errors) > 0 {
		fmt.Fprintf(c, ", incomplete after %s", Plural(len(r.Errors), "failure"))
	}
	fmt.Fprint(c, "\n\n")
	if len(r.Keys) > 0 {
		fmt.Fprintf(c, "**%s.**\n\n", Compliance(r.AllKeys))
	}
	fmt.Fprintf(c, "Checked %s.", Plural(s.Files, "file"))
	if r.TaggedAnotherWay() {
		fmt.Fprintf(c, " %d of %s (%d%%) have shared tags, most of them in another way than this run asks for; `--source auto` follows them.",
			r.Tagged(), Plural(s.Resources, "resource"), percent(r.Tagged(), s.Resources))
	} else if s.Resources > 0 {
		fmt.Fprintf(c, " The shared tags reach %d of %s (%d%%).",
			s.Reached, Plural(s.Resources, "resource"), percent(s.Reached, s.Resources))
	}
	for _, phrase := range s.Unseen() {
		fmt.Fprintf(c, " %s.", phrase)
	}
	if s.ChangedFiles > 0 {
		fmt.Fprintf(c, " `tagfix -w` would change %s.", Plural(s.ChangedFiles, "file"))
	}
	fmt.Fprintln(c)
}

// compliance breaks the resources down. All but the keys are folded, so that the reader picks what to see.
func (c *comment) compliance(r *Report) {
	const mostKeys = 6
	list := func(shares []share) {
		c.list(len(shares), markdownLimit/40, func(i int) string {
			return codeSpan(shorten(shares[i].Name, markdownName)) + ": " + shares[i].Words()
		})
	}
	fmt.Fprint(c, "\n### Required keys\n\n")
	list(r.byKey())
	fmt.Fprint(c, "\n<details><summary>By directory</summary>\n\n")
	list(r.byDirectory())
	for _, s := range r.byValue(mostKeys) {
		fmt.Fprintf(c, "\n</details>\n<details><summary>By <code>%s</code></summary>\n\n", htmlText(shorten(s.By, markdownName)))
		list(s.Shares)
	}
	fmt.Fprint(c, "\n</details>\n")
}

// overview says what the fixes do to tags, and what the findings are about.
func (c *comment) overview(r *Report) {
	if all := effects(r); len(all) > 0 {
		fmt.Fprint(c, "\n### What `tagfix -w` would do to tags\n\n")
		c.list(len(all), markdownLimit/20, func(i int) string {
			if all[i].Change == "" {
				return prose(all[i].Words)
			}
			return codeSpan(shorten(all[i].Change, markdownName)) + " on " + all[i].Words
		})
	}
	if len(r.Findings) > 0 {
		fmt.Fprint(c, "\n| Findings | Rule | Means | `-w` fixes |\n|---|---|---|---|\n")
	}
	for _, count := range countRules(r.Findings) {
		fmt.Fprintf(c, "| %s | %s | %s | %d |\n",
			Plural(count.Count, string(count.Severity)), prose(string(count.Rule)), prose(count.Rule.Summary()), count.Fixable)
	}
}

// list prints those of n items that fit in budget, and counts the rest.
func (c *comment) list(n, budget int, item func(int) string) {
	for i := range n {
		text := item(i)
		budget -= len(text) + len("- \n")
		if budget < 0 || (i >= markdownItems && !c.Verbose) {
			fmt.Fprintf(c, "- and %d more\n", n-i)
			return
		}
		fmt.Fprintf(c, "- %s\n", text)
	}
}

func markdownFinding(f *analyze.Finding) string {
	where := position(f.File, f.Line, 0)
	if where == "" {
		where = string(f.Rule) // An item starts with code, so that its text cannot start a block.
	}
	text := codeSpan(shorten(where, markdownName)) + " "
	if !namesItself(f) {
		text += codeSpan(shorten(f.Address, markdownName)) + ": "
	}
	text += prose(shorten(f.Message, markdownMessage))
	if affected := affectedList(f, false); affected != "" {
		text += " (affects " + prose(shorten(affected, markdownMessage)) + ")"
	}
	return text
}

func (c *comment) diffs(changes []Change) {
	if len(changes) == 0 {
		return
	}
	fmt.Fprintf(c, "\n<details><summary>Diff of %s</summary>\n\n", Plural(len(changes), "file"))
	omitted := 0
	for _, change := range changes {
		room := markdownLimit - c.Len()
		var text string
		if change.Sensitive {
			text = "The diff of " + codeSpan(change.File) + " is " + withheld + ".\n\n"
		} else if len(change.Diff) < room {
			text = diffBlock(change.Diff)
		}
		if text == "" || len(text) > room {
			omitted++
			continue
		}
		fmt.Fprint(c, text)
	}
	if omitted > 0 {
		fmt.Fprintf(c, "There is no room here for %s; run `tagfix` to see the whole diff.\n\n", Plural(omitted, "more file"))
	}
	fmt.Fprint(c, "</details>\n")
}

// fence is longer than any run of backticks that withoutFence leaves. Growing
// it to outdo the text would fail, since renderers count only so far.
const fence = "````"

func withoutFence(s string) string { return strings.ReplaceAll(s, fence, `\x60\x60\x60\x60`) }

func diffBlock(diff []byte) string {
	var lines strings.Builder
	for _, line := range diffLines(diff) {
		lines.WriteString(withoutFence(line) + "\n")
	}
	return fence + "diff\n" + lines.String() + fence + "\n\n"
}

func codeSpan(s string) string {
	s = withoutFence(Escape(s))
	if strings.Contains(s, "`") || strings.TrimSpace(s) == "" {
		return fence + " " + s + " " + fence
	}
	return "`" + s + "`"
}

// prose leaves plain words as they are and puts all else in code spans: the only
// place where GitHub makes no mention, reference, link or emoji, even of escaped text.
func prose(s string) string {
	var out, code []string
	endCode := func() {
		if len(code) > 0 {
			text := strings.Join(code, " ")
			inner := text
			if strings.ContainsAny(text[len(text)-1:], ".,:;") && len(text) > 1 {
				inner = text[:len(text)-1]
			}
			out = append(out, codeSpan(inner)+text[len(inner):])
			code = nil
		}
	}
	for word := range strings.FieldsFuncSeq(Escape(s), func(r rune) bool { return r == ' ' }) {
		if isPlainWord(word) {
			endCode()
			out = append(out, word)
		} else {
			code = append(code, word)
		}
	}
	endCode()
	return strings.Join(out, " ")
}

// isPlainWord accepts a word or a short number, in brackets or quotes or before punctuation.
func isPlainWord(word string) bool {
	word = strings.TrimRight(strings.TrimLeft(word, `("`), `)".,:;?`)
	if word == "" || word[0] == '-' || strings.HasSuffix(strings.ToLower(word), "www") { // "www." alone makes a link.
		return false
	}
	const shortestHash = 7
	isNumber := len(word) < shortestHash && strings.Trim(word, "0123456789") == ""
	return isNumber || !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && r != '-' && r != '\'' })
}
