//go:build acceptance && unix

package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
)

func visibleCount(selector string) string {
	return "[...document.querySelectorAll('" + selector + "')].filter(e => e.checkVisibility()).length"
}

func textOf(selector string) string { return "document.querySelector('" + selector + "').textContent" }

func TestPageFiltersAMonorepo(t *testing.T) {
	b := startBrowser(t)
	b.emulate(1280, "light")
	b.open(monorepo())
	t.Log("loaded in", b.eval("Math.round(performance.timing.domComplete - performance.timing.navigationStart)"), "ms")
	b.screenshot("monorepo")
	rows := visibleCount("#findings .row")
	status := textOf("#findings [role=status]")
	b.want(rows, "25")
	b.want(status, "Showing 25 of 6000")
	b.eval("document.querySelector('#findings button').click()")
	b.want(rows, "100")

	b.choose("[name=severity]", "e")
	b.want(status, "Showing 25 of 3000")
	b.choose("[name=rule]", "m")
	b.want(status, "Showing 25 of 1500")
	b.fill("#findings input", "APP-399 aws_vpc")
	b.want(rows, "4")
	b.want(visibleCount("#findings button"), "0")
	b.fill("#findings input", "absent")
	b.want(status, "Nothing matches.")

	b.want(textOf("#modules [role=status]"), "Showing 10 of 400")
	b.fill("#modules input", "app-007")
	b.want(textOf("#modules .shown"), "terraform/environments/app-007 7 of 22 (31%)")
	b.fill("#diff input", "file-1999")
	b.want(visibleCount("#diff .row"), "1")
	b.eval("document.querySelector('#diff .shown summary').click()")
	b.want(visibleCount("#diff .shown ins"), "11")
}

func TestPageLooksRight(t *testing.T) {
	b := startBrowser(t)
	b.open(sample())
	for _, c := range []struct {
		width              int
		scheme, background string
	}{{1280, "light", "rgb(246, 247, 249)"}, {390, "dark", "rgb(15, 18, 23)"}} {
		b.emulate(c.width, c.scheme)
		b.screenshot(c.scheme)
		b.want("getComputedStyle(document.body).backgroundColor", c.background)
		b.want("document.documentElement.scrollWidth <= innerWidth", "true")
		b.want("[...document.querySelectorAll('#keys .bar i')].map(e => Math.round(100 * e.offsetWidth / e.parentNode.offsetWidth / 5) * 5)", "75,15,10")
	}
	b.want(textOf("#values .shown"), "(none known) 0 of 10 comply (6 missing, 4 unknown)")
	b.want(visibleCount("#values .row"), "3")
	b.choose("[name=split]", "s")
	b.want(visibleCount("#values .row"), "2")
	b.want("performance.getEntriesByType('resource').length", "0")

	b.call("Emulation.setScriptExecutionDisabled", params{"value": true})
	b.open(sample())
	b.want(visibleCount("#findings .row"), "4")
	b.want(visibleCount("input"), "0")
}

func TestPageKeepsMarkupAsText(t *testing.T) {
	b := startBrowser(t)
	b.open(filledWith(markup))
	b.want("document.title + document.images.length + document.scripts.length", "tagfix report01")
	b.want(textOf("#keys code"), markup)
	b.want(textOf("#diff ins"), "+"+markup+"\n")
}

func TestInventoryPageFilters(t *testing.T) {
	r := &Report{}
	for i := range 5000 {
		tags := []analyze.Tag{{Key: markup, Value: "x", Known: true}, {Key: "Team", Value: fmt.Sprintf("team-%03d", i%200), Known: true}}
		r.Inventory.Rows = append(r.Inventory.Rows, analyze.Row{Module: fmt.Sprint("app-", i%100), Tags: tags})
	}
	var page strings.Builder
	must(t, WriteInventory(&page, "html", r, Options{}))
	b := startBrowser(t)
	b.emulate(390, "light")
	b.show(page.String())
	b.want("document.documentElement.scrollWidth <= innerWidth", "true")
	b.want(textOf("#keys code"), markup)
	b.want(textOf("#modules [role=status]"), "Showing 15 of 100")
	b.fill("#modules input", "team-107")
	b.want(textOf("#modules .shown code"), "app-7")
	b.fill("#keys input", "team-199")
	b.want(visibleCount("#keys .row"), "1")
}
