// Checks of examples/csharp/Muster.cs, for test_csharp.py: checks.exe COMPILED_SCENARIO CHECK
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;
using Muster;
using Fields = System.Collections.Generic.Dictionary<string, object>;

static class WrapperChecks
{
    static byte[] scenario;

    static void Main(string[] words)
    {
        scenario = File.ReadAllBytes(words[0]);
        typeof(WrapperChecks).GetMethod(words[1]).Invoke(null, null);
    }

    static void Equal<T>(T expected, T got)
    {
        if (!EqualityComparer<T>.Default.Equals(expected, got))
            throw new Exception($"expected {expected}, got {got}");
    }

    static T Throws<T>(Action call) where T : Exception
    {
        try
        {
            call();
        }
        catch (T error)
        {
            return error;
        }
        throw new Exception($"expected a {typeof(T)}");
    }

    static void Refused(string code, string pointer, Action call)
    {
        MusterException error = Throws<MusterException>(call);
        Equal($"{code} at {pointer}", $"{error.Code} at {error.Pointer}");
        Equal(true, error.Message.Length > 0);
    }

    static World Duel(string knight = "k", string orc = "o")
    {
        var world = new World(scenario);
        world.SendSpawn(knight, "knight", new Vector(1.5, -2.25, 3));
        world.SendSpawn(orc, "orc", new Vector(10, 0));
        world.Tick(0.25);
        world.SendAttribute(knight, "health", 99.5);
        world.SendAttribute(orc, "health", 100);
        world.Tick(0.25); // in which the sessions plan
        return world;
    }

    static void Walk(World world, int ticks)
    {
        for (int i = 0; i < ticks; i++)
        {
            world.SendMove("k", new Vector(world.LastTick % 50 / 8.0, 0));
            world.Tick(0.1);
        }
    }

    static void Rebuilds(World world, byte[] bytes)
    {
        using (var again = new World(bytes))
            Equal($"{world.LastTick} {world.Hash}", $"{again.LastTick} {again.Hash}");
    }

    public static void Values()
    {
        World world = Duel();
        Value knight = world.FindActor("k"), events = world.Events, results = world.Results;
        Equal(0.5, world.Time);
        Equal(null, world.FindActor("nobody"));
        Equal("k o", string.Join(" ", world.ListActors().Select(actor => actor["id"].Text)));
        world.SendDespawn("nobody");
        world.Tick(1);
        Value rejected = world.Results.Single();
        world.Dispose();

        Equal(2, results.Count);
        Equal(true, results.All(result => result["result"].Text == "ok"));
        Equal("{\"result\":\"rejected\",\"reason\":\"unknown_actor\"}", rejected.ToString());
        Value started = events.First(each => each.Type == "command_started" &&
                                             each["unit"].Text == "k");
        Equal("o", started["target"].Text);
        Equal(true, started["execution"].Integer > 0);
        Equal(knight["execution"].Integer, started["execution"].Integer);
        Equal(new Vector(1.5, -2.25, 3), knight["position"].Vector.Value);
        Equal(99.5, knight["attributes"]["health"].Number);
        Equal("health", knight["attributes"].Keys.Single());
        Equal(true, knight["role"].IsNull && knight["no"]["such"][3].IsNull && knight[-1].IsNull);
        Equal(null, knight["tags"].Vector);
        Equal(null, knight["position"].Text);
        Equal(0, knight["id"].Number);
    }

    public static void TypedSends()
    {
        using (World typed = Duel(), named = Duel())
        {
            Action<Action, string, Fields> same = (send, op, fields) =>
            {
                send();
                named.Send(op, fields);
                typed.Tick(0.1);
                named.Tick(0.1);
                Equal($"{named.Results} {named.Events} {named.ListActors()} {named.Hash}",
                      $"{typed.Results} {typed.Events} {typed.ListActors()} {typed.Hash}");
            };
            var place = new Vector(4, 5, 6);
            same(() => typed.SendSpawn("x", "orc", place, "green"), "spawn", new Fields
                { ["id"] = "x", ["archetype"] = "orc", ["team"] = "green", ["position"] = place });
            same(() => typed.SendSpawn("y", null, place), "spawn",
                 new Fields { ["id"] = "y", ["position"] = new[] { 4f, 5f, 6f } });
            var places = new Dictionary<string, Vector> { ["k"] = place, ["x"] = new Vector(7, 8) };
            same(() => typed.SendMove(places), "move", new Fields { ["positions"] = places });
            same(() => typed.SendAttribute("k", "health", 7.5), "update",
                 new Fields { ["id"] = "k", ["attributes"] = new Fields { ["health"] = 7.5m } });
            same(() => typed.SendTag("k", "A.B", true), "update",
                 new Fields { ["id"] = "k", ["add_tags"] = new HashSet<string> { "A.B" } });
            same(() => typed.SendTag("k", "A.B", false), "update",
                 new Fields { ["id"] = "k", ["remove_tags"] = named.FindActor("k")["tags"] });
            foreach (string target in new[] { "o", null })
                same(() => typed.SendAim("y", target), "update",
                     new Fields { ["id"] = "y", ["aims_at"] = target });
            foreach (string failure in new[] { "tired", null })
            {
                Vector? location = failure == null ? place : (Vector?)null;
                var issue = new Fields { ["unit"] = "k", ["command"] = "attack", ["target"] = "x" };
                if (location != null)
                    issue["location"] = location;
                same(() => typed.SendIssue("k", "attack", "x", location), "issue", issue);
                long execution = typed.FindActor("k")["execution"].Integer;
                var complete = new Fields { ["unit"] = "k", ["execution"] = execution };
                complete["result"] = failure == null ? "succeeded" : "failed";
                if (failure != null)
                    complete["reason"] = failure;
                same(() => typed.SendComplete("k", execution, failure), "complete", complete);
                Equal("ok", typed.Results[0]["result"].Text);
            }
            same(() => typed.SendOutcome("won", 1.5), "report",
                 new Fields { ["outcomes"] = new Fields { ["won"] = 1.5 } });
            same(() => typed.SendSignal("go"), "signal", new Fields { ["name"] = "go" });
            same(() => typed.SendBookmark("here"), "bookmark", new Fields { ["text"] = "here" });
            same(() => typed.SendDespawn("x"), "despawn", new Fields { ["id"] = "x" });
            foreach (string op in new[] { "begin_world_update", "end_world_update" })
                same(() => typed.Send(op), op, new Fields());

            foreach (bool flag in new[] { true, false })
            {
                named.Send("spawn", new Fields
                    { ["id"] = $"{flag}", ["archetype"] = "orc", ["commandable"] = flag });
                named.SendIssue($"{flag}", "attack", "k");
                named.Tick(0.1);
                Equal(flag, named.Results[1]["result"].Text == "started");
            }
        }
    }

    public static void Errors()
    {
        Throws<ArgumentNullException>(() => new World(null));
        Refused("cut_short", "", () => new World(new byte[0]));
        Refused("cut_short", "", () => new World(scenario.Take(40).ToArray()));
        Refused("out_of_range", "", () => new World(scenario, seed: -1));
        using (World world = Duel(), untouched = Duel())
        {
            Action<object> place = at => world.Send("spawn", new Fields { ["position"] = at });
            var cycle = new List<object>();
            cycle.Add(cycle);
            Refused("unknown_value", "/op", () => world.Send("spwan"));
            Refused("unknown_key", "/é~1", () => world.Send("signal", new Fields { ["é/"] = 1 }));
            Refused("not_finite", "/positions/k/1",
                    () => world.SendMove("k", new Vector(0, double.NaN)));
            Refused("wrong_type", "/id", () => world.SendDespawn(null));
            Refused("wrong_type", "/positions", () => world.SendMove(null, new Vector()));
            Refused("wrong_type", "/position", () => place(new Dictionary<int, int> { [1] = 2 }));
            foreach (object odd in new[] { new object(), DayOfWeek.Monday, 'c', DateTime.Now })
                Refused("wrong_type", "/position/1", () => place(new[] { 0, odd }));
            Refused("too_deep", "/position" + string.Concat(Enumerable.Repeat("/0", 64)),
                    () => place(cycle));
            Refused("not_finite", "/dt", () => world.Tick(double.PositiveInfinity));
            Equal(0, world.Events.Count);
            Refused("out_of_range", "", () => world.Tick(0.1, wallMs: -1));
            Refused("out_of_range", "", () => world.KeepRing(-1));
            Refused("out_of_range", "", () => world.KeepRing(int.MaxValue));
            Refused("no_tape", "", () => world.SaveRing());
            Refused("no_tape", "", () => world.TakeStream());
            Refused("no_tape", "", world.EndStream);
            Walk(world, 1);
            Walk(untouched, 1);
            Equal(untouched.Hash, world.Hash);

            world.SendSignal("late");
            Refused("ops_waiting", "", () => world.Finish());
            world.Tick(0.1);
            world.Finish();
            Refused("world_finished", "", () => world.SendSignal("later"));
        }
    }

    public static void LargeIntegers()
    {
        const long largest = (1L << 53) - 1;
        using (var world = new World(scenario))
        {
            foreach (object id in new object[]
                     { largest + 2, -largest - 2, long.MinValue, ulong.MaxValue, largest + 2m })
                Refused("out_of_range", "/id",
                        () => world.Send("spawn", new Fields { ["id"] = id }));
            Refused("out_of_range", "/execution", () => world.SendComplete("k", largest + 2));
            world.Send("spawn", new Fields { ["id"] = largest });
            world.Tick(0.1);
            Equal("9007199254740991", world.ListActors().Single()["id"].Text);
        }
    }

    public static void Text()
    {
        const string knight = "Ærø-騎士", orc = "орк-👹";
        using (World world = Duel(knight, orc))
        {
            Equal(orc, world.FindActor(knight)["target"].Text);
            world.SendMove(orc, new Vector(9, 9));
            world.SendBookmark("\"é\\\n");
            foreach (string bad in new[] { orc + "\0x", "\ud83d", "a\udc79b" })
            {
                Refused("bad_text", "/id", () => world.SendDespawn(bad));
                Refused("bad_text", "/positions", () => world.SendMove(bad, new Vector()));
                Refused("bad_text", "", () => world.FindActor(bad));
                Refused("bad_text", "", () => world.Send("signal", new Fields { [bad] = 1 }));
                Refused("bad_text", "/tags/1", () => world.Send(
                    "update", new Fields { ["id"] = orc, ["tags"] = new[] { "A", bad } }));
                Refused("bad_text", "/labels/a~1b", () => new World(
                    scenario, labels: new Dictionary<string, string> { ["a/b"] = bad }));
            }
            world.Tick(0.1);
            Equal(2, world.Results.Count);
            Equal(new Vector(9, 9), world.FindActor(orc)["position"].Vector.Value);
            Equal("\"\\\"é\\\\\\u000a\"",
                  world.Events.Single(each => each.Type == "bookmark")["text"].ToString());
        }
    }

    public static void Cultures()
    {
        Func<string, string> play = culture =>
        {
            CultureInfo.CurrentCulture = new CultureInfo(culture);
            using (World world = Duel("I", "i"))
            {
                world.Send("move", new Fields
                    { ["positions"] = new Fields { ["i"] = new object[] { -1.5m, 2.5f, 1000 } } });
                world.Tick(0.1);
                Equal("[-1.5,2.5,1000]", world.FindActor("i")["position"].Vector.ToString());
                return $"{world.ListActors()} {world.Hash:x16}";
            }
        };
        foreach (string culture in new[] { "tr-TR", "sv-SE", "de-DE" })
            Equal(play(""), play(culture));
        Equal("1,5", 1.5.ToString());
    }

    public static void SavedGames()
    {
        using (World world = Duel())
        {
            Walk(world, 20);
            byte[] saved = world.Save();
            Walk(world, 20);
            using (var restored = new World(saved))
            {
                Equal(22, restored.LastTick);
                Walk(restored, 20);
                Equal(world.Hash, restored.Hash);
            }
            Refused("bad_def", "", () => new World(saved, seed: 1));
        }
    }

    public static void SeedsLabelsAndWallTime()
    {
        Func<World, string> save = world =>
        {
            using (world)
                return Convert.ToBase64String(world.Save());
        };
        string plain = save(new World(scenario, wallMs: 5));
        Equal(plain, save(new World(scenario, wallMs: 5)));
        Equal(false, plain == save(new World(scenario, seed: 1L << 40, wallMs: 5)));
        var labels = new Dictionary<string, string> { ["build"] = "7", ["map"] = "Ærø" };
        using (var world = new World(scenario, labels: labels, wallMs: 5))
            Equal(true, System.Text.Encoding.UTF8.GetString(world.Save()).Contains("Ærø"));

        long before = DateTimeOffset.UtcNow.ToUnixTimeMilliseconds();
        var timed = new World(scenario);
        long after = DateTimeOffset.UtcNow.ToUnixTimeMilliseconds();
        string now = save(timed);
        Equal(true, Enumerable.Range(0, (int)(after - before) + 1)
                        .Any(ms => now == save(new World(scenario, wallMs: before + ms))));
    }

    public static void Tapes()
    {
        using (World world = Duel())
        {
            world.KeepRing(4096);
            world.BeginStream();
            var stream = new List<byte>();
            for (int i = 0; i < 30; i++)
            {
                Walk(world, 100);
                stream.AddRange(world.TakeStream());
            }
            Equal(0, world.TakeStream().Length);
            world.EndStream();
            stream.AddRange(world.TakeStream());
            Rebuilds(world, stream.ToArray());
            Rebuilds(world, world.SaveRing());
            Equal(true, world.SaveRing().Length < stream.Count / 2);
            world.KeepRing(0);
            Refused("no_tape", "", () => world.SaveRing());
        }
    }

    public static void Disposal()
    {
        World world = Duel();
        Equal(true, world.Events.Count > 0 && world.Results.Count > 0);
        world.Dispose();
        world.Dispose();
        foreach (MethodInfo method in typeof(World).GetMethods())
        {
            if (method.DeclaringType != typeof(World) || method.IsStatic ||
                method.Name == "Dispose")
                continue;
            object[] arguments = method.GetParameters()
                .Select(each => each.Name == "positions" ? new Dictionary<string, Vector>() : null)
                .ToArray<object>();
            Equal(typeof(ObjectDisposedException), Throws<TargetInvocationException>(
                () => method.Invoke(world, arguments)).InnerException.GetType());
        }
    }

    public static void EnumeratorsThatUseTheWorld()
    {
        World world = Duel();
        Action<Action> tag = meanwhile => world.Send("update", new Fields
        {
            ["id"] = "k",
            ["tags"] = new[] { "A", "B" }.Select(each => { meanwhile(); return each; }),
        });
        tag(() => world.SendSignal("go"));
        world.Tick(0.1);
        Equal(3, world.Results.Count);
        Equal("[\"A\",\"B\"]", world.FindActor("k")["tags"].ToString());
        Throws<ObjectDisposedException>(() => tag(world.Dispose));
    }

    public static void Threads()
    {
        World world = Duel();
        Task[] players = Enumerable.Range(0, 4).Select(_ => Task.Factory.StartNew(() =>
            Throws<ObjectDisposedException>(() =>
            {
                for (;;)
                {
                    world.Send("update", new Fields { ["id"] = "k", ["tags"] = new[] { "A" } });
                    Walk(world, 1);
                    Equal(true, world.Results.All(result => result["result"].Text == "ok"));
                    Equal("o", world.ListActors()[1]["id"].Text);
                    Refused("wrong_type", "/id", () => world.SendDespawn(null));
                    Refused("no_tape", "", () => world.SaveRing());
                    new World(world.Save()).Dispose();
                }
            }), TaskCreationOptions.LongRunning)).ToArray<Task>();
        while (world.LastTick < 500 && !players.Any(player => player.IsCompleted))
            Thread.Sleep(1);
        world.Dispose();
        Task.WaitAll(players);
    }

    delegate IntPtr Reallocate(IntPtr memory, IntPtr size, IntPtr context);
    delegate void Release(IntPtr memory, IntPtr context);

    [DllImport("muster")]
    static extern byte muster_set_heap(IntPtr[] heap);

    static int blocks;

    static readonly Reallocate CountedReallocate = (memory, size, _) =>
    {
        if (memory != IntPtr.Zero)
            return Marshal.ReAllocHGlobal(memory, size);
        Interlocked.Increment(ref blocks);
        return Marshal.AllocHGlobal(size);
    };

    static readonly Release CountedRelease = (memory, _) =>
    {
        Interlocked.Decrement(ref blocks);
        Marshal.FreeHGlobal(memory);
    };

    public static void Collection()
    {
        Equal(1, muster_set_heap(new[]
        {
            Marshal.GetFunctionPointerForDelegate(CountedReallocate),
            Marshal.GetFunctionPointerForDelegate(CountedRelease), IntPtr.Zero, IntPtr.Zero,
        }));
        using (Duel())
            Equal(true, blocks > 0);
        Equal(0, blocks);

        // On a thread that ends, since Mono takes anything on a stack for a reference.
        var careless = new Thread(() =>
        {
            string expected = Duel().ListActors().ToString();
            for (int i = 0; i < 200; i++)
                Equal(expected, new World(Duel().Save()).ListActors().ToString());
        });
        careless.Start();
        while (!careless.Join(1))
            GC.Collect();
        for (int i = 0; i < 100 && Volatile.Read(ref blocks) != 0; i++)
        {
            Thread.Sleep(10);
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        Equal(0, blocks);
    }
}
