#!/usr/bin/env bash
# usage: check.sh FLAGS CXX_FLAGS, from the top folder, as `./dev determinism` does.
#
# Builds all that a hash depends on in five ways, and compares what each gives for the fixtures with
# fixtures/golden.txt. On aarch64 that is the engine alone, playing the tapes of the first build.
set -euo pipefail
read -ra flags <<<"$1"
read -ra cxx_flags <<<"$2"
top=$PWD
out=$top/build/determinism
here=$top/tests/determinism
rm -rf "$out"
mkdir -p "$out/tapes" "$out/include"
cp /usr/include/xxhash.h "$out/include" # the cross compiler mustn't see the other headers there

# compile FOLDER "COMPILER [FLAGS]" SOURCE...
compile() {
    local compiler
    read -ra compiler <<<"$2"
    mkdir -p "$1"
    # shellcheck disable=SC2016
    printf '%s\n' "${@:3}" | xargs -P "$(nproc)" -I{} sh -c \
        'source=$1 folder=$2; shift 2; "$@" -c "$source" -o "$folder/$(echo "$source" | tr / _).o"' \
        sh {} "$1" "${compiler[@]}" "${flags[@]}" -isystem "$out/include"
}

# check NAME "COMPILER [FLAGS]" [EMULATOR]
check() {
    local build=$out/$1 compiler engine scenario ticks tape hash hashes
    read -ra compiler <<<"$2"
    mapfile -t engine < <(find src/base src/schema src/engine src/tape -name '*.c')
    compile "$build/engine" "$2" "${engine[@]}"
    "${compiler[@]}" "${flags[@]}" -isystem "$out/include" -o "$build/play_tape" \
        "$here/play_tape.c" "$build"/engine/*.o -lm
    if [ $# = 2 ]; then
        compile "$build/rest" "$2" src/bake/*.c src/format/{shape,json}_*.c \
            src/format/compressed.c src/host/expand.c
        "${compiler[@]}" "${cxx_flags[@]}" -c src/bake/recast.cpp -o "$build/rest/recast.o"
        "${compiler[@]}" "${flags[@]}" -o "$build/record_tape" "$here/record_tape.c" \
            "$build"/{engine,rest}/*.o -ljansson -lRecast -lstdc++ -lm
    fi
    while read -r scenario ticks _; do
        tape=$out/tapes/${scenario//\//_}
        [ $# = 3 ] || hash=$("$build/record_tape" "fixtures/$scenario" "$ticks" "$tape")
        hashes=$("${@:3}" "$build/play_tape" <"$tape")
        [ $# = 3 ] || [ "$hash" = "${hashes% *}" ] || hashes="$hashes, but $hash with no snapshots"
        echo "$scenario $ticks $hashes"
    done <fixtures/golden.txt >"$build.txt"
    diff fixtures/golden.txt "$build.txt"
    echo "dev: $2 gives all $(wc -l <"$build.txt") golden hashes"
}

check gcc-O0 'gcc -O0'
check clang-O0 'clang -O0'
check gcc-O3 'gcc -O3 -march=native'
check clang-O3 'clang -O3 -march=native'
check aarch64 'aarch64-linux-gnu-gcc -O2 -static' qemu-aarch64
