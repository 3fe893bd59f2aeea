"""What a user expects of an installed Muster."""
import os
import re
import subprocess

from harness import Daemon, wait_until


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def offered(prefix, *words):
    script = f"""source '{prefix}/share/bash-completion/completions/muster'
        COMP_WORDS=(muster "$@"); COMP_CWORD=$#
        _muster muster "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}" """
    return run("bash", "-c", script, "bash", *words).split()


def check_help(prefix):
    program, page = prefix / "bin/muster", prefix / "share/man/man1/muster.1"
    assert re.fullmatch(r"muster [\d.]+ \(format \d+, rules \d+\)\n", run(program, "--version"))
    assert run("mandoc", "-Tlint", "-Wwarning", page) == ""
    manual = re.sub(".\b", "", run("mandoc", "-Tascii", "-Owidth=200", page))
    commands = re.findall(r"^  (\w+) ", run(program, "--help"), re.M)
    assert len(commands) >= 20 and offered(prefix, "")[2:] == commands
    for command in commands:
        options, examples = run(program, command, "--help").split("examples:\n")
        assert f"muster {command}" in examples
        assert all(line.strip() in manual for line in examples.splitlines())
        assert offered(prefix, command, "-")[1:] == re.findall(r"^  (-\S+)", options, re.M)
    assert offered(prefix, "serve", "--log-level", "w") == ["warning"]
    assert offered(prefix, "run", "fi") == []  # which leaves the shell to offer files
    assert run("zsh", "-fc", f"""compadd() {{ shift; print $@ }}
        fpath=({prefix}/share/zsh/site-functions)
        autoload _muster; words=(muster export --format ''); CURRENT=4
        _muster""") == "ndjson csv\n"


def check_plugin(prefix, folder):
    flags = run("pkg-config", "--cflags", "muster",
                env=os.environ | {"PKG_CONFIG_PATH": f"{prefix}/share/pkgconfig"}).split()
    example = prefix / "share/doc/muster/examples/plugin"
    run("cc", "-shared", "-fPIC", *flags, "-o", "game.so", *example.glob("*.c"), cwd=folder)
    run(prefix / "bin/muster", "run", example / "scenario.json", "--plugin", "game.so", cwd=folder)


def check_library(prefix, folder):
    """The example, as the manual builds it; and by pkg-config, with the archive."""
    example = prefix / "share/doc/muster/examples/c"
    found = os.environ | {"CPATH": f"{prefix}/include", "LIBRARY_PATH": f"{prefix}/lib"}
    run("cc", *example.glob("*.c"), "-lmuster", "-lm", "-o", "shared", cwd=folder, env=found)
    flags = run("pkg-config", "--static", "--cflags", "--libs", "libmuster",
                env=os.environ | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}).split()
    run("cc", "-static", *example.glob("*.c"), *flags, "-o", "static", cwd=folder)
    run(prefix / "bin/muster", "compile", example / "scenario.json", "-o", "a.bin", cwd=folder)
    printed = run("./static", "a.bin", "a.tape", cwd=folder)
    assert printed == run("./shared", "a.bin", "a.tape", cwd=folder,
                          env=os.environ | {"LD_LIBRARY_PATH": f"{prefix}/lib"})
    assert printed.split()[-1] == run(prefix / "bin/muster", "replay", "a.tape",
                                      cwd=folder).split()[-1]


def check_installed(prefix, folder):
    """`folder` is any at all, away from the source."""
    check_help(prefix)
    check_plugin(prefix, folder)
    check_library(prefix, folder)
    unit = prefix / "lib/systemd/system/muster.service"
    settings = dict(re.findall(r"^(\w+)=(.*)", unit.read_text(), re.M))
    assert settings["ExecStart"].startswith(f"{prefix}/bin/muster serve")
    assert settings["Environment"] == f"TMPDIR=/var/cache/{settings['CacheDirectory']}"
    assert settings["Wants"] == settings["After"] == "network-online.target"
    assert run("systemd-analyze", "verify", "--man=no", unit) == ""
    with Daemon(None, command="demo", program=prefix / "bin/muster", cwd=folder) as demo:
        began = demo.get("/worlds/1")["tick"]
        wait_until(lambda: demo.get("/worlds/1")["tick"] > began)
        assert [demo.raw("GET", path).status
                for path in ("/worlds/1/map", "/static/muster.css", "/reference")] == [200] * 3
