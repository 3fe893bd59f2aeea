# Two squads fight. Muster decides who attacks whom; the game walks, strikes and reports.
#
#     godot3 --path examples/godot --muster=127.0.0.1:7878
extends Node2D

const TICK_SECONDS = 0.05
const SPEED = 6.0  # metres a second
const REACH = 1.5
const DAMAGE = {"blue": 90.0, "red": 60.0}  # a second
const COLOURS = {"blue": Color(0.35, 0.6, 1.0), "red": Color(1.0, 0.45, 0.35)}
const PIXELS_A_METRE = 24.0

var muster = preload("res://muster.gd").new()
var fighters = {}  # by id: {team, position, health, order}
var unticked = 0.0
var frames = 0


func _ready() -> void:
	for argument in OS.get_cmdline_args():
		if argument.begins_with("--muster="):
			var address = argument.trim_prefix("--muster=").split(":")
			muster.host = address[0]
			if address.size() > 1:
				muster.port = int(address[1])
	muster.token = OS.get_environment("MUSTER_TOKEN")
	add_child(muster)
	muster.connect("event", self, "_on_event")
	muster.connect("failed", self, "_on_failed")
	muster.connect("stalled", self, "_on_stalled")
	var file = File.new()
	file.open("res://scenario.json", File.READ)
	muster.start(parse_json(file.get_as_text()))
	for at in 5:
		_spawn("knight%d" % at, "blue", Vector2(-16, 3 * at - 6))
	for at in 6:
		_spawn("orc%d" % at, "red", Vector2(16 - at, 4 * at - 10))


func _spawn(id: String, team: String, at: Vector2) -> void:
	fighters[id] = {"team": team, "position": at, "health": 100.0, "order": null}
	muster.send({"op": "spawn", "id": id, "archetype": "fighter", "team": team, "squad": team,
			"position": [at.x, at.y], "attributes": {"health": 100}})


# Replies come frames later, so an event may be about a fighter that has since died, or about a
# command that the game has already finished.
func _on_event(event: Dictionary) -> void:
	var fighter = fighters.get(event.get("unit"))
	if fighter == null:
		return
	if event.type == "command_started":
		fighter.order = event
	elif event.type == "command_ended" and fighter.order:
		if fighter.order.execution == event.execution:
			fighter.order = null


func _on_stalled() -> void:
	printerr("Waiting for `muster serve` at %s:%d" % [muster.host, muster.port])


func _on_failed(problem: Dictionary) -> void:
	printerr("Muster refused: ", to_json(problem))
	OS.exit_code = 1
	get_tree().quit()


func _process(delta: float) -> void:
	frames += 1
	unticked += delta
	while unticked >= TICK_SECONDS and _teams().size() > 1:
		unticked -= TICK_SECONDS
		for id in fighters.keys():
			if fighters.has(id) and fighters[id].order:
				_attack(id, fighters[id])
		muster.end_tick(TICK_SECONDS)
	update()
	if _teams().size() < 2 and muster.is_settled():
		print(to_json({"world": muster.world_id, "tick": muster.answered_tick,
				"hash": muster.last_hash, "survivors": fighters.keys(), "frames": frames,
				"retries": muster.retries}))
		get_tree().quit()
		set_process(false)


func _attack(id: String, fighter: Dictionary) -> void:
	var order = fighter.order
	var target = fighters.get(order.target)
	if target == null:
		return  # Muster ends the command when it hears of the despawn
	if fighter.position.distance_to(target.position) > REACH:
		fighter.position += fighter.position.direction_to(target.position) * SPEED * TICK_SECONDS
		muster.move(id, [fighter.position.x, fighter.position.y])
		return
	target.health -= DAMAGE[fighter.team] * TICK_SECONDS
	muster.send({"op": "update", "id": order.target, "attributes": {"health": target.health}})
	if target.health <= 0:
		muster.complete(order, "succeeded")
		muster.send({"op": "despawn", "id": order.target})
		fighters.erase(order.target)
		fighter.order = null


func _teams() -> Dictionary:
	var teams = {}
	for fighter in fighters.values():
		teams[fighter.team] = true
	return teams


func _draw() -> void:
	draw_set_transform(get_viewport_rect().size / 2, 0, Vector2.ONE)
	for fighter in fighters.values():
		var at = fighter.position * PIXELS_A_METRE
		if fighter.order and fighters.has(fighter.order.target):
			draw_line(at, fighters[fighter.order.target].position * PIXELS_A_METRE, COLOURS[fighter.team])
		draw_circle(at, 12, COLOURS[fighter.team])
		draw_rect(Rect2(at - Vector2(12, 20), Vector2(0.24 * fighter.health, 3)), Color.white)
