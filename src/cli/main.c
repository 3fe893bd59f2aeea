/* Reads the command line, and runs the subcommand. */
#include "base/nearest.h"
#include "cli/cli.h"
#include "cli/quantities.h"
#include "engine/world/world.h"
#include "history/list.h"
#include "run/log.h"
#include "run/plugins.h"
#include "store/schema.h"

#include <signal.h>
#include <stdio.h>

static const subcommand *const subcommands[] = {
    &serve_command,  &demo_command,   &run_command,   &check_command,
    &replay_command, &sql_command,    &why_command,   &findings_command,
    &clip_command,   &import_command, &fork_command,  &compare_command,
    &report_command, &level_command,  &prune_command, &backup_command};

static const struct {
    const char *name, *value, *help;
} flags[FLAGS] = {
    [FLAG_DB] = {"--db", "FILE", "The store (" DEFAULT_DB ")"},
    [FLAG_LISTEN] = {"--listen", "HOST:PORT",
                     "Loopback, unless there is a token; port 0 picks one (127.0.0.1:7878)"},
    [FLAG_TOKEN_FILE] = {"--token-file", "FILE", "Holds the token that every request then needs"},
    [FLAG_ALLOW_HOST] = {"--allow-host", "NAMES", "More names for this machine, with commas"},
    [FLAG_TIMEOUT] = {"--timeout", "N", "Seconds that a client has to send a request (300)"},
    [FLAG_MAX_LOG] = {"--max-log", "N",
                      "MiB of write-ahead log that another program may hold (1024)"},
    [FLAG_SYNC] = {"--sync", "MODE", "`full` also survives a power cut, but is slower (normal)"},
    [FLAG_MAX_SIZE] = {"--max-size", "SIZE", "Delete the oldest history to stay within, say, 20G"},
    [FLAG_KEEP] = {"--keep", "DURATION", "Delete history that is older than, say, 36h or 14d"},
    [FLAG_TICKS] = {"--ticks", "N", "How many ticks to play after tick 0 (the scenario's)"},
    [FLAG_SEED] = {"--seed", "N", "In place of the scenario's seed"},
    [FLAG_WORLD] = {"--world", "N", "A world's id"},
    [FLAG_SESSION] = {"--session", "N", "A session's id"},
    [FLAG_FROM] = {"--from", "N", "The first tick"},
    [FLAG_TO] = {"--to", "N", "The last tick"},
    [FLAG_SINCE] = {"--since", "TIME", "The first tick, by the wall clock (RFC 3339)"},
    [FLAG_UNTIL] = {"--until", "TIME", "The last tick, by the wall clock"},
    [FLAG_TICK] = {"--tick", "N", "The tick"},
    [FLAG_AT] = {"--at", "TIME", "The tick, by the wall clock (RFC 3339)"},
    [FLAG_BEFORE] = {"--before", "N", "This tick and every later one are kept"},
    [FLAG_UNIT] = {"--unit", "ID", "A unit"},
    [FLAG_TARGET] = {"--target", "ID", "A target"},
    [FLAG_KIND] = {"--kind", "KIND", "Only findings of this kind"},
    [FLAG_THRESHOLDS] = {"--thresholds", "LIST",
                         "In place of the defaults: KIND.NAME=N, with commas"},
    [FLAG_PATCH] = {"--patch", "FILE", "The changes to make: {tick?, ops}"},
    [FLAG_EXPECT] = {"--expect", "FILE", "Expectations, in place of the scenario's"},
    [FLAG_JUNIT] = {"--junit", "FILE", "Also write the results as JUnit XML"},
    [FLAG_UP] = {"--up", "AXIS", "Which is up in an .obj file: y or z (y)"},
    [FLAG_SCALE] = {"--scale", "NUMBER", "Multiplies an .obj file's numbers (1)"},
    [FLAG_SCEN] = {"--scen", "FILE", "Compare paths with a Moving AI list of problems"},
    [FLAG_OUTPUT] = {"-o", "FILE", "The file to write"},
    [FLAG_PLUGIN] = {"--plugin", "FILE", "Load a plug-in; it may be given again"},
    [FLAG_JSON] = {"--json", NULL, "Print JSON"},
};

static void print_overview(FILE *out) {
    fputs("usage: muster COMMAND [options]\n\n"
          "Runs tactical-assignment sessions, records every tick, and replays them.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        fprintf(out, "  %-8s %s\n", subcommands[i]->name, subcommands[i]->summary);
    fputs(
        "\n`muster COMMAND --help` has each one's options, and `muster --version` the versions.\n",
        out);
}

static void print_help(const subcommand *command) {
    printf("usage: muster %s [options]%s\n\n%s\n\n", command->name, command->operands,
           command->summary);
    for (flag_id flag = 0; flag < FLAGS; flag++)
        if (command->flags & (UINT64_C(1) << flag))
            printf("  %-12s %-10s %s\n", flags[flag].name,
                   flags[flag].value ? flags[flag].value : "", flags[flag].help);
    printf("\nexample: %s\n", command->example);
}

static status find_flag(const subcommand *command, const char *word, flag_id *out, error *error) {
    size_t length = strcspn(word, "=");
    nearest near = {.given = word};
    for (*out = 0; *out < FLAGS; ++*out) {
        if (!(command->flags & (UINT64_C(1) << *out)))
            continue;
        if (strncmp(flags[*out].name, word, length) == 0 && !flags[*out].name[length])
            return STATUS_OK;
        nearest_offer(&near, flags[*out].name);
    }
    return REFUSE(error, "usage", "%s has no option %.*s%s", command->name, (int)length, word,
                  nearest_hint(&near));
}

/* Moves `*words` past the flag's value, if that is the next word. */
static status take_flag(const subcommand *command, char ***words, arguments *out, error *error) {
    flag_id flag;
    TRY(find_flag(command, **words, &flag, error));
    const char *name = flags[flag].name, *joined = strchr(**words, '=');
    if (out->texts[flag] && flag != FLAG_PLUGIN)
        return REFUSE(error, "usage", "%s is given twice", name);
    if (!flags[flag].value) {
        out->texts[flag] = name;
        return joined ? REFUSE(error, "usage", "%s takes no value", name) : STATUS_OK;
    }
    const char *value = out->texts[flag] = joined ? joined + 1 : (*words)[1];
    if (!value || !*value || (!joined && strncmp(value, "--", 2) == 0))
        return REFUSE(error, "usage", "%s needs a value: %s %s", name, name, flags[flag].value);
    *words += !joined;
    if (flag == FLAG_PLUGIN && plugins_load(&out->plugins, value, error))
        return REFUSE(error, "usage", "--plugin %s: %s", value, error->message);
    cell number = int_cell(-1);
    if (text_equal(flags[flag].value, "N") &&
        parameter_read((parameter){name, value}, &whole_shape, NULL, &number, error))
        return REFUSE(error, "usage", "%s: expected a whole number from 0, got \"%s\"", name,
                      value);
    out->numbers[flag] = number.integer;
    return STATUS_OK;
}

/* Operands are gathered at the start of `words` itself. */
static status parse(const subcommand *command, char **words, arguments *out, error *error) {
    *out = (arguments){.operands.items = (const char **)words};
    for (flag_id flag = 0; flag < FLAGS; flag++)
        out->numbers[flag] = -1;
    for (bool only_operands = false; *words; words++) {
        if (!only_operands && strcmp(*words, "--") == 0)
            only_operands = true;
        else if (!only_operands && (*words)[0] == '-' && (*words)[1] && !strchr(*words, '\n'))
            TRY(take_flag(command, &words, out, error));
        else
            out->operands.items[out->operands.count++] = *words;
    }
    if (out->operands.count < command->fewest_operands)
        return REFUSE(error, "usage", "%s needs%s", command->name, command->operands);
    if (out->operands.count > command->most_operands)
        return REFUSE(error, "usage", "%s didn't expect \"%s\"", command->name,
                      out->operands.items[command->most_operands]);
    TRY(cli_read_limits(out, &out->limits, error));
    const char *sync = out->texts[FLAG_SYNC];
    if (sync && !text_equal(sync, "full") && !text_equal(sync, "normal"))
        return REFUSE(error, "usage", "--sync: expected full or normal, got \"%s\"", sync);
    return STATUS_OK;
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int run(const subcommand *command, char **words) {
    for (char **word = words; *word && strcmp(*word, "--") != 0; word++) {
        if (is_help(*word)) {
            print_help(command);
            return EXIT_SUCCESS;
        }
    }
    arguments given;
    error error;
    int exit_status = EXIT_BAD_INPUT;
    if (parse(command, words, &given, &error))
        log_line("%s. See `muster %s --help`.", error.message, command->name);
    else
        exit_status = command->run(&given);
    plugins_free(&given.plugins);
    return exit_status;
}

static int dispatch(char **words) {
    if (!*words || is_help(*words) || strcmp(*words, "help") == 0) {
        print_overview(*words ? stdout : stderr);
        return *words ? EXIT_SUCCESS : EXIT_BAD_INPUT;
    }
    if (strcmp(*words, "--version") == 0) {
        printf("muster %s (format %d, rules %d)\n", PACKAGE_VERSION, FORMAT_VERSION, RULES_VERSION);
        return EXIT_SUCCESS;
    }
    nearest near = {.given = *words};
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        if (strcmp(subcommands[i]->name, *words) == 0)
            return run(subcommands[i], words + 1);
        nearest_offer(&near, subcommands[i]->name);
    }
    log_line("unknown command \"%s\"%s. See `muster --help`.", *words, nearest_hint(&near));
    return EXIT_BAD_INPUT;
}

int main(int count, char **words) {
    json_setup();
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then a full disk, which is handled */
    int exit_status = dispatch(words + (count > 0));
    if (fflush(stdout) == 0 && !ferror(stdout))
        return exit_status;
    log_line("can't write to standard output");
    return EXIT_SYSTEM;
}
