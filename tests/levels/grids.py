"""Maps of the Moving AI set's kinds, a plain octile search, and a check of paths against walls."""
import heapq
import math

OPEN = ".GS"


def scattered(random, width, height, share):
    return ["".join("@" if random.random() < share else "." for _ in range(width))
            for _ in range(height)]


def maze(random, width, height, corridor=1):
    pitch = corridor + 1
    cells = [["@"] * width for _ in range(height)]
    trail, seen = [(1, 1)], {(1, 1)}
    while trail:
        x, y = trail[-1]
        ways = [(a, b) for a, b in ((x + pitch, y), (x - pitch, y), (x, y + pitch), (x, y - pitch))
                if 0 < a <= width - corridor and 0 < b <= height - corridor and (a, b) not in seen]
        if not ways:
            trail.pop()
            continue
        a, b = random.choice(ways)
        seen.add((a, b))
        trail.append((a, b))
        for row in cells[min(y, b):max(y, b) + corridor]:
            row[min(x, a):max(x, a) + corridor] = "." * (abs(x - a) + corridor)
    return ["".join(row) for row in cells]


def rooms(random, width, height, room=8):
    cells = [["." if x % room and y % room else "@" for x in range(width)] for y in range(height)]
    for y in range(0, height - room + 1, room):
        for x in range(0, width - room + 1, room):
            cells[y][x + random.randrange(1, room)] = random.choice("....@")
            cells[y + random.randrange(1, room)][x] = random.choice("....@")
    return ["".join(row) for row in cells]


def blocks(random, width, height, size=12):
    """Buildings at any angle and round groves, whose edges are long staircases."""
    cells = [["."] * width for _ in range(height)]
    for _ in range(width * height // (size * size * 4)):
        cx, cy, angle = random.randrange(width), random.randrange(height), random.random() * 3
        long, wide = random.uniform(2, size), random.uniform(1, size)
        cos, sin, grove = math.cos(angle), math.sin(angle), random.random() < 0.4
        for y in range(max(0, cy - 2 * size), min(height, cy + 2 * size)):
            for x in range(max(0, cx - 2 * size), min(width, cx + 2 * size)):
                u = ((x - cx) * cos + (y - cy) * sin) / long
                v = ((y - cy) * cos - (x - cx) * sin) / wide
                if (math.hypot(u, v) if grove else max(abs(u), abs(v))) < 1:
                    cells[y][x] = "T" if grove else "@"
    return ["".join(row) for row in cells]


def octile_lengths(rows, start):
    """To every cell that can be reached, with no corner cut."""
    free = {(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell in OPEN}
    moves = [(a, b, math.hypot(a, b)) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]
    lengths, heap = {}, [(0, start)]
    while heap:
        length, (x, y) = heapq.heappop(heap)
        if (x, y) in lengths:
            continue
        lengths[x, y] = length
        for a, b, step in moves:
            to = x + a, y + b
            if to in free and to not in lengths and (x + a, y) in free and (x, y + b) in free:
                heapq.heappush(heap, (length + step, to))
    return lengths


def map_text(rows):
    return f"type octile\nheight {len(rows)}\nwidth {len(rows[0])}\nmap\n" + "\n".join(rows) + "\n"


def problems_text(random, rows, starts, goals):
    free = [(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell in OPEN]
    lines = ["version 1"]
    for x, y in random.sample(free, starts):
        lengths = octile_lengths(rows, (x, y))
        for a, b in random.choices(list(lengths), k=goals):
            lines.append("\t".join(map(str, (0, "x.map", len(rows[0]), len(rows), x, y, a, b,
                                             lengths[a, b]))))
    return "\n".join(lines) + "\n"


def touches_wall(rows, start, end, margin=0.1):
    """Whether a leg comes within a margin of a wall, so also if it squeezes between two."""
    (x0, y0, _), (x1, y1, _) = sorted((start, end))
    for x in range(math.floor(x0 - margin), math.floor(x1 + margin) + 1):
        ys = (y0, y1) if x0 == x1 else [y0 + (y1 - y0) * (at - x0) / (x1 - x0)
                                        for at in (max(x0, x - margin), min(x1, x + 1 + margin))]
        for y in range(math.floor(min(ys) - margin), math.floor(max(ys) + margin) + 1):
            if not (0 <= y < len(rows) and 0 <= x < len(rows[0])) or rows[y][x] not in OPEN:
                return True
    return False


def check_report(report, rows, problems):
    """Every problem has a path that is clear, and they are short. Gives the mean ratio."""
    listed = [line.split() for line in problems.splitlines()[1:] if line.strip()]
    assert report["problems"] == report["solved"] == len(report["results"]) == len(listed)
    ratios = []
    for result, words in zip(report["results"], listed):
        x, y, a, b, shortest = map(float, words[4:])
        path = result["path"]
        assert (path[0], path[-1]) == ([x + 0.5, y + 0.5, 0], [a + 0.5, b + 0.5, 0])
        assert not any(touches_wall(rows, *leg) for leg in zip(path, path[1:])), words
        if shortest:
            ratios.append(sum(map(math.dist, path, path[1:])) / shortest)
    mean = sum(ratios) / len(ratios)
    assert math.isclose(mean, report["mean_ratio"], rel_tol=1e-6) and mean <= 1.02
    return mean
