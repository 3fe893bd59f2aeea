#!/usr/bin/env bash
# `./dev crash [PERCENT]`: the tests of kills, power cuts, damage and faults, as jobs that share the
# cores. Each job's output is kept in build/crash/, and shown if it fails.
set -euo pipefail

percent=${1:-100}
if ! [[ $percent =~ ^[1-9][0-9]*$ ]] || ((100 % percent)); then
    echo "dev: expected a percentage that divides 100, such as 5, not \"$percent\"" >&2
    exit 2
fi
kills=${KILLS:-$((5 * percent))}
slices=4 # of each sweep of faults, so that the cores finish together
at_once=$(($(nproc) + 1)) # as the kills spend much of their time waiting

# A line for each job, the longest first: its name, then its command.
list_jobs() {
    local pytest="$PYTHON -m pytest -c tests/pytest.ini -rPs --show-capture=stdout tests/daemon" part
    echo "kills env KILLS=$kills CUTS=0 $pytest/test_kills.py"
    echo "kills-with-cuts env KILLS=$((kills * 2 / 5)) CUTS=75 $pytest/test_kills.py"
    for part in $(seq $slices); do
        echo "faults-$part build/tests/unit/faults_test $part $((slices * 100 / percent))"
    done
    echo "power-cuts env SHARE=$percent $pytest/test_power_cuts.py"
    echo "damage env SHARE=$percent $pytest/test_damage.py"
    echo "full-disks $pytest/test_full_disk.py tests/daemon/test_reserve.py"
}

run_job() {
    local name=$1 log=build/crash/$1.log
    if "${@:2}" >"$log" 2>&1; then
        printf 'dev: %s passed in %d s\n%s\n' "$name" "$SECONDS" \
            "$(grep -E '^[0-9]+ |^SKIPPED' "$log" | sed 's/^/    /')"
    else
        printf '%s\ndev: %s FAILED; see %s\n' "$(tail -n 60 "$log")" "$name" "$log"
        return 1
    fi
}

export -f run_job
rm -rf build/crash && mkdir -p build/crash
if list_jobs | xargs -L 1 -P "$at_once" bash -c 'run_job "$@"' job; then
    echo "dev: every job passed, in $SECONDS s"
else
    echo "dev: some jobs failed" >&2
    exit 1
fi
