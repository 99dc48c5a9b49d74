package module

import (
	"slices"
	"testing"
)

func callsIn(name, src string) CallSources {
	return TextOf([]byte(src), TextID{Path: name, Name: name}).Calls()
}

func TestCallsAreFoundHoweverTheyAreWritten(t *testing.T) {
	call := func(arguments string) string { return "module \"m\" {\n" + arguments + "\n}\n" }
	local := CallSources{Local: []string{"../m"}}
	computed := CallSources{Computed: true}
	for _, tt := range []struct {
		name, src string
		want      CallSources
	}{
		{"main.tf", call(`source = "../m"`), local},
		{"main.tf", `module"m"{source="../m"}`, local},
		{"main.tf", "module m {\r\n\tsource\t=\t\"../m\"\r\n}\r\n", local},
		{"main.tf", call(`source /* a */ = "../m"`), local},
		{"main.tf", call(`source = /* a */ "../m"`), local},
		{"main.tf", call(`source = "\u002e./m"`), local},
		{"main.tf", call("data_source = var.a\n source = \"../m\""), local},
		{"main.tf.json", "{\"module\": {\"m\": {\"source\"\n:\n\"../m\"}}}", local},
		{"main.tf", call(`source = "../m"`) + "{", local},
		{"main.tf", call(`source "../m"`), local},
		{"main.tf", call(`source = local.m`), computed},
		{"main.tf", call(`source = "${var.base}/m"`), computed},
		{"main.tf", call("source = \"a/b/c\"\n version = var.v"), computed},
		{"main.tf", call("source = \"a/b/c\"\n version = \"1.0.0\"\n engine_version = var.v"), CallSources{}},
		{"main.tf", call(`source = "a/b/c"`) + `resource "a" "b" { source = "../m" }`, CallSources{}},
	} {
		if got := callsIn(tt.name, tt.src); !slices.Equal(got.Local, tt.want.Local) || got.Computed != tt.want.Computed {
			t.Errorf("%s: got %+v, want %+v", tt.src, got, tt.want)
		}
	}
}
