"""The exam's stories. Each sets a game up, and names whom a finding should blame if it breaks.

A fault is a healthy story's look-alike: the same code, until `game.broken` turns true. The labels
are model-labelled, by whether someone who watched the game would file a bug."""
import cmath
import itertools
import math
from functools import partial


def direct(game, command, unit, target):
    """Gives a unit its first target, by order or by plan, and a way to give it the next."""
    game.settings["by"] = game.dice.choice(["plan", "plan", "issue"])
    if game.settings["by"] == "issue":
        send = partial(game.issue, unit, command)
    else:
        game.session(command, [unit])
        send = partial(game.offer, command)
    send(target)
    return send


def march(game, winding=False):
    """One journey that outlasts the story. Broken, it meets a wall and trembles against it."""
    way, tremble = game.heading(), game.dice.uniform(0.02, 0.15)
    length = game.speed * game.seconds * game.dice.uniform(1.05, 1.4)
    bends = []
    if winding:  # Switchbacks, of which some lead away from the goal.
        leg = game.speed * game.dice.uniform(6, 14)
        while len(bends) * leg < length * 1.5:
            turn = len(bends)
            bends.append(way * leg * complex(0.3 * turn - 0.5 * (turn % 3 == 2), (-1) ** turn / 2))
        length = abs(bends[-1]) + leg

    def travel(unit, goal):
        for place in [*bends, goal]:
            while not game.step(unit, place, 0.5):
                wall = unit.at
                while game.broken:
                    unit.at = wall + game.heading() * game.dice.uniform(0, tremble)
                    yield
                yield

    game.command("travel", "location", travel, 0.5)
    direct(game, "travel", game.spawn("walker", 0j, game.speed), way * length)
    game.culprits = {"walker"}


def patrol(game, fault=None):
    """Rounds of a few waypoints. Broken, it orbits one, never leaves one, or finds no path."""
    count, radius = game.dice.randint(2, 5), game.speed * game.dice.uniform(3, 7)
    posts = itertools.cycle([cmath.rect(radius, math.tau * n / count) for n in range(count)])
    orbit, pause = game.dice.uniform(1.2, 4), game.dice.choice([0, 1, 3])

    def visit(unit, post):
        if game.broken and fault == "no_path":
            yield from game.wait(0.3)
            if game.settings["by"] == "issue":
                send(post)
            return "no_path"
        yield from game.walk(unit, post, orbit)
        while game.broken and fault == "orbit":
            angle = cmath.phase(unit.at - post) + unit.speed * game.dt / orbit
            unit.at = post + cmath.rect(orbit, angle)
            yield
        yield from game.walk(unit, post, 0.5)
        yield from game.wait(math.inf if game.broken and fault == "hang" else pause)
        send(next(posts))

    game.command("visit", "location", visit, 0.5)
    send = direct(game, "visit", game.spawn("guard", 0j, game.speed, health=100), next(posts))
    game.culprits = {"guard"}


def harvest(game):
    """Trips between a mine and a depot."""
    seconds = game.dice.uniform(3, 10)

    def haul(unit, site):
        yield from game.walk(unit, site, 1.5)
        sign = 1 if site is mine else -1
        for _ in range(10):
            yield from game.wait(seconds / 10 if site is mine else 0.1)
            unit.values["cargo"] += sign
            site.values["stock"] -= sign
        send(depot if site is mine else mine)

    game.command("haul", "actor", haul, 1.5)
    mine = game.spawn("mine", game.heading() * game.speed * game.dice.uniform(3, 12), stock=900)
    depot = game.spawn("depot", 0j, stock=0)
    send = direct(game, "haul", game.spawn("peon", 2j, game.speed, cargo=0), mine)


def escort(game):
    """A guard keeps beside a merchant, who strolls and rests."""
    reach = game.dice.uniform(2, 5)

    def follow(unit, leader):
        while True:
            yield from game.walk(unit, leader, reach)

    def stroll():
        while True:
            yield from game.walk(merchant, merchant.at + game.heading() * game.speed * 20)
            yield from game.wait(game.dice.uniform(0, 10))

    game.command("follow", "actor", follow, reach)
    merchant = game.spawn("merchant", 6 + 0j, game.speed * 0.7, health=60)
    direct(game, "follow", game.spawn("guard", 0j, game.speed, health=100), merchant)
    game.processes.append(stroll())


def hunt(game):
    """A wolf runs down one deer after another. Broken, a deer is exactly as fast as the wolf."""
    bend = game.dice.uniform(-0.03, 0.03)

    def flee(deer):
        way = (deer.at - wolf.at) / abs(deer.at - wolf.at)
        while deer.id in game.actors:
            way *= cmath.rect(1, bend * game.dt)
            if game.broken and 3 < abs(deer.at - wolf.at) <= lead:
                deer.at += (deer.at - wolf.at) / abs(deer.at - wolf.at) * wolf.speed * game.dt
            else:
                deer.at += way * deer.speed * game.dt
            yield

    def release():
        deer = game.spawn(f"deer{game.now:.0f}", wolf.at + game.heading() * lead,
                          game.speed * 0.8, "red", health=20)
        game.processes.append(flee(deer))
        game.culprits = {"wolf", deer.id}
        return deer

    def chase(unit, deer):
        yield from game.walk(unit, deer, 1.5)
        game.despawn(deer)
        send(release())

    lead = 4 + game.speed * game.dice.uniform(1.5, 4)
    game.command("chase", "actor", chase, 1.5)
    wolf = game.spawn("wolf", 0j, game.speed, health=100)
    send = direct(game, "chase", wolf, release())


def build(game):
    """One building takes the whole story. Broken, the work stops counting."""
    period = game.dice.choice([0.01, 1, 3, 6])
    rate = 100 / game.seconds / game.dice.uniform(1, 2)

    def construct(unit, site):
        yield from game.walk(unit, site, 2)
        while site.values["work"] < 100:
            began = game.now
            yield from game.wait(period)
            site.values["work"] += 0 if game.broken else rate * (game.now - began)

    game.command("construct", "actor", construct, 2)
    site = game.spawn("tower", game.heading() * game.speed * 5, work=0)
    direct(game, "construct", game.spawn("mason", 0j, game.speed), site)
    game.culprits = {"mason", "tower"}


def duel(game, strafing=False):
    """A long fight with a boss that regenerates. Broken, it heals all that each hit takes."""
    reach = game.dice.uniform(6, 15) if strafing else game.dice.choice([1.5, 2.5, 10])
    period, damage = game.dice.uniform(0.5, 2), game.dice.uniform(5, 30)
    full = damage / period * game.seconds * game.dice.uniform(1, 1.5)
    sway = game.dice.choice([2, 4, math.inf])  # The seconds before a strafe turns back.

    def attack(unit, boss):
        yield from game.walk(unit, boss, reach)
        while boss.values["health"] > 0:
            for _ in game.wait(period):
                if strafing:
                    turn = (-1) ** int(game.now / sway) * unit.speed * game.dt / reach
                    unit.at = boss.at + cmath.rect(reach * 0.9,
                                                   cmath.phase(unit.at - boss.at) + turn)
                yield
            boss.values["health"] -= damage
        game.despawn(boss)

    def regenerate():
        ceiling = full
        while True:
            health = boss.values["health"]
            ceiling = ceiling if game.broken else min(full, health + damage)
            gain = damage / period * (1.3 if game.broken else 0.2) * game.dt
            boss.values["health"] = min(ceiling, health + gain)
            yield

    game.command("attack", "actor", attack, reach)
    boss = game.spawn("troll", game.heading() * (reach + game.speed * 4), team="red", health=full)
    direct(game, "attack", game.spawn("hero", 0j, game.speed, health=100), boss)
    game.processes.append(regenerate())
    game.culprits = {"hero", "troll"}


def skirmish(game):
    """A knight kills orc after orc. Broken, a corpse stays on offer and he goes on hitting it."""
    period, linger = game.dice.uniform(0.5, 1.2), game.dice.uniform(2, 20)

    def attack(unit, orc):
        yield from game.walk(unit, orc, 1.5)
        while not orc.dead or orc.id in game.culprits:
            yield from game.wait(period)
            orc.values["health"] = max(0, orc.values["health"] - 10)
            if not orc.dead and not orc.values["health"]:
                game.kill(orc)
                if game.broken:
                    game.culprits = {unit.id, orc.id}
        game.processes.append(decay(orc))
        send(arrive())

    def decay(orc):
        yield from game.wait(linger)
        game.despawn(orc)

    def arrive():
        at = knight.at + game.heading() * (2 + game.speed * game.dice.uniform(1, 4))
        return game.spawn(f"orc{game.now:.0f}", at, team="red",
                          health=10 * game.dice.randint(3, 7))

    game.command("attack", "actor", attack, 1.5)
    knight = game.spawn("knight", 0j, game.speed, health=100)
    send = direct(game, "attack", knight, arrive())


def errands(game, swing_seconds=(0, 0)):
    """A keeper tends two beacons in turn. Broken, the one he is leaving always looks best."""
    way, half = game.heading(), game.speed * game.dice.uniform(7, 10)
    swing = game.speed * game.dice.uniform(*swing_seconds) / 2

    def prefer(beacon):
        game.offer("tend", east, west, score=lambda each: 3 * (each is beacon))

    def tend(unit, beacon):
        other = west if beacon is east else east
        for _ in game.walk(unit, beacon, 1):
            if game.broken and (unit.at / beacon.at).real * half > swing:
                prefer(other)
            yield
        yield from game.wait(2)
        beacon.values["stock"] += 10
        prefer(other)

    game.command("tend", "actor", tend, 1, acquisition_radius=3 * half * game.scale)
    east, west = game.spawn("east", way * half, stock=0), game.spawn("west", -way * half, stock=0)
    game.session("tend", [game.spawn("keeper", 0j, game.speed)])
    prefer(east)
    game.culprits = {"keeper", "tend"}


def dock(game):
    """Barges take turns at one berth. Broken, one holds it and unloads nothing."""
    seconds = game.dice.uniform(4, 9)

    def unload(barge, berth):
        yield from game.walk(barge, berth, 2)
        while barge.values["cargo"]:
            yield from game.wait(seconds / 10)
            if game.broken:
                game.culprits = {barge.id, berth.id, "unload"}
            else:
                barge.values["cargo"] -= 1
                berth.values["stock"] += 1
        game.send("update", id=barge.id, remove_tags=["Loaded"])
        game.issue(barge, "fetch", game.heading() * (4 + game.speed * game.dice.uniform(5, 9)))

    def fetch(barge, place):
        yield from game.walk(barge, place)
        barge.values["cargo"] = 10
        yield from game.walk(barge, place / abs(place) * roads)
        game.send("update", id=barge.id, add_tags=["Loaded"])
        join(barge)

    def join(barge):  # First come, first served.
        game.send("set_pairs", unit=barge.id, targets={"berth": 1000 - 5 * game.now})

    game.command("unload", "actor", unload, 2)
    game.command("fetch", "location", fetch)
    roads = 3 + 2 * game.speed
    game.offer("unload", game.spawn("berth", 0j, stock=0))
    barges = [game.spawn(f"barge{n}", game.heading() * roads, game.speed, tags=["Loaded"], cargo=10)
              for n in range(game.dice.randint(3, 5))]
    for barge in barges:
        join(barge)
    game.session("unload", barges, unit_filters=[{"type": "match", "match": {"all": ["Loaded"]}}])


def jobs(game):
    """A worker takes the oldest of a few jobs. Broken, he takes the newest, so the old ones rot."""
    board, numbers, seconds = [], itertools.count(1), game.dice.uniform(2, 5)

    def post():
        at = game.heading() * game.speed * game.dice.uniform(1, 3)
        board.append(game.spawn(f"job{next(numbers)}", at, work=0))
        sign = 1 if game.broken else -1
        game.offer("repair", *board, score=lambda job: sign * board.index(job))
        game.culprits = {job.id for job in board[:-1]} | {"repair"}

    def repair(unit, job):
        yield from game.walk(unit, job, 1)
        while job.values["work"] < 100:
            job.values["work"] += 100 * game.dt / seconds
            yield
        board.remove(job)
        game.despawn(job)
        post()

    game.command("repair", "actor", repair, 1, acquisition_radius=0)
    for _ in range(game.dice.randint(2, 4)):
        post()
    game.session("repair", [game.spawn("worker", 0j, game.speed)])


def sentry(game):
    """A sentry walks to his post, and stands there until further orders."""
    def guard(unit, post):
        while True:
            yield from game.walk(unit, post, 1)

    game.command("guard", "location", guard, 1)
    direct(game, "guard", game.spawn("sentry", 0j, game.speed, health=100),
           game.heading() * game.speed * game.dice.uniform(3, 15))


HEALTHY = {
    "long_march": march,
    "winding_route": partial(march, winding=True),
    "patrol": patrol,
    "harvester": harvest,
    "escort": escort,
    "slow_build": build,
    "strafing": partial(duel, strafing=True),
    "dock_queue": dock,
    "hunt": hunt,
    "boss_fight": duel,
    "skirmish": skirmish,
    "errands": errands,
    "job_board": jobs,
    "sentry": sentry,
}
FAULTS = {
    "wall": march,
    "orbit": partial(patrol, fault="orbit"),
    "endless_chase": hunt,
    "no_effect": duel,
    "slow_dither": partial(errands, swing_seconds=(4, 8)),
    "quick_dither": partial(errands, swing_seconds=(0, 0.6)),
    "dock_hog": dock,
    "corpse": skirmish,
    "overtaken_job": jobs,
    "stalled_build": build,
    "no_path": partial(patrol, fault="no_path"),
    "never_completes": partial(patrol, fault="hang"),
}
STORIES = HEALTHY | FAULTS
