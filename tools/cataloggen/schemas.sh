#!/bin/sh
# Writes DIR/PROVIDER-VERSION.json for each release in samples.txt that DIR lacks.
# Needs tofu and micromamba on PATH; providers come from conda-forge.
set -eu

[ $# -eq 1 ] || { echo "usage: $0 DIR" >&2; exit 2; }
mkdir -p "$1"
out=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

grep '^[a-z]' "$(dirname "$0")/samples.txt" | while read -r provider version; do
	schema=$out/$provider-$version.json
	[ -s "$schema" ] && continue
	echo "$provider $version" >&2
	# A provider takes up to 1 GB, so each is dropped before the next is fetched.
	rm -rf "${work:?}"/*
	CONDA_PKGS_DIRS=$work/cache micromamba create --quiet --yes --no-deps --prefix "$work/env" \
		--override-channels --channel conda-forge "terraform-provider-$provider==$version" </dev/null

	# Packages differ in where they put the program.
	mirror=$work/mirror/registry.opentofu.org/hashicorp/$provider/$version/$(tofu version | sed -n 's/^on //p')
	mkdir -p "$mirror" "$work/module"
	program=$(find "$work/env" -type f -name "terraform-provider-$provider*" ! -name '*.json' | head -n 1)
	ln -s "$program" "$mirror/terraform-provider-${provider}_v$version"

	echo "provider \"$provider\" {}" >"$work/module/main.tf"
	tofu -chdir="$work/module" init -plugin-dir="$work/mirror" >/dev/null </dev/null
	tofu -chdir="$work/module" providers schema -json >"$work/schema.json" </dev/null
	mv "$work/schema.json" "$schema"
done
