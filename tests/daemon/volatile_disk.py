"""A disk whose power can be cut. disk_trace.c notes what muster writes and syncs, and from that
this works out what a disk could hold after a cut at any moment.

What was synced stays. Of the rest, any sector may have been written or not, whatever their order;
so may a file's new size, and its name in the folder. What a failed sync covered is never written,
though later syncs succeed, as in Linux."""
import copy
import os
import struct
import subprocess
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

SECTOR = 512
HEAD = struct.Struct("qqq40s")
Event = namedtuple("Event", "kind name number data end")  # `end` is its place in the trace


def build_tracer(folder):
    library = folder / "disk_trace.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library,
                    Path(__file__).with_name("disk_trace.c")], check=True)
    return library


def put(content, offset, data):
    content.extend(bytes(max(0, offset - len(content))))
    content[offset:offset + len(data)] = data


def resize(content, size):
    content[size:] = b""
    put(content, size, b"")


class File:
    def __init__(self, content=b""):
        self.safe, self.unsynced = bytearray(content), []

    def take_before(self, serial):
        taken = [change for when, change in self.unsynced if when < serial]
        del self.unsynced[:len(taken)]
        return taken

    def sync(self, serial):
        for change in self.take_before(serial):
            if change.kind == "w":
                put(self.safe, change.number, change.data)
            else:
                resize(self.safe, change.number)

    def after_cut(self, survives):
        content = bytearray(self.safe)
        for _, change in self.unsynced:
            start, end = change.number, change.number + len(change.data)
            if survives():
                resize(content, start if change.kind == "t" else max(end, len(content)))
            for sector in range(start - start % SECTOR, end, SECTOR) if change.data else ():
                if survives():
                    at = max(sector, start)
                    put(content, at, change.data[at - start:sector + SECTOR - start])
        return content


class Platter:
    """The files as the disk has them, and what waits to be written."""

    def __init__(self, contents):
        self.names = {name: File(content) for name, content in contents.items()}
        self.safe_names, self.syncs, self.serial = dict(self.names), {}, 0

    def apply(self, event):
        self.serial += 1
        if event.kind == "b":
            self.syncs[event.number] = (self.serial, dict(self.names))
        elif event.kind == "u":
            self.names.pop(event.name, None)
        elif event.kind in "wtn":
            file = self.names.setdefault(event.name, File())
            if event.kind != "n":
                file.unsynced.append((self.serial, event))
        else:
            began, names = self.syncs.pop(event.number)
            file = names.get(event.name, File())
            if event.kind == "f":
                file.take_before(began)
            elif event.name:
                file.sync(began)
            else:
                self.safe_names = names

    def after_cut(self, survives):
        files = {name: (self.names if survives() else self.safe_names).get(name)
                 for name in sorted({*self.names, *self.safe_names})}
        return {name: file.after_cut(survives) for name, file in files.items() if file}


def luck(dice, *shares):
    """Whether each unsynced thing survives. By default: none, about half, or all but a few."""
    share = dice.choice(shares or [0, 0.5, 0.9, 0.99, 0.999])
    return lambda: dice.random() < share


def no_luck():
    return False


def lay_out(folder, contents):
    folder.mkdir(exist_ok=True)
    for file in folder.iterdir():
        file.unlink()
    for name, content in contents.items():
        (folder / name).write_bytes(content)


class VolatileDisk:
    """Give `env` to each muster that writes to `db`."""

    def __init__(self, tracer, home):
        self.controls, self.folder = home.resolve(), home.resolve() / "disk"
        self.db, self.trace = self.folder / "test.db", self.controls / "trace"
        self.env = os.environ | {
            "LD_PRELOAD": str(tracer), "TRACE_CONTROLS": str(self.controls),
            "TRACED_FOLDER": str(self.folder), "TRACED_STORE": str(self.db)}
        self.power_on({})

    def power_on(self, contents):
        lay_out(self.folder, contents)
        self.platter = Platter(contents)
        self.trace.write_bytes(b"")

    def now(self):
        return self.trace.stat().st_size

    def events(self, since=0):
        trace, at = self.trace.read_bytes(), since
        while at + HEAD.size <= len(trace):
            kind, number, size, name = HEAD.unpack_from(trace, at)
            at, name = at + HEAD.size + size, name.rstrip(b"\0").decode()
            if at <= len(trace) and not name.endswith("-shm"):  # a restart makes that again
                yield Event(chr(kind), name, number, trace[at - size:at], at)

    def syncs(self, since=0):
        return sum(event.kind == "b" for event in self.events(since))

    def note_exit(self):
        """After a process has ended. What it left unsynced is still at risk."""
        for event in self.events():
            self.platter.apply(event)
        self.trace.write_bytes(b"")

    def cut_power(self, survives=no_luck):
        """After the process has been killed."""
        self.note_exit()
        self.power_on(self.platter.after_cut(survives))

    def cuts_at(self, moments, draw_luck):
        """What a cut at each of these earlier moments could have left."""
        platter, moments = copy.deepcopy(self.platter), set(moments)
        for event in self.events():
            platter.apply(event)
            if event.end in moments:
                yield event.end, platter.after_cut(draw_luck())

    @contextmanager
    def syncs_set_to(self, control):
        (self.controls / control).touch()
        try:
            yield
        finally:
            (self.controls / control).unlink(missing_ok=True)
