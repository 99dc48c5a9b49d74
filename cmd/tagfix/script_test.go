package main

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/tagfix/tagfix/internal/tests/scripttest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tagfix": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": scripttest.Exits, "recode": recode, "repeat": repeat},
	})
}

// recode saves files again as other programs would: "recode crlf+bom a.tf b.tf".
func recode(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: recode FORM[+FORM ...] FILE ...")
	}
	for _, name := range args[1:] {
		text := ts.ReadFile(name)
		for form := range strings.SplitSeq(args[0], "+") {
			switch form {
			case "bom":
				text = "\ufeff" + text
			case "crlf":
				text = strings.ReplaceAll(text, "\n", "\r\n")
			case "mixed":
				text = strings.Replace(text, "\n", "\r\n", 1)
			case "empty":
				text = ""
			case "conflict":
				text = "<<<<<<< HEAD\n" + text + "=======\n" + text + ">>>>>>> topic\n"
			case "utf16":
				var err error
				text, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
				ts.Check(err)
			default:
				ts.Fatalf("unknown form %q", form)
			}
		}
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(text), 0o666))
	}
}

// repeat writes a file that is too large to spell out: "repeat FILE COUNT HEAD OPEN MIDDLE CLOSE TAIL".
// OPEN and CLOSE are repeated, \n ends a line, and @ in OPEN counts from 0, with @+ one ahead.
func repeat(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 4 || len(args) > 7 {
		ts.Fatalf("usage: repeat FILE COUNT HEAD OPEN [MIDDLE [CLOSE [TAIL]]]")
	}
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	var text strings.Builder
	for i, part := range args[2:] {
		part = strings.ReplaceAll(part, `\n`, "\n")
		switch {
		case i%2 == 0:
			text.WriteString(part)
		case !strings.Contains(part, "@"):
			text.WriteString(strings.Repeat(part, count))
		default:
			for n := range count {
				text.WriteString(strings.ReplaceAll(strings.ReplaceAll(part, "@+", strconv.Itoa(n+1)), "@", strconv.Itoa(n)))
			}
		}
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text.String()), 0o666))
}
