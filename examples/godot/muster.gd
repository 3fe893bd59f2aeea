# A Muster client for Godot 3. Add it as a node, call start() once, and then on each game tick call
# move() and send() for what changed, and end_tick().
#
# It never waits: the connection is polled once a frame, and ticks queue up meanwhile and go in one
# request. Each has its number and is kept until it is answered, so after a lost reply or a restart
# of the daemon it is sent again, and played exactly once.
extends Node

# Each event of each reply, in order. Numbers in them are floats, as Godot reads JSON.
signal event(event)
# An op that didn't fit the world, such as a late `complete`.
signal rejected(op, reason)
# A NaN, an infinity or a control character was left out, at a path such as "/move/positions/orc/0".
# With nothing connected to this, it is printed as a warning.
signal skipped(path, reason)
# The daemon can't be reached, or can't store ticks. They are kept, and it is tried again.
signal stalled()
# The daemon refused a request for good, with a problem document. Nothing more is sent.
signal failed(problem)

# A request stops growing here, far below the daemon's limit, so that its reply comes soon.
const BATCH_TICKS = 200
const BATCH_CHARACTERS = 1 << 20
# Past this much unanswered JSON, end_tick() lets changes gather into one later tick.
const BACKLOG_CHARACTERS = 64 << 20
const RETRY_MSEC = 250
const TIMEOUT_MSEC = 10000
# An op keeps its meaning without an entry of one of these, and an actor without one of its places.
const COLLECTIONS = ["/move/positions", "/spawn/attributes", "/update/attributes",
		"/set_pairs/targets", "/set_list/items"]
const PLACES = ["/spawn/position", "/spawn/desired_location", "/update/position",
		"/update/desired_location"]

export var host = "127.0.0.1"
export var port = 7878
export var token = ""

var world_id = 0
var answered_tick = -1
var last_hash = ""
var retries = 0

var _http = HTTPClient.new()
var _scenario = ""  # as JSON, until its world exists
var _ticks = []  # unanswered, as JSON, oldest first
var _backlog = 0  # their characters
var _next_tick = 1
var _ops = []
var _positions = {}
var _dt = 0.0
var _ticks_in_flight = -1  # -1 while no request is
var _reply = PoolByteArray()
var _deadline = 0
var _retry_at = 0
var _stalled = false
var _stopped = false
var _control_characters = RegEx.new()


func _init() -> void:
	_control_characters.compile("[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f]")


# The scenario gets a UUID, so that creating its world is safe to repeat too.
func start(scenario: Dictionary) -> void:
	var named = _clean(scenario, "/scenario")
	if named.get("uuid") == null:
		named["uuid"] = _new_uuid()
	_scenario = to_json(named)


# `position` is [x, y] or [x, y, z], with z up. Only an actor's last one in a tick is sent.
func move(id: String, position: Array) -> void:
	var moved = _clean({id: position}, "/move/positions")
	for key in moved:
		_positions[key] = moved[key]


func send(op: Dictionary) -> void:
	var path = "/%s" % op.get("op")
	var cleaned = _clean(op, path)
	if cleaned == null:
		_skip(path, "the op needs that value")
		return
	_close_moves()
	_ops.append(cleaned)


# Says how a command ended: "succeeded", "failed" or "canceled". `started` is its event.
func complete(started: Dictionary, result: String) -> void:
	send({"op": "complete", "unit": started.unit, "execution": int(started.execution),
			"result": result})


func end_tick(seconds: float) -> void:
	if _clean(seconds, "/dt") != null:
		_dt += seconds
	if _stopped or _backlog >= BACKLOG_CHARACTERS:
		return
	_close_moves()
	_ticks.append(to_json({"tick": _next_tick, "dt": min(_dt, 3600.0), "ops": _ops}))
	_backlog += _ticks.back().length()
	_next_tick += 1
	_ops = []
	_dt = 0.0


# Whether everything so far has been answered. Wait for this before quitting.
func is_settled() -> bool:
	return _scenario.empty() and _ticks.empty()


func _close_moves() -> void:
	if not _positions.empty():
		_ops.append({"op": "move", "positions": _positions})
		_positions = {}


# A copy that to_json() writes as valid JSON, or null if it needs a part that can't be written.
func _clean(value, path: String):
	if value is float and (is_nan(value) or is_inf(value)):
		_skip(path, "it is %s" % value)
		return null
	if value is String and _control_characters.search(value):
		_skip(path, "a control character")
		var rest = _control_characters.sub(value, "", true)
		return null if rest.empty() else rest
	if value is Dictionary:
		return _clean_members(value, path)
	return _clean_items(value, path) if typeof(value) >= TYPE_ARRAY else value


func _clean_items(items, path: String):
	var kept = []
	for at in items.size():
		var item = _clean(items[at], "%s/%d" % [path, at])
		if item != null or items[at] == null:
			kept.append(item)
		elif not path in COLLECTIONS:
			return null
	return kept


func _clean_members(members: Dictionary, path: String):
	var kept = {}
	for given in members:
		var key = _clean(given, path)
		var inner = "%s/%s" % [path, key]
		var member = _clean(members[given], inner)
		if key != null and (member != null or members[given] == null):
			kept[key] = member
		elif not (path in COLLECTIONS or inner in PLACES or _is_setting(path, key)):
			return null
	return kept


# A scenario's field falls back on its default. A point has to go whole.
func _is_setting(path: String, key) -> bool:
	return path.begins_with("/scenario") and not key in ["x", "y", "z"]


func _skip(path: String, reason: String) -> void:
	if get_signal_connection_list("skipped").empty():
		push_warning("Muster: skipped %s: %s" % [path, reason])
	emit_signal("skipped", path, reason)


func _new_uuid() -> String:
	var digits = ""
	for byte in Crypto.new().generate_random_bytes(16):
		digits += "%02x" % byte
	return "%s-%s-4%s-8%s-%s" % [digits.substr(0, 8), digits.substr(8, 4), digits.substr(13, 3),
			digits.substr(17, 3), digits.substr(20, 12)]


func _process(_delta: float) -> void:
	var now = OS.get_ticks_msec()
	if _stopped or is_settled() or now < _retry_at:
		return
	if _http.get_status() == HTTPClient.STATUS_DISCONNECTED and _ticks_in_flight < 0:
		_deadline = now + TIMEOUT_MSEC
		_http.connect_to_host(host, port)
	_http.poll()
	match _http.get_status():
		HTTPClient.STATUS_RESOLVING, HTTPClient.STATUS_CONNECTING, HTTPClient.STATUS_REQUESTING:
			if now > _deadline:
				_retry()
		HTTPClient.STATUS_CONNECTED:
			if _ticks_in_flight < 0:
				_request()
			else:
				_retry()  # a reply with no body is none of Muster's
		HTTPClient.STATUS_BODY:
			_read(now)
		_:
			_retry()


func _request() -> void:
	var path = "/api/v1/worlds"
	var body = _scenario
	_ticks_in_flight = 0
	if body.empty():
		path += "/%d/ticks" % world_id
		var batch = PoolStringArray()
		var size = 0
		while batch.size() < min(_ticks.size(), BATCH_TICKS) and size < BATCH_CHARACTERS:
			size += _ticks[batch.size()].length()
			batch.append(_ticks[batch.size()])
		_ticks_in_flight = batch.size()
		body = "[" + batch.join(",") + "]"
	var headers = ["Content-Type: application/json"]
	if not token.empty():
		headers.append("Authorization: Bearer " + token)
	_deadline = OS.get_ticks_msec() + TIMEOUT_MSEC
	if _http.request(HTTPClient.METHOD_POST, path, headers, body) != OK:
		_retry()


func _read(now: int) -> void:
	var code = _http.get_response_code()
	var length = _http.get_response_body_length()
	while _http.get_status() == HTTPClient.STATUS_BODY:
		var chunk = _http.read_response_body_chunk()
		if chunk.size() == 0:
			break
		_reply.append_array(chunk)
	if _reply.size() == length:
		_take(code, parse_json(_reply.get_string_from_utf8()))
	elif _http.get_status() != HTTPClient.STATUS_BODY or now > _deadline:
		_retry()


func _take(code: int, reply) -> void:
	if code >= 500 or code == 408 or reply == null:
		_retry()
		return
	_reply = PoolByteArray()
	_ticks_in_flight = -1
	_stalled = false
	if code >= 400:
		_stopped = true
		emit_signal("failed", reply)
	elif not _scenario.empty():
		_scenario = ""
		world_id = int(reply.id)
		_deliver({"tick": 0, "hash": reply["hash"], "events": reply.events, "results": []}, "")
	else:
		for each in reply:
			_deliver(each, _ticks.pop_front())


func _deliver(reply: Dictionary, sent: String) -> void:
	_backlog -= sent.length()
	answered_tick = int(reply.tick)
	last_hash = reply["hash"]
	for at in reply.results.size():
		if reply.results[at].result == "rejected":
			emit_signal("rejected", parse_json(sent).ops[at], reply.results[at].reason)
	for each in reply.events:
		emit_signal("event", each)


func _retry() -> void:
	_http.close()
	_reply = PoolByteArray()
	_ticks_in_flight = -1
	_retry_at = OS.get_ticks_msec() + RETRY_MSEC
	retries += 1
	if not _stalled:
		_stalled = true
		emit_signal("stalled")
