#!/bin/sh
# The engine has no clock, I/O, threads or mutable globals, and no libm but sqrt and floor.
# fputs, stderr and _Exit are for running out of memory. The names with two underscores are the
# compiler's: assertions, hardening, sanitizers, and its own arithmetic.
set -eu
allowed='sqrt|floor|malloc|calloc|realloc|free|qsort|mem(cpy|move|set|cmp|chr)|bcmp|str(len|n?cmp|chr|str)'
allowed="$allowed|v?snprintf|fputs|fwrite|stderr|_Exit|_GLOBAL_OFFSET_TABLE_"
allowed="$allowed|__(assert_fail|stack_chk_(fail|guard)|(mem(cpy|move|set)|v?snprintf)_chk)"
allowed="$allowed|__(cpu_(indicator_init|model|features2)|(a|ub|t)san_.*|sanitizer_cov_.*|(popcount|u?div|u?mod|mulo)[dt]i[234])"

symbols=$(nm libengine.a)
defined=$(echo "$symbols" | awk 'NF == 3 { print $3 }')
foreign=$(echo "$symbols" | awk '$1 == "U" { print $2 }' | sort -u | grep -vxF "$defined" |
    grep -vxE "$allowed" || true)
mutable=$(objdump -t libengine.a | awk '/ O +\.(data|bss|tdata|tbss)\t/ { print $NF }' |
    grep -vE '^(__(unnamed|odr_asan|asan|ubsan)|\.)' || true)

echo "$defined" | grep -qx world_tick
if [ -n "$foreign$mutable" ]; then
    printf 'the engine must not use:\n%s\n%s\n' "$foreign" "$mutable"
    exit 1
fi
echo "[       OK ] the_engine_uses_only_what_it_may"
