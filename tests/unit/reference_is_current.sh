#!/bin/sh
set -eu
tests/reference | diff -u "${srcdir:?}/docs/reference.md" - || {
    echo "docs/reference.md is out of date: run ./dev docs"
    exit 1
}
echo "[       OK ] the_reference_is_what_the_tables_say"
