/* Muster inside a JavaScript game: libmuster's WebAssembly build, for browsers and Node.
 *
 *     const library = await load(fetch("muster.wasm"));
 *     const world = new World(library, compiledScenario);
 *     world.send({ op: "spawn", id: "orc", position: [3, 4] });
 *     for (const event of world.tick(0.1).events) ...
 *     world.destroy();
 *
 * Ops, results and events are the plain objects of the HTTP API. All that is given back is a copy,
 * which the game may keep. A call that throws has changed nothing, except as muster.h says of
 * "over_budget". */

/** @typedef {Record<string, any>} Fields */
/** @typedef {{ op: string } & Fields} Op */
/** @typedef {{ result: string } & Fields} Result */
/** @typedef {{ type: string } & Fields} WorldEvent */
/**
 * @typedef {object} Reply
 * @property {number} tick
 * @property {number} time the game time, in seconds
 * @property {string} hash of all that has happened, as 16 hex digits
 * @property {Result[]} results one for each op, in the order that they were sent
 * @property {WorldEvent[]} events
 */
/**
 * @typedef {object} Actor
 * @property {string} id
 * @property {[number, number, number]} position
 * @property {?string} team
 * @property {?string} squad
 * @property {?string} role
 * @property {string[]} tags
 * @property {Record<string, number>} attributes
 * @property {?number} execution of the command that it is running, as are the next three
 * @property {?string} command
 * @property {?string} target
 * @property {?[number, number, number]} location
 */
/** @typedef {ArrayBuffer | ArrayBufferView} Bytes */
/** @typedef {(string | number)[]} Path the keys that lead to a value, for an error's pointer */

// muster.h's structs, as wasm32 lays them out: offsets, and then the size.
const DEF = { size: 0, data: 4, dataSize: 8, seed: 16, wallMs: 24, labels: 32, labelCount: 36,
  bytes: 48 };
const ERROR = { code: 0, message: 64, pointer: 704, bytes: 1344 };
const KIND = { flag: 1, number: 2, text: 3, list: 4, object: 5 };
const DEPTH_MAX = 64;
const WASI_NOT_SUPPORTED = 52;

const PIECE_BYTES = 256 << 10; // of a tape in one request, unless one record is larger
const TIMEOUT_MS = 30_000; // for so many bytes
const RETRY_MS = { first: 100, last: 5000 };

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true }); // so that a leading U+FEFF is kept

export class MusterError extends Error {
  /**
   * @param {string} code for programs, such as "unknown_key"
   * @param {string} message for people
   * @param {string} [pointer] a JSON pointer into the op, such as "/positions/orc/0"; or empty
   * @param {ErrorOptions} [options]
   */
  constructor(code, message, pointer = "", options = undefined) {
    super(message, options);
    this.name = "MusterError";
    this.code = code;
    this.pointer = pointer;
  }
}

/** @param {string} code @param {string} message @param {Path} path */
function errorAt(code, message, path) {
  const steps = path.map((key) => "/" + String(key).replaceAll("~", "~0").replaceAll("/", "~1"));
  return new MusterError(code, message, steps.join(""));
}

/** Such as "Object" or "Map", even of another frame's values. @param {unknown} value */
function typeOf(value) {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** @param {string} expected @param {unknown} value @param {Path} path */
function wrongType(expected, value, path) {
  return errorAt("wrong_type", `expected ${expected}; got ${typeOf(value)}`, path);
}

/** @param {unknown} value @returns {value is ArrayLike<unknown>} */
function isList(value) {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

/** @param {unknown} value @param {Path} path */
function toNumber(value, path) {
  if (typeof value === "number") return value;
  if (typeof value !== "bigint") throw wrongType("a number", value, path);
  if (Number.isSafeInteger(Number(value))) return Number(value);
  throw errorAt("out_of_range", `${value} is too large to be exact`, path);
}

/** WebAssembly would wrap what doesn't fit. @param {unknown} value @param {string} name */
function toWhole(value, name, max = Number.MAX_SAFE_INTEGER) {
  const number = toNumber(value, [name]);
  if (Number.isInteger(number) && number >= 0 && number <= max) return number;
  throw errorAt("out_of_range", `expected a whole number from 0 to ${max}; got ${number}`, [name]);
}

/** @param {unknown} wallMs */
function toWall(wallMs) {
  return BigInt(toWhole(Math.floor(toNumber(wallMs, ["wallMs"])), "wallMs"));
}

/** @param {Bytes} data */
function toBytes(data) {
  if (ArrayBuffer.isView(data))
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (typeOf(data) === "ArrayBuffer") return new Uint8Array(data);
  throw wrongType("an ArrayBuffer or a view of one", data, []);
}

/**
 * Starts muster.wasm. One library can hold any number of worlds.
 * @param {Bytes | Response | WebAssembly.Module | Promise<Bytes | Response | WebAssembly.Module>}
 *   source
 */
export async function load(source) {
  let code = await source;
  if (typeof Response !== "undefined" && code instanceof Response) {
    if (!code.ok) throw new MusterError("bad_module", `${code.url} gave status ${code.status}`);
    code = await code.arrayBuffer(); // compileStreaming would insist on the server's Content-Type
  }
  try {
    const module = code instanceof WebAssembly.Module
      ? code : await WebAssembly.compile(/** @type {BufferSource} */ (code));
    // The C library's stdio brings these in. Muster itself opens no file.
    const stubs = Object.fromEntries(
      WebAssembly.Module.imports(module).map(({ name }) => [name, () => WASI_NOT_SUPPORTED]));
    return new Library(await WebAssembly.instantiate(module, { wasi_snapshot_preview1: stubs }));
  } catch (cause) {
    throw new MusterError("bad_module", `can't start muster.wasm: ${cause}`, "", { cause });
  }
}

/* What `load` gives. A game needs only `version`; the rest is World's way into the memory.
 *
 * Any call into C may grow the memory, which empties every view of it, so none is kept across a
 * call. Pointers come back signed, and need `>>> 0` before they index anything. */
export class Library {
  #memory;
  #bytes;
  /** @type {number[]} */
  #lent = [];
  /** @type {?MusterError} */
  #crash = null;

  /** @param {WebAssembly.Instance} instance */
  constructor({ exports }) {
    /** muster.h's functions, with malloc and free. */
    this.c = /** @type {Record<string, (...values: (number | bigint)[]) => any>} */ (exports);
    this.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    this.#bytes = new Uint8Array(this.#memory.buffer);
    this.c._initialize();
    /** Such as "0.1.0". */
    this.version = this.readText(this.c.muster_version());
  }

  get bytes() {
    if (!this.#bytes.length) this.#bytes = new Uint8Array(this.#memory.buffer);
    return this.#bytes;
  }

  get view() {
    return new DataView(this.#memory.buffer);
  }

  get crashed() {
    return this.#crash !== null;
  }

  /**
   * Calls into C, and then frees what was lent meanwhile. An abort() leaves the heap half changed,
   * so nothing is called after one.
   * @template T @param {() => T} work
   */
  run(work) {
    if (this.#crash) throw this.#crash;
    const before = this.#lent.length;
    try {
      return work();
    } catch (cause) {
      if (!(cause instanceof WebAssembly.RuntimeError)) throw cause;
      throw this.#crash = new MusterError("crashed",
        "the library ran out of memory, or failed an assertion; load another", "", { cause });
    } finally {
      while (!this.#crash && this.#lent.length > before) this.c.free(this.#lent.pop() ?? 0);
    }
  }

  /** Memory that lasts until the end of `run`. @param {number} size */
  lend(size) {
    const at = size < 2 ** 31 ? this.c.malloc(size || 1) >>> 0 : 0;
    if (!at) throw new MusterError("out_of_memory", `there is no room for ${size} bytes`);
    this.#lent.push(at);
    return at;
  }

  /** @param {Uint8Array} bytes */
  lendBytes(bytes) {
    const at = this.lend(bytes.length + 1);
    this.bytes.set(bytes, at);
    this.bytes[at + bytes.length] = 0;
    return at;
  }

  /** @param {unknown} text @param {Path} path */
  lendText(text, path) {
    if (typeof text !== "string") throw wrongType("a string", text, path);
    const at = this.lend(text.length + 1), bytes = this.bytes;
    for (let i = 0; i < text.length; i++) { // for a short name, much quicker than the encoder
      const unit = bytes[at + i] = text.charCodeAt(i);
      if (unit > 0 && unit < 0x80) continue;
      if (!/[\0\p{Surrogate}]/u.test(text)) return this.lendBytes(encoder.encode(text));
      throw errorAt("bad_text", "text can't hold a NUL, or half of a surrogate pair", path);
    }
    bytes[at + text.length] = 0;
    return at;
  }

  /** @param {number[]} pointers */
  lendPointers(pointers) {
    const at = this.lend(4 * pointers.length), view = this.view;
    pointers.forEach((pointer, i) => view.setUint32(at + 4 * i, pointer, true));
    return at;
  }

  /** @param {number} at */
  readText(at) {
    const bytes = this.bytes, start = at >>> 0;
    return decoder.decode(bytes.subarray(start, bytes.indexOf(0, start)));
  }

  /** @param {number} at a muster_error */
  readError(at) {
    return new MusterError(this.readText(at + ERROR.code), this.readText(at + ERROR.message),
      this.readText(at + ERROR.pointer));
  }

  /** @param {number} at a muster_value @returns {any} */
  readValue(at) {
    const c = this.c, kind = c.muster_value_kind_of(at);
    if (kind === KIND.flag) return c.muster_value_flag(at, 0) !== 0;
    if (kind === KIND.number) return c.muster_value_number(at, 0);
    if (kind === KIND.text) return this.readText(c.muster_value_text(at, 0));
    if (kind !== KIND.list && kind !== KIND.object) return null;
    const members = [];
    for (let i = 0, count = c.muster_value_count(at); i < count; i++) {
      const member = c.muster_value_at(at, i), value = this.readValue(member);
      members.push(kind === KIND.list ? value : [this.readText(c.muster_value_key(member)), value]);
    }
    return kind === KIND.list ? members : Object.fromEntries(members); // "__proto__" is a key too
  }
}

/** A world holds the library's memory, which isn't garbage collected, until `destroy`. */
export class World {
  #library;
  #c;
  #handle;
  #busy = false;

  /**
   * From a compiled scenario, a world that has played tick 0, whose events are in `reply()`. From a
   * saved game or a tape, the world as it stood at the end of that.
   * @param {Library} library
   * @param {Bytes} data
   * @param {object} [options]
   * @param {number | bigint} [options.seed] in place of a compiled scenario's
   * @param {Record<string, string>} [options.labels] added to those of `data`, for its tapes
   * @param {number} [options.wallMs] since 1970, or 0 for unknown. It only goes on tapes
   */
  constructor(library, data, { seed, labels = {}, wallMs = Date.now() } = {}) {
    this.#library = library;
    this.#c = library.c;
    /** @type {number} */
    this.#handle = library.run(() => {
      if (typeOf(labels) !== "Object") throw wrongType("an object", labels, ["labels"]);
      const texts = Object.entries(labels).filter(([, value]) => value !== undefined).flatMap(
        (pair) => pair.map((text) => library.lendText(text, ["labels", pair[0]])));
      const bytes = toBytes(data), def = new DataView(new ArrayBuffer(DEF.bytes));
      def.setUint32(DEF.size, DEF.bytes, true);
      def.setUint32(DEF.data, library.lendBytes(bytes), true);
      def.setUint32(DEF.dataSize, bytes.length, true);
      def.setBigInt64(DEF.seed, BigInt(seed === undefined ? -1 : toWhole(seed, "seed")), true);
      def.setBigInt64(DEF.wallMs, toWall(wallMs), true);
      def.setUint32(DEF.labels, library.lendPointers(texts), true);
      def.setUint32(DEF.labelCount, texts.length / 2, true);
      const error = library.lend(ERROR.bytes);
      const handle = this.#c.muster_world_create(library.lendBytes(toBytes(def)), error);
      if (!handle) throw library.readError(error);
      return handle;
    });
  }

  /** Any later call throws "destroyed", except this one. */
  destroy() {
    if (this.#handle && !this.#library.crashed) this.#use(this.#c.muster_world_destroy);
    this.#handle = 0;
  }

  /**
   * Checks an op, which the next tick will apply. A member that is undefined is left out, a typed
   * array is a list, and a BigInt is a number.
   * @param {Op} op
   */
  send(op) {
    this.#do((world) => {
      if (typeOf(op) !== "Object") throw wrongType("an op", op, []);
      this.#c.muster_op_begin(world, this.#library.lendText(op.op, ["op"]));
      this.#addMembers(op, []);
      return this.#c.muster_op_send(world);
    });
  }

  /**
   * One `move` op, from arrays that the game can use again each frame.
   * @param {readonly string[]} ids
   * @param {ArrayLike<number>} coordinates x, y and z for each id in turn
   */
  move(ids, coordinates) {
    this.#do((world) => {
      const library = this.#library, path = ["positions", ""];
      if (!Array.isArray(ids)) throw wrongType("a list of ids", ids, ["positions"]);
      if (!isList(coordinates) || coordinates.length !== 3 * ids.length)
        throw errorAt("wrong_type", "expected a list of three numbers for each id", ["positions"]);
      const texts = [], points = new Float64Array(coordinates.length);
      for (let i = 0; i < ids.length; i++) {
        texts.push(library.lendText(path[1] = ids[i], path));
        for (let at = 3 * i; at < 3 * i + 3; at++) points[at] = toNumber(coordinates[at], path);
      }
      return this.#c.muster_send_move(
        world, texts.length, library.lendPointers(texts), library.lendBytes(toBytes(points)));
    });
  }

  /**
   * A `report` of one of the match's outcomes, such as "won".
   * @param {string} name
   * @param {number} value
   */
  outcome(name, value) {
    this.#do((world) => this.#c.muster_send_outcome(
      world, this.#library.lendText(name, ["outcomes"]), toNumber(value, ["outcomes", name])));
  }

  /**
   * Plays a tick, with the ops that were sent since the last.
   * @param {number} seconds
   * @param {number} [wallMs]
   */
  tick(seconds, wallMs = Date.now()) {
    this.#do((world) =>
      this.#c.muster_world_tick(world, toNumber(seconds, ["dt"]), toWall(wallMs)));
    return this.reply();
  }

  /**
   * Ends the world and its stream. If sessions run or an outcome waits, it first plays one last
   * tick, which stops them; so save before it. No other op may be waiting.
   * @param {number} [wallMs]
   */
  finish(wallMs = Date.now()) {
    this.#do((world) => this.#c.muster_world_finish(world, toWall(wallMs)));
    return this.reply();
  }

  /** The last tick's. Its lists are empty after a tick that failed, and in a restored world. */
  reply() {
    return this.#use((world) => /** @type {Reply} */ ({
      tick: Number(this.#c.muster_world_last_tick(world)),
      time: this.#c.muster_world_time(world),
      hash: BigInt.asUintN(64, this.#c.muster_world_hash(world)).toString(16).padStart(16, "0"),
      results: this.#library.readValue(this.#c.muster_world_results(world)),
      events: this.#library.readValue(this.#c.muster_world_events(world)),
    }));
  }

  /** @param {string} id @returns {?Actor} the actor, dead or alive, or null if there is none */
  actor(id) {
    return this.#use((world) => this.#library.readValue(
      this.#c.muster_world_actor(world, this.#library.lendText(id, ["id"]))));
  }

  /** @returns {Actor[]} all of them, dead or alive, in spawn order */
  actors() {
    return this.#use((world) => this.#library.readValue(this.#c.muster_world_actors(world)));
  }

  /** A saved game, for `new World`: the world as of its last tick, with its scenario. */
  save() {
    return this.#copy(this.#c.muster_world_save);
  }

  /** Keeps the latest ticks in about so many bytes, or with 0 none. @param {number} size */
  keepRing(size) {
    this.#do((world) => this.#c.muster_tape_keep(world, toWhole(size, "size", 2 ** 30)));
  }

  /** What the ring holds, as a whole tape. */
  saveRing() {
    return this.#copy(this.#c.muster_tape_save);
  }

  /** Begins a tape whose bytes are taken as they are made, in place of any stream that it had. */
  beginStream() {
    this.#do(this.#c.muster_tape_stream);
  }

  /** The stream's bytes since the last take, of which there may be none. */
  takeStream() {
    return this.#copy(this.#c.muster_tape_take);
  }

  /** Ends the stream, so that it isn't taken to have been cut short. Take once more after this. */
  endStream() {
    this.#do(this.#c.muster_tape_end);
  }

  /** @template T @param {(world: number) => T} work */
  #use(work) {
    if (!this.#handle) throw new MusterError("destroyed", "the world has been destroyed");
    if (this.#busy) throw new MusterError("busy", "an op's getter can't use the op's world");
    this.#busy = true;
    try {
      return this.#library.run(() => work(this.#handle));
    } finally {
      this.#busy = false;
    }
  }

  /** @param {(world: number) => number} call which gives 0 if it failed */
  #do(call) {
    return this.#use((world) => {
      const given = call(world) >>> 0;
      if (!given) throw this.#library.readError(this.#c.muster_world_error(world));
      return given;
    });
  }

  /** @param {(world: number, size: number) => number} call */
  #copy(call) {
    const library = this.#library;
    return library.run(() => {
      const size = library.lend(4), at = this.#do((world) => call(world, size));
      return library.bytes.slice(at, at + library.view.getUint32(size, true));
    });
  }

  /** @param {Fields | ArrayLike<unknown>} container @param {Path} path */
  #addMembers(container, path) {
    if (path.length >= DEPTH_MAX) throw errorAt("too_deep", "it is nested too deeply", path);
    if (isList(container)) {
      for (let i = 0; i < container.length; i++) this.#add(i, container[i], path);
      return;
    }
    for (const [key, value] of Object.entries(container))
      if (value !== undefined && (path.length || key !== "op")) this.#add(key, value, path);
  }

  /** @param {string | number} step @param {any} value @param {Path} path */
  #add(step, value, path) {
    const c = this.#c, library = this.#library, world = this.#handle;
    path.push(step);
    const key = typeof step === "string" ? library.lendText(step, path) : 0;
    if (typeof value === "number" || typeof value === "bigint") {
      c.muster_op_number(world, key, toNumber(value, path));
    } else if (typeof value === "string" || value === null) {
      c.muster_op_text(world, key, value === null ? 0 : library.lendText(value, path));
    } else if (typeof value === "boolean") {
      c.muster_op_flag(world, key, Number(value));
    } else if (isList(value) || typeOf(value) === "Object") {
      (isList(value) ? c.muster_op_list : c.muster_op_object)(world, key);
      this.#addMembers(value, path);
      c.muster_op_close(world);
    } else {
      throw wrongType("a value that JSON can hold", value, path);
    }
    path.pop();
  }
}

/**
 * Sends one stream to a daemon, in the background, so that no frame waits for it.
 *
 *     const sender = new Sender("http://localhost:7878");
 *     world.beginStream();
 *     sender.add(world.takeStream()); // after each tick, and after finish
 *     await sender.flush();
 *
 * It holds each byte until the daemon says that it has stored it, and outlasts a daemon that is
 * away. A tape can't have a gap, so once `failure` is set it takes no more. To record again, begin
 * another stream with another sender, which makes another world.
 */
export class Sender {
  /** The tape's, and so its world's. */
  uuid = newUuid();
  /** What the daemon last said: the world's id, its last tick, and whether the tape has ended. */
  worldId = /** @type {?number} */ (null);
  tick = /** @type {?number} */ (null);
  ended = false;
  /** Why it takes no more: the daemon's refusal, "backlog_full", "bad_reply" or "stopped". */
  failure = /** @type {?MusterError} */ (null);

  #url;
  #headers;
  #options;
  #buffer = new Uint8Array(0); // it begins with the tape's byte at #offset
  #offset = 0;
  #held = 0;
  #tried = 0; // so many of those are only part of a record, and the daemon needs more
  #sending = /** @type {?Promise<void>} */ (null);
  #flushing = false;
  #stopped = false;
  #wake = () => {};
  #abort = () => {};

  /**
   * @param {string | URL} daemon its address, without /api/v1
   * @param {object} [options]
   * @param {string} [options.token]
   * @param {(error: MusterError) => void} [options.onProblem] hears of `failure`, and of
   *   "unreachable" as each outage begins. By default, the console does
   * @param {number} [options.maxBytes] the most that it holds
   * @param {number} [options.intervalMs] how long it gathers bytes for each request
   */
  constructor(daemon, options = {}) {
    const { token, onProblem = console.warn, maxBytes = 16 << 20, intervalMs = 250 } = options;
    const path = `${String(daemon).replace(/\/+$/, "")}/api/v1/tapes/${this.uuid}`;
    this.#url = new URL(path, globalThis.location?.href);
    this.#headers = new Headers(); // with a Content-Type, a browser would ask before each piece
    if (token) this.#headers.set("Authorization", `Bearer ${token}`);
    this.#options = { onProblem, maxBytes, intervalMs };
  }

  /** How many bytes the daemon has yet to take. */
  get held() {
    return this.#held;
  }

  /** Copies the stream's next bytes. False if `failure` kept it from that. @param {Bytes} data */
  add(data) {
    const bytes = toBytes(data), size = this.#held + bytes.length, { maxBytes } = this.#options;
    if (size > maxBytes && !this.failure) // what it already holds is still sent
      this.#fail("backlog_full", `over ${maxBytes} bytes wait for the daemon; the tape stops here`);
    if (this.failure) return false;
    if (size > this.#buffer.length) {
      const larger = new Uint8Array(Math.min(maxBytes, 2 * size + 4096));
      larger.set(this.#buffer.subarray(0, this.#held));
      this.#buffer = larger;
    }
    this.#buffer.set(bytes, this.#held);
    this.#held = size;
    if (bytes.length) this.#sending ??= this.#sendAll();
    return true;
  }

  /**
   * Sends what it holds now, and waits for as long as the daemon is away, or until `stop`.
   * @returns {Promise<boolean>} whether the daemon has every byte that `add` was given
   */
  async flush() {
    this.#flushing = this.#sending !== null;
    this.#wake();
    await this.#sending;
    return !this.failure && !this.#held;
  }

  /** Gives up, and drops what it holds. Node doesn't exit while a sender is still trying. */
  stop() {
    this.failure ??= new MusterError("stopped", "the sender was stopped");
    this.#stopped = true;
    this.#buffer = new Uint8Array(this.#held = 0);
    this.#abort();
    this.#wake();
  }

  async #sendAll() {
    for (let retryMs = 0, behind = false; this.#held > this.#tried;) {
      await this.#pause(retryMs || (behind || this.#flushing ? 0 : this.#options.intervalMs));
      if (this.#stopped) break;
      const size = Math.min(this.#held, Math.max(PIECE_BYTES, 2 * this.#tried));
      behind = size < this.#held;
      try {
        await this.#post(size);
        retryMs = 0;
      } catch (cause) {
        if (!retryMs && !this.#stopped)
          this.#report(new MusterError("unreachable", `${this.#url.origin} is away, or wasn't ` +
            `started with --allow-origin for this page; trying again (${cause})`, "", { cause }));
        retryMs = Math.min(2 * retryMs || RETRY_MS.first, RETRY_MS.last);
      }
    }
    this.#sending = null;
    this.#flushing = false;
  }

  /** Throws if the piece should be sent again. @param {number} size */
  async #post(size) {
    const request = new AbortController();
    this.#abort = () => request.abort();
    const timer = setTimeout(this.#abort, TIMEOUT_MS * Math.ceil(size / PIECE_BYTES));
    try {
      const response = await fetch(`${this.#url}?offset=${this.#offset}`, { method: "POST",
        headers: this.#headers, body: this.#buffer.subarray(0, size), signal: request.signal });
      const reply = await response.json().catch(() => null), { status } = response;
      if (this.#stopped) return;
      if (status >= 400 && status < 500)
        this.#giveUp(reply?.code ?? "refused", reply?.detail ?? `status ${status}`);
      else if (status === 200 && reply)
        this.#drop(reply, size);
      else
        throw new Error(reply?.detail ?? `status ${status}`);
    } finally {
      clearTimeout(timer);
    }
  }

  /** @param {Fields} reply @param {number} size of the piece that it answers */
  #drop(reply, size) {
    const taken = reply.offset - this.#offset;
    if (!Number.isInteger(reply.offset) || taken < 0 || taken > this.#held) {
      this.#giveUp("bad_reply", `a piece at ${this.#offset} was answered with ${reply.offset}`);
      return;
    }
    ({ world_id: this.worldId, tick: this.tick, ended: this.ended } = reply);
    this.#buffer = this.#buffer.subarray(taken);
    this.#offset += taken;
    this.#held -= taken;
    this.#tried = taken ? 0 : size;
  }

  /** @param {number} ms @returns {Promise<void>} */
  #pause(ms) {
    return new Promise((resume) => {
      const timer = setTimeout(resume, ms);
      this.#wake = () => {
        clearTimeout(timer);
        resume();
      };
    });
  }

  /** @param {string} code @param {string} message */
  #giveUp(code, message) {
    this.#fail(code, message);
    this.stop();
  }

  /** @param {string} code @param {string} message */
  #fail(code, message) {
    this.#report(this.failure = new MusterError(code, message));
  }

  /** Later, so that the game's handler can't upset the sending. @param {MusterError} error */
  #report(error) {
    const { onProblem } = this.#options;
    queueMicrotask(() => onProblem(error));
  }
}

/** Version 4. A page on plain http has no crypto.randomUUID, unless it is on localhost. */
function newUuid() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  bytes[6] = bytes[6] & 0x0f | 0x40;
  bytes[8] = bytes[8] & 0x3f | 0x80;
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")
    .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
