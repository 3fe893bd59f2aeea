#!/bin/sh
# Prints a C file that holds other files, for base/embedded.h.
# usage: embed.sh SOURCE_ROOT PATH...
set -eu
cd "$1"
shift
paths=$(printf '%s\n' "$@" | LC_ALL=C sort)

echo '#include "base/embedded.h"'
number=0
for path in $paths; do
    test -r "$path"
    echo "static const uint8_t file_${number}[] = {"
    od -An -v -tu1 "$path" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
    number=$((number + 1))
done

echo 'const embedded_file embedded_files[] = {'
number=0
for path in $paths; do
    echo "    {\"$path\", {file_$number, sizeof file_$number - 1}},"
    number=$((number + 1))
done
echo '    {0}};'
