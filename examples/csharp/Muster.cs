// libmuster for C#. Copy this file into a Unity, Godot 4 or .NET project, with the native library.
// muster.h is the contract, and docs/reference.md has every op and event.
//
// Whatever the library gives is copied before the call returns, so no pointer leaves this file.
// Plugins and muster_set_heap are left to C.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Runtime.InteropServices;
using System.Text;

namespace Muster
{
    /// <summary>A refusal, by the library or of something that couldn't be passed to it.</summary>
    public sealed class MusterException : Exception
    {
        internal MusterException(string code, string message, string pointer = "") : base(message)
        {
            Code = code;
            Pointer = pointer;
        }

        /// <summary>For programs, such as "unknown_key".</summary>
        public string Code { get; }

        /// <summary>A JSON pointer into the op, such as "/positions/orc/0"; or empty.</summary>
        public string Pointer { get; }

        internal static string PointerTo(string parent, string key) =>
            parent + "/" + key?.Replace("~", "~0").Replace("/", "~1");
    }

    /// <summary>A point, in the scenario's own unit. Z is up.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Vector
    {
        /// <summary>Along the ground.</summary>
        public readonly double X;
        /// <summary>Along the ground.</summary>
        public readonly double Y;
        /// <summary>The height.</summary>
        public readonly double Z;

        /// <summary>Unity and Godot have Y up, so their height goes in `z`.</summary>
        public Vector(double x, double y, double z = 0)
        {
            X = x;
            Y = y;
            Z = z;
        }

        /// <summary>Such as "[1.5,2,0]".</summary>
        public override string ToString() => Value.From(this, "", 0).ToString();
    }

    /// <summary>The kinds of value, which are JSON's.</summary>
    public enum ValueKind
    {
        /// <summary>Null, or a missing member.</summary>
        Null,
        /// <summary>True or false.</summary>
        Flag,
        /// <summary>A double.</summary>
        Number,
        /// <summary>A string.</summary>
        Text,
        /// <summary>Members in order.</summary>
        List,
        /// <summary>Members under keys.</summary>
        Object,
    }

    /// <summary>A result, an event, an actor, or a part or a list of them, with the fields that it
    /// has in the daemon's JSON. It never changes, and may outlive its world.</summary>
    public sealed class Value : IReadOnlyList<Value>
    {
        const int DepthMax = 64;
        const long WholeMax = (1L << 53) - 1;
        static readonly Value Null = new Value(ValueKind.Null);

        string[] keys = Array.Empty<string>();
        Value[] members = Array.Empty<Value>();

        Value(ValueKind kind) { Kind = kind; }

        /// <summary>What it is.</summary>
        public ValueKind Kind { get; }

        /// <summary>Whether it is null or missing.</summary>
        public bool IsNull => Kind == ValueKind.Null;

        /// <summary>Its text, or null if it is of another kind.</summary>
        public string Text { get; private set; }

        /// <summary>Its number, or 0 if it is of another kind.</summary>
        public double Number { get; private set; }

        /// <summary>Its number without any fraction, as for an `execution`.</summary>
        public long Integer => (long)Number;

        /// <summary>Its flag, or false if it is of another kind.</summary>
        public bool Flag { get; private set; }

        /// <summary>Its point, or null if it isn't one.</summary>
        public Vector? Vector =>
            Kind == ValueKind.List && Count == 3 &&
            Array.TrueForAll(members, part => part.Kind == ValueKind.Number)
                ? new Vector(members[0].Number, members[1].Number, members[2].Number)
                : (Vector?)null;

        /// <summary>An event's type, such as "command_started".</summary>
        public string Type => this["type"].Text;

        /// <summary>How many members a list or an object has.</summary>
        public int Count => members.Length;

        /// <summary>An object's keys, in the order of its members.</summary>
        public IReadOnlyList<string> Keys => Array.AsReadOnly(keys);

        /// <summary>A member by position, or a null value if there is none.</summary>
        public Value this[int index] => index >= 0 && index < Count ? members[index] : Null;

        /// <summary>A member by key, or a null value if there is none.</summary>
        public Value this[string key] => this[Array.IndexOf(keys, key)];

        /// <summary>The members of a list or an object.</summary>
        public IEnumerator<Value> GetEnumerator() => ((IEnumerable<Value>)members).GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>As JSON, for logs.</summary>
        public override string ToString()
        {
            switch (Kind)
            {
                case ValueKind.Null: return "null";
                case ValueKind.Flag: return Flag ? "true" : "false";
                case ValueKind.Number: return Number.ToString("R", CultureInfo.InvariantCulture);
                case ValueKind.Text: return Quote(Text);
            }
            bool isList = Kind == ValueKind.List;
            var parts = new string[Count];
            for (int i = 0; i < Count; i++)
                parts[i] = (isList ? "" : Quote(keys[i]) + ":") + members[i];
            return (isList ? "[" : "{") + string.Join(",", parts) + (isList ? "]" : "}");
        }

        static string Quote(string text)
        {
            var quoted = new StringBuilder("\"");
            foreach (char each in text)
            {
                if (each < ' ')
                    quoted.Append("\\u").Append(((int)each).ToString("x4"));
                else
                    quoted.Append(each == '"' || each == '\\' ? "\\" : "").Append(each);
            }
            return quoted.Append('"').ToString();
        }

        internal static Value Read(IntPtr value)
        {
            ValueKind kind = Native.muster_value_kind_of(value);
            if (kind == ValueKind.Null)
                return Null;
            var copy = new Value(kind);
            if (kind == ValueKind.Flag)
                copy.Flag = Native.muster_value_flag(value, IntPtr.Zero) != 0;
            else if (kind == ValueKind.Number)
                copy.Number = Native.muster_value_number(value, IntPtr.Zero);
            else if (kind == ValueKind.Text)
                copy.Text = Utf8.Read(Native.muster_value_text(value, IntPtr.Zero));
            else
                copy.ReadMembers(value);
            return copy;
        }

        void ReadMembers(IntPtr value)
        {
            members = new Value[Native.muster_value_count(value).ToUInt32()];
            if (Kind == ValueKind.Object)
                keys = new string[Count];
            for (uint i = 0; i < Count; i++)
            {
                IntPtr member = Native.muster_value_at(value, new UIntPtr(i));
                members[i] = Read(member);
                if (Kind == ValueKind.Object)
                    keys[i] = Utf8.Read(Native.muster_value_key(member));
            }
        }

        // An op is copied whole before any of it is written, because enumerating it runs the
        // game's code, which might use the world.
        internal static Value From(object given, string pointer, int depth)
        {
            if (depth > DepthMax)
                throw new MusterException("too_deep", "it is nested too deeply", pointer);
            if (given == null || given is Value)
                return (Value)given ?? Null;
            if (given is string text)
                return new Value(ValueKind.Text) { Text = text };
            if (given is bool flag)
                return new Value(ValueKind.Flag) { Flag = flag };
            if (given is Vector point)
                return FromList(new[] { point.X, point.Y, point.Z }, pointer, depth);
            if (given is IDictionary fields)
                return FromObject(fields, pointer, depth);
            if (given is IEnumerable items)
                return FromList(items, pointer, depth);
            return new Value(ValueKind.Number) { Number = ToNumber(given, pointer) };
        }

        static Value FromList(IEnumerable items, string pointer, int depth)
        {
            var members = new List<Value>();
            foreach (object item in items)
                members.Add(From(item, pointer + "/" + members.Count, depth + 1));
            return new Value(ValueKind.List) { members = members.ToArray() };
        }

        static Value FromObject(IDictionary fields, string pointer, int depth)
        {
            var keys = new List<string>();
            var members = new List<Value>();
            foreach (DictionaryEntry entry in fields)
            {
                if (!(entry.Key is string key))
                    throw new MusterException("wrong_type", "a key must be a string", pointer);
                keys.Add(key);
                members.Add(From(entry.Value, MusterException.PointerTo(pointer, key), depth + 1));
            }
            return new Value(ValueKind.Object)
            {
                keys = keys.ToArray(),
                members = members.ToArray(),
            };
        }

        static double ToNumber(object given, string pointer)
        {
            TypeCode type = given is Enum ? TypeCode.Object : Convert.GetTypeCode(given);
            if (type < TypeCode.SByte || type > TypeCode.Decimal)
                throw new MusterException("wrong_type", $"can't send a {given.GetType()}", pointer);
            double number = Convert.ToDouble(given, CultureInfo.InvariantCulture);
            if (type != TypeCode.Single && type != TypeCode.Double && Math.Abs(number) > WholeMax)
                throw new MusterException(
                    "out_of_range", "a number of 2^53 or more may be rounded; send an id as text",
                    pointer);
            return number;
        }

        internal void Write(WorldHandle world, byte[] key, string pointer)
        {
            switch (Kind)
            {
                case ValueKind.Flag:
                    Native.muster_op_flag(world, key, Native.Bool(Flag));
                    break;
                case ValueKind.Number:
                    Native.muster_op_number(world, key, Number);
                    break;
                case ValueKind.Null:
                case ValueKind.Text:
                    Native.muster_op_text(world, key, Utf8.Encode(Text, pointer));
                    break;
                default:
                    if (Kind == ValueKind.List)
                        Native.muster_op_list(world, key);
                    else
                        Native.muster_op_object(world, key);
                    WriteMembers(world, pointer);
                    Native.muster_op_close(world);
                    break;
            }
        }

        internal void WriteMembers(WorldHandle world, string pointer)
        {
            for (int i = 0; i < Count; i++)
            {
                if (Kind == ValueKind.List)
                    members[i].Write(world, null, pointer + "/" + i);
                else
                    members[i].Write(world, Utf8.Encode(keys[i], pointer),
                                     MusterException.PointerTo(pointer, keys[i]));
            }
        }
    }

    /// <summary>A game's world. A call that is refused throws <see cref="MusterException"/>. Each
    /// call holds the world's lock, so threads may share it. A `wallMs` is the time in
    /// milliseconds since 1970 UTC, which goes on tapes and decides nothing; null is now.</summary>
    public sealed class World : IDisposable
    {
        // Also the lock, so that it can't be finalized while the world's memory is being copied.
        readonly WorldHandle handle = new WorldHandle();
        Value results, events;

        /// <summary>From what `muster compile` wrote, a world that has played tick 0; from a saved
        /// game or a tape, the world as it stood at the end. `seed` replaces a compiled
        /// scenario's, and `labels` go on the world's tapes.</summary>
        public World(byte[] data, long? seed = null,
                     IEnumerable<KeyValuePair<string, string>> labels = null, long? wallMs = null)
        {
            if (data == null)
                throw new ArgumentNullException(nameof(data));
            if (seed < 0)
                throw new MusterException("out_of_range", "a seed can't be negative");
            using (var pins = new Pins())
            {
                var texts = new List<IntPtr>(); // a muster_label is two pointers
                foreach (var label in labels ?? Array.Empty<KeyValuePair<string, string>>())
                {
                    string pointer = MusterException.PointerTo("/labels", label.Key);
                    texts.Add(pins.Add(Utf8.Encode(label.Key, "/labels")));
                    texts.Add(pins.Add(Utf8.Encode(label.Value, pointer)));
                }
                var def = new Native.WorldDef
                {
                    size = Native.Size(Marshal.SizeOf<Native.WorldDef>()),
                    data = pins.Add(data),
                    data_size = Native.Size(data.Length),
                    seed = seed ?? -1,
                    wall_ms = OrNow(wallMs),
                    labels = pins.Add(texts.ToArray()),
                    label_count = Native.Size(texts.Count / 2),
                };
                IntPtr error = pins.Add(new byte[Native.ErrorSize]);
                handle.Own(Native.muster_world_create(ref def, error));
                if (handle.IsInvalid)
                    throw Native.ReadError(error);
            }
        }

        /// <summary>The native library's version, such as "0.1.0".</summary>
        public static string LibraryVersion => Utf8.Read(Native.muster_version());

        /// <summary>Frees the world. Its values and bytes stay good.</summary>
        public void Dispose()
        {
            lock (handle) handle.Dispose();
        }

        /// <summary>Plays a tick, with the ops that were sent since the last. If it fails as
        /// "over_budget", those ops are dropped.</summary>
        public void Tick(double seconds, long? wallMs = null)
        {
            lock (handle)
            {
                results = events = null;
                Check(Native.muster_world_tick(Live, seconds, OrNow(wallMs)));
            }
        }

        /// <summary>Ends the world and its stream. If sessions run or an outcome waits, it first
        /// plays one last tick, which stops them; so save before it. No other op may be
        /// waiting.</summary>
        public void Finish(long? wallMs = null)
        {
            lock (handle)
            {
                results = events = null;
                Check(Native.muster_world_finish(Live, OrNow(wallMs)));
            }
        }

        /// <summary>The last tick's number.</summary>
        public long LastTick { get { lock (handle) return Native.muster_world_last_tick(Live); } }

        /// <summary>The game time, in seconds.</summary>
        public double Time { get { lock (handle) return Native.muster_world_time(Live); } }

        /// <summary>The hash of all that has happened.</summary>
        public ulong Hash { get { lock (handle) return Native.muster_world_hash(Live); } }

        /// <summary>A result for each op of the last tick, in the order they were sent.</summary>
        public Value Results
        {
            get
            {
                lock (handle)
                {
                    WorldHandle live = Live;
                    return results ?? (results = Value.Read(Native.muster_world_results(live)));
                }
            }
        }

        /// <summary>The last tick's events, in the order that they happened.</summary>
        public Value Events
        {
            get
            {
                lock (handle)
                {
                    WorldHandle live = Live;
                    return events ?? (events = Value.Read(Native.muster_world_events(live)));
                }
            }
        }

        /// <summary>An actor, dead or alive, or null.</summary>
        public Value FindActor(string id)
        {
            lock (handle)
            {
                IntPtr actor = Native.muster_world_actor(Live, Utf8.Encode(id, ""));
                return actor == IntPtr.Zero ? null : Value.Read(actor);
            }
        }

        /// <summary>Every actor, dead or alive, in spawn order.</summary>
        public Value ListActors()
        {
            lock (handle) return Value.Read(Native.muster_world_actors(Live));
        }

        /// <summary>Any op by name, with the fields that it has in JSON. A field is null, a bool,
        /// a number, a string, a <see cref="Vector"/>, a <see cref="Value"/>, or an IDictionary or
        /// IEnumerable of those. Like every op, it is checked now and applied by the next tick.
        /// </summary>
        public void Send(string op, IDictionary fields = null)
        {
            Value copy = Value.From(fields, "", 0);
            lock (handle)
            {
                Native.muster_op_begin(Live, Utf8.Encode(op, "/op"));
                copy.WriteMembers(handle, "");
                Check(Native.muster_op_send(handle));
            }
        }

        /// <summary>Adds an actor, on its archetype's team unless `team` is given.</summary>
        public void SendSpawn(string id, string archetype, Vector position, string team = null)
        {
            lock (handle)
                Check(Native.muster_send_spawn(
                    Live, Utf8.Encode(id, "/id"), Utf8.Encode(archetype, "/archetype"),
                    Utf8.Encode(team, "/team"), position));
        }

        /// <summary>Removes an actor.</summary>
        public void SendDespawn(string id)
        {
            lock (handle) Check(Native.muster_send_despawn(Live, Utf8.Encode(id, "/id")));
        }

        /// <summary>Moves one actor.</summary>
        public void SendMove(string id, Vector position) =>
            SendMove(new[] { new KeyValuePair<string, Vector>(id, position) });

        /// <summary>Moves many actors, by id, in one op.</summary>
        public void SendMove(IEnumerable<KeyValuePair<string, Vector>> positions)
        {
            if (positions == null)
                throw new ArgumentNullException(nameof(positions));
            using (var pins = new Pins())
            {
                var ids = new List<IntPtr>();
                var places = new List<Vector>();
                foreach (var each in positions)
                {
                    ids.Add(pins.Add(Utf8.Encode(each.Key, "/positions")));
                    places.Add(each.Value);
                }
                lock (handle)
                    Check(Native.muster_send_move(Live, Native.Size(ids.Count), ids.ToArray(),
                                                  places.ToArray()));
            }
        }

        /// <summary>Sets one of an actor's attributes.</summary>
        public void SendAttribute(string id, string attribute, double value)
        {
            lock (handle)
                Check(Native.muster_send_attribute(Live, Utf8.Encode(id, "/id"),
                                                   Utf8.Encode(attribute, "/attributes"), value));
        }

        /// <summary>Adds a tag to an actor, or removes it.</summary>
        public void SendTag(string id, string tag, bool present)
        {
            string pointer = present ? "/add_tags/0" : "/remove_tags/0";
            lock (handle)
                Check(Native.muster_send_tag(Live, Utf8.Encode(id, "/id"),
                                             Utf8.Encode(tag, pointer), Native.Bool(present)));
        }

        /// <summary>Says whom an actor aims at. Null is nobody.</summary>
        public void SendAim(string id, string target)
        {
            lock (handle)
                Check(Native.muster_send_aim(Live, Utf8.Encode(id, "/id"),
                                             Utf8.Encode(target, "/aims_at")));
        }

        /// <summary>A player's order.</summary>
        public void SendIssue(string unit, string command, string target = null,
                              Vector? location = null)
        {
            lock (handle)
                Check(Native.muster_send_issue(
                    Live, Utf8.Encode(unit, "/unit"), Utf8.Encode(command, "/command"),
                    Utf8.Encode(target, "/target"),
                    location.HasValue ? new[] { location.Value } : null));
        }

        /// <summary>Ends the execution that a `command_started` event gave: as succeeded, or as
        /// failed for the reason `failure`.</summary>
        public void SendComplete(string unit, long execution, string failure = null)
        {
            lock (handle)
                Check(Native.muster_send_complete(Live, Utf8.Encode(unit, "/unit"), execution,
                                                  Utf8.Encode(failure, "/reason")));
        }

        /// <summary>Reports one of the match's outcomes, such as "won".</summary>
        public void SendOutcome(string name, double value)
        {
            lock (handle)
                Check(Native.muster_send_outcome(Live, Utf8.Encode(name, "/outcomes"), value));
        }

        /// <summary>Raises a signal.</summary>
        public void SendSignal(string name)
        {
            lock (handle) Check(Native.muster_send_signal(Live, Utf8.Encode(name, "/name")));
        }

        /// <summary>Marks the next tick for people to find.</summary>
        public void SendBookmark(string text)
        {
            lock (handle) Check(Native.muster_send_bookmark(Live, Utf8.Encode(text, "/text")));
        }

        /// <summary>A saved game: the world as of its last tick, with its scenario.</summary>
        public byte[] Save()
        {
            lock (handle) return Copy(Native.muster_world_save(Live, out UIntPtr size), size);
        }

        /// <summary>Keeps the latest ticks in a ring of about so many bytes, up to 1 GiB, in place
        /// of any that it had. 0 keeps none.</summary>
        public void KeepRing(int size)
        {
            if (size < 0)
                throw new MusterException("out_of_range", "a ring's size can't be negative");
            lock (handle) Check(Native.muster_tape_keep(Live, Native.Size(size)));
        }

        /// <summary>What the ring holds, as a whole tape.</summary>
        public byte[] SaveRing()
        {
            lock (handle) return Copy(Native.muster_tape_save(Live, out UIntPtr size), size);
        }

        /// <summary>Begins a tape whose bytes are taken as they are made, in place of any stream
        /// that it had.</summary>
        public void BeginStream()
        {
            lock (handle) Check(Native.muster_tape_stream(Live));
        }

        /// <summary>The stream's bytes since the last take, of which there may be none.</summary>
        public byte[] TakeStream()
        {
            lock (handle) return Copy(Native.muster_tape_take(Live, out UIntPtr size), size);
        }

        /// <summary>Ends the stream. Take its last bytes after this.</summary>
        public void EndStream()
        {
            lock (handle) Check(Native.muster_tape_end(Live));
        }

        WorldHandle Live =>
            handle.IsClosed ? throw new ObjectDisposedException(nameof(World)) : handle;

        static long OrNow(long? wallMs) =>
            wallMs ?? Math.Max(0, DateTimeOffset.UtcNow.ToUnixTimeMilliseconds());

        void Check(byte done)
        {
            if (done == 0)
                throw Native.ReadError(Native.muster_world_error(handle));
        }

        byte[] Copy(IntPtr bytes, UIntPtr size)
        {
            Check(Native.Bool(bytes != IntPtr.Zero));
            var copy = new byte[size.ToUInt64()];
            Marshal.Copy(bytes, copy, 0, copy.Length);
            return copy;
        }
    }

    sealed class WorldHandle : SafeHandle
    {
        public WorldHandle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        public void Own(IntPtr world) => SetHandle(world);

        protected override bool ReleaseHandle()
        {
            Native.muster_world_destroy(handle);
            return true;
        }
    }

    // Keeps arrays still while C has pointers to them.
    sealed class Pins : IDisposable
    {
        readonly List<GCHandle> pins = new List<GCHandle>();

        public IntPtr Add(Array array)
        {
            if (array == null)
                return IntPtr.Zero;
            GCHandle pin = GCHandle.Alloc(array, GCHandleType.Pinned);
            pins.Add(pin);
            return pin.AddrOfPinnedObject();
        }

        public void Dispose()
        {
            foreach (GCHandle pin in pins)
                pin.Free();
        }
    }

    // The runtimes' own marshalling of strings varies by platform, and changes what it can't pass.
    static class Utf8
    {
        static readonly Encoding Strict = new UTF8Encoding(false, true);

        public static byte[] Encode(string text, string pointer)
        {
            if (text == null)
                return null;
            if (text.IndexOf('\0') >= 0)
                throw new MusterException("bad_text", "the text has a NUL in it", pointer);
            try
            {
                var bytes = new byte[Strict.GetByteCount(text) + 1];
                Strict.GetBytes(text, 0, text.Length, bytes, 0);
                return bytes;
            }
            catch (EncoderFallbackException)
            {
                throw new MusterException("bad_text", "the text has a lone surrogate", pointer);
            }
        }

        public static string Read(IntPtr text)
        {
            int length = 0;
            while (Marshal.ReadByte(text, length) != 0)
                length++;
            var bytes = new byte[length];
            Marshal.Copy(text, bytes, 0, length);
            return Encoding.UTF8.GetString(bytes);
        }
    }

    // muster.h. A C bool is a byte here, since the runtimes take a C# bool for four.
    static class Native
    {
#if (UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "muster";
#endif
        const CallingConvention Cdecl = CallingConvention.Cdecl;

        const int MessageOffset = 64, PointerOffset = MessageOffset + 640; // in a muster_error
        public const int ErrorSize = PointerOffset + 640;

        [StructLayout(LayoutKind.Sequential)]
        public struct WorldDef
        {
            public UIntPtr size;
            public IntPtr data;
            public UIntPtr data_size;
            public long seed;
            public long wall_ms;
            public IntPtr labels;
            public UIntPtr label_count;
            public IntPtr plugins;
            public UIntPtr plugin_count;
        }

        public static byte Bool(bool flag) => flag ? (byte)1 : (byte)0;

        public static UIntPtr Size(int size) => new UIntPtr((uint)size);

        public static MusterException ReadError(IntPtr error) =>
            new MusterException(Utf8.Read(error), Utf8.Read(error + MessageOffset),
                                Utf8.Read(error + PointerOffset));

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr muster_version();
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr muster_world_create(ref WorldDef def, IntPtr error);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void muster_world_destroy(IntPtr world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr muster_world_error(WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_world_tick(
            WorldHandle world, double seconds, long wall_ms);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_world_finish(WorldHandle world, long wall_ms);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long muster_world_last_tick(WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double muster_world_time(WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern ulong muster_world_hash(WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr muster_world_save(WorldHandle world, out UIntPtr size);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_send_spawn(
            WorldHandle world, byte[] id, byte[] archetype, byte[] team, Vector position);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_send_despawn(WorldHandle world, byte[] id);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_send_move(
            WorldHandle world, UIntPtr count, IntPtr[] ids, Vector[] positions);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_send_attribute(
            WorldHandle world, byte[] id, byte[] attribute, double value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_send_tag(
            WorldHandle world, byte[] id, byte[] tag, byte present);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_send_aim(WorldHandle world, byte[] id, byte[] target);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_send_issue(
            WorldHandle world, byte[] unit, byte[] command, byte[] target, Vector[] location);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_send_complete(
            WorldHandle world, byte[] unit, long execution, byte[] failure);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_send_outcome(WorldHandle world, byte[] name, double value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_send_signal(WorldHandle world, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_send_bookmark(WorldHandle world, byte[] text);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void muster_op_begin(WorldHandle world, byte[] op);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void muster_op_text(WorldHandle world, byte[] key, byte[] text);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void muster_op_number(WorldHandle world, byte[] key, double number);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void muster_op_flag(WorldHandle world, byte[] key, byte flag);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void muster_op_list(WorldHandle world, byte[] key);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void muster_op_object(WorldHandle world, byte[] key);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void muster_op_close(WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_op_send(WorldHandle world);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr muster_world_results(WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr muster_world_events(WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr muster_world_actor(WorldHandle world, byte[] id);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr muster_world_actors(WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern ValueKind muster_value_kind_of(IntPtr value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern UIntPtr muster_value_count(IntPtr value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr muster_value_at(IntPtr value, UIntPtr index);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr muster_value_key(IntPtr value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr muster_value_text(IntPtr value, IntPtr key);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double muster_value_number(IntPtr value, IntPtr key);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_value_flag(IntPtr value, IntPtr key);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_tape_keep(WorldHandle world, UIntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr muster_tape_save(WorldHandle world, out UIntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_tape_stream(WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte muster_tape_end(WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr muster_tape_take(WorldHandle world, out UIntPtr size);
    }
}
