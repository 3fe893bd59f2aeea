// examples/c/brawl.c in C#. Knights fight orcs until one side is left. The game moves them and
// deals the blows, Muster says whom each attacks, and the fight goes on a tape as it is played.
//
//     mcs examples/csharp/Brawl.cs examples/csharp/Muster.cs -out:brawl.exe
//     muster compile examples/c/scenario.json -o scenario.bin
//     mono brawl.exe scenario.bin brawl.tape
//     muster import brawl.tape
using System;
using System.Collections.Generic;
using System.IO;
using Muster;

sealed class Brawl
{
    const int Knights = 6, Fighters = 15, StepCm = 17, ReachCm = 150, TicksMax = 6000;

    sealed class Fighter
    {
        public string Id;
        public bool IsKnight;
        public int XCm, YCm, Health;
        public Fighter Target;
        public long Execution; // of its attack

        public Vector Place => new Vector(XCm / 100.0, YCm / 100.0);
    }

    readonly World world;
    readonly Stream tape;
    readonly List<Fighter> fighters = new List<Fighter>();

    Brawl(World world, Stream tape)
    {
        this.world = world;
        this.tape = tape;
    }

    void Spawn(int number)
    {
        bool knight = number < Knights;
        string archetype = knight ? "knight" : "orc";
        var who = new Fighter
        {
            Id = $"{archetype}-{number}",
            IsKnight = knight,
            XCm = (knight ? -1500 : 1500) + number * 370 % 900,
            YCm = number * 730 % 2000,
            Health = 100,
        };
        fighters.Add(who);
        world.SendSpawn(who.Id, archetype, who.Place);
        world.SendAttribute(who.Id, "health", who.Health);
    }

    Fighter Find(Value id) => fighters.Find(each => each.Id == id.Text);

    void Obey(Value happened)
    {
        Fighter who = Find(happened["unit"]);
        long execution = happened["execution"].Integer;
        if (who != null && happened.Type == "command_started")
        {
            who.Target = Find(happened["target"]);
            who.Execution = execution;
        }
        else if (who != null && happened.Type == "command_ended" && who.Execution == execution)
        {
            who.Target = null;
        }
    }

    static int StepToward(int gapCm) => Math.Max(-StepCm, Math.Min(gapCm, StepCm));

    void Act(Fighter who)
    {
        Fighter foe = who.Target;
        if (who.Health <= 0 || foe == null || foe.Health <= 0)
            return;
        if (Math.Abs(foe.XCm - who.XCm) + Math.Abs(foe.YCm - who.YCm) > ReachCm)
        {
            who.XCm += StepToward(foe.XCm - who.XCm);
            who.YCm += StepToward(foe.YCm - who.YCm);
            world.SendMove(who.Id, who.Place);
        }
        else if ((foe.Health -= who.IsKnight ? 2 : 1) > 0)
        {
            world.SendAttribute(foe.Id, "health", foe.Health);
        }
        else
        {
            world.SendComplete(who.Id, who.Execution);
            world.SendDespawn(foe.Id);
        }
    }

    int Standing(bool knights) =>
        fighters.FindAll(each => each.IsKnight == knights && each.Health > 0).Count;

    // With this after each tick, a crash loses at most the tick that was under way.
    void WriteTape()
    {
        byte[] bytes = world.TakeStream();
        tape.Write(bytes, 0, bytes.Length);
        tape.Flush();
    }

    void Play()
    {
        world.BeginStream();
        for (int i = 0; i < Fighters; i++)
            Spawn(i);

        do
        {
            fighters.ForEach(Act);
            world.Tick(0.1);
            foreach (Value happened in world.Events)
                Obey(happened);
            WriteTape();
        } while (Standing(knights: true) > 0 && Standing(knights: false) > 0 &&
                 world.LastTick < TicksMax);

        world.SendOutcome("knights_standing", Standing(knights: true));
        world.Finish();
        WriteTape();
        Console.WriteLine($"{Standing(knights: true)} knights and {Standing(knights: false)} " +
                          $"orcs stand after tick {world.LastTick}, hash {world.Hash:x16}");
    }

    static int Fail(string what, string why)
    {
        Console.Error.WriteLine($"brawl: {what}: {why}");
        return 1;
    }

    static int Main(string[] words)
    {
        if (words.Length != 2)
            return Fail("usage", "brawl COMPILED_SCENARIO TAPE");
        try
        {
            using (var world = new World(File.ReadAllBytes(words[0])))
            using (Stream tape = File.Create(words[1]))
                new Brawl(world, tape).Play();
            return 0;
        }
        catch (MusterException error)
        {
            return Fail(error.Code, error.Message);
        }
        catch (Exception error) when (error is IOException || error is UnauthorizedAccessException)
        {
            return Fail("a file", error.Message);
        }
    }
}
