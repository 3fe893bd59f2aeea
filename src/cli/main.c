/* Reads the command line, and runs the subcommand. */
#include "base/nearest.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/quantities.h"
#include "engine/tick/world.h"
#include "history/lists/list.h"
#include "host/plugins.h"
#include "os/log.h"
#include "store/sqlite/schema.h"

#include <signal.h>
#include <stdio.h>

static status find_flag(const subcommand *command, const char *word, flag_id *out, error *error) {
    size_t length = strcspn(word, "=");
    nearest near = {.given = word};
    for (*out = 0; *out < FLAGS; ++*out) {
        if (!command_takes(command, *out))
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
    if (out->texts[flag] && flag != FLAG_PLUGIN && flag != FLAG_SET && flag != FLAG_LABEL)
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
    if (flag == FLAG_SET)
        array_push(out->settings, value);
    if (flag == FLAG_LABEL)
        array_push(out->labels, value);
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
    const char *level = out->texts[FLAG_LOG_LEVEL];
    if (!level) /* only a daemon, and a prune of what it cuts, tell of routine things unasked */
        level = command == &serve_command || command == &prune_command ? "info" : "warning";
    if (!log_set_level(level))
        return REFUSE(error, "usage",
                      "--log-level: expected error, warning, info or verbose, got \"%s\"", level);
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
            help_print(command);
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
    array_free(given.settings);
    array_free(given.labels);
    return exit_status;
}

static int dispatch(char **words) {
    if (*words && strcmp(*words, "help") == 0 && words[1] && !is_help(words[1]))
        return dispatch((char *[]){words[1], "--help", NULL});
    if (!*words || is_help(*words) || strcmp(*words, "help") == 0) {
        help_print_overview(*words ? stdout : stderr);
        return *words ? EXIT_SUCCESS : EXIT_BAD_INPUT;
    }
    if (strcmp(*words, "--version") == 0) {
        printf("muster %s (format %d, rules %d)\n", PACKAGE_VERSION, FORMAT_VERSION, RULES_VERSION);
        return EXIT_SUCCESS;
    }
    nearest near = {.given = *words};
    for (size_t i = 0; subcommands[i]; i++) {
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
