#!/usr/bin/env bash
# usage: src/library/cross.sh windows|wasm FOLDER, from the top folder, as `./dev dll` and `./dev wasm` do.
#
# Builds the library for another platform. It needs no configure, since the library is plain C: every
# file of these folders, with xxhash.h, and with -ffp-contract=off so that its arithmetic is the daemon's.
set -euo pipefail
platform=$1 out=$2
mapfile -t sources < <(find src/{base,schema,engine,tape,library} -name '*.c' ! -path src/base/memory.c | sort)
version=$(sed -n 's/^AC_INIT(\[Muster\], \[\([^]]*\)\].*/\1/p' configure.ac)
case $platform in
windows) compiler=(x86_64-w64-mingw32-gcc -D__USE_MINGW_ANSI_STDIO) product=$out/muster.dll ;;
wasm) compiler=(clang --target=wasm32-wasi -mbulk-memory) product=$out/muster.wasm ;;
esac
[ ! -f "$product" ] || [ -n "$(find src/{base,schema,engine,tape,library} src/*.h -newer "$product")" ] || exit 0

rm -rf "$out/objects"
mkdir -p "$out/objects"
cp /usr/include/xxhash.h "$out/objects" # a cross compiler mustn't see the other headers there
# shellcheck disable=SC2016
printf '%s\n' "${sources[@]}" | xargs -P "$(nproc)" -I{} sh -c \
    'source=$1 folder=$2; shift 2; "$@" -c "$source" -o "$folder/$(echo "$source" | tr / _).o"' \
    sh {} "$out/objects" "${compiler[@]}" -std=c17 -O2 -ffp-contract=off -fno-math-errno \
    -Isrc -isystem "$out/objects" -DPACKAGE_VERSION="\"$version\""

# functions HEADER...: those that they declare.
functions() {
    sed -nE '/^(static|typedef)/d; s/^[a-z].*[ *](muster_[a-z_]+)\(.*/\1/p' "$@"
}

if [ "$platform" = windows ]; then
    { printf 'LIBRARY muster.dll\nEXPORTS\n' && functions src/muster.h src/muster_plugin.h; } >"$out/muster.def"
    "${compiler[@]}" -shared -static-libgcc -s -o "$product" "$out/muster.def" "$out"/objects/*.o \
        -Wl,--out-implib,"$out/libmuster.dll.a"
    cp src/muster.h src/muster_plugin.h "$out"
else
    mapfile -t exports < <({ functions src/muster.h && printf '%s\n' malloc free; } | sed 's/^/-Wl,--export=/')
    "${compiler[@]}" -mexec-model=reactor -o "$product" "$out"/objects/*.o "${exports[@]}" \
        -Wl,--strip-all,--stack-first,-z,stack-size=1048576
fi
