//go:build acceptance && unix

package report

import "testing"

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
		b.want("[...document.querySelectorAll('#keys i')].map(e => Math.round(100 * e.offsetWidth / e.parentNode.offsetWidth / 5) * 5)", "75,15,10,75,15,10")
	}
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
