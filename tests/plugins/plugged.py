"""Where the built plug-ins are, and how to build a small one."""
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import MUSTER, ROOT

EXAMPLE = Path(MUSTER).parent / "examples" / "plugin" / "example.so"
FAULTY = Path(MUSTER).parent / "tests" / "faulty.so"
BOTH = ["--plugin", str(EXAMPLE), "--plugin", str(FAULTY)]
HEADER = ROOT / "src" / "muster_plugin.h"


def tool(name, *words, source=None):
    """Runs a build tool, which must succeed, and gives its output."""
    if not shutil.which(name):
        pytest.skip(f"{name} isn't installed")
    done = subprocess.run([name, *map(str, words)], input=source, capture_output=True, text=True,
                          timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def library(path, source):
    tool("cc", "-shared", "-fPIC", "-I", HEADER.parent, "-o", path, "-x", "c", "-", source=source)
    return str(path)


def tiny(path, name="tiny", version="1", type="anyone", passes="passes"):
    """A plug-in with one filter, which passes everything."""
    return library(path, f"""
        #include <muster_plugin.h>
        bool passes(const muster_call *call, const muster_target *member) {{ return true; }}
        static const muster_filter filter = {{
            MUSTER_ABOUT(muster_filter, MUSTER_FILTER, "{type}", ""), {passes}, MUSTER_FOR_UNITS}};
        static const muster_extension *const all[] = {{&filter.about, NULL}};
        const muster_plugin muster_plugin_info = {{
            sizeof(muster_plugin), "{name}", "{version}", all}};
    """)
