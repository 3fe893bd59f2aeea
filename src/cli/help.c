/* `--help`, and `muster manual`, which is the same as a manual page. */
#include "cli/commands.h"

void help_print_overview(FILE *out) {
    fputs("usage: muster COMMAND [options]\n\nMuster " PURPOSE ".\n\n", out);
    for (size_t i = 0; subcommands[i]; i++)
        fprintf(out, "  %-10s %s\n", subcommands[i]->name, subcommands[i]->summary);
    fputs(
        "\n`muster COMMAND --help` has each one's options, and `muster --version` the versions.\n",
        out);
}

static void print_lines(const char *text, const char *before, int put(int)) {
    for (const char *at = text; *at; at++) {
        if (at == text || at[-1] == '\n')
            fputs(before, stdout);
        put(*at);
    }
    putchar('\n');
}

void help_print(const subcommand *command) {
    printf("usage: muster %s%s%s\n\n%s\n\n", command->name, command->flags ? " [options]" : "",
           command->operands, command->summary);
    for (flag_id flag = 0; flag < FLAGS; flag++)
        if (command_takes(command, flag))
            printf("  %-14s %-10s %s\n", flags[flag].name,
                   flags[flag].value ? flags[flag].value : "", flags[flag].help);
    printf("%sexamples:\n", command->flags ? "\n" : "");
    print_lines(command->examples, "  ", putchar);
}

/* So that what is copied from the page can be run. */
static int put_roff(int character) {
    const char *escape = character == '-'    ? "\\-"
                         : character == '\'' ? "\\(aq"
                         : character == '`'  ? "\\(ga"
                         : character == '~'  ? "\\(ti"
                         : character == '\\' ? "\\e"
                                             : NULL;
    return escape ? fputs(escape, stdout) : putchar(character);
}

static void print_section(const subcommand *command) {
    printf(".SS \"muster %s%s\"\n", command->name, command->operands);
    print_lines(command->summary, "", put_roff);
    for (flag_id flag = 0; flag < FLAGS; flag++) {
        if (!command_takes(command, flag))
            continue;
        fputs(".TP\n\\fB", stdout);
        for (const char *at = flags[flag].name; *at; at++)
            put_roff(*at);
        if (flags[flag].value)
            printf(" \\fI%s", flags[flag].value);
        puts("\\fR");
        print_lines(flags[flag].help, "\\&", put_roff);
    }
    puts(".PP\n.EX");
    print_lines(command->examples, "", put_roff);
    puts(".EE");
}

static int print_manual(const arguments *unused) {
    (void)unused;
    puts(".TH MUSTER 1 2026-12-25 \"Muster " PACKAGE_VERSION "\"\n"
         ".SH NAME\nmuster \\- " PURPOSE "\n"
         ".SH SYNOPSIS\n.B muster\n.I command\n.RI [ options ]\n"
         ".SH DESCRIPTION\n"
         "Muster decides which unit does what, to which target, under shared capacity.\n"
         "It records every reason in one SQLite file, the\n.IR store ,\n"
         "serves that history as a REST API and as pages, and replays it bit for bit.\n"
         "To see it at work, run\n.BR \"muster demo\" .\n"
         ".SH COMMANDS");
    for (size_t i = 0; subcommands[i]; i++)
        print_section(subcommands[i]);
    puts(".SH \"EXIT STATUS\"\n"
         ".TP\n.B 0\nFine.\n"
         ".TP\n.B 1\nA replay diverged, or an expectation failed.\n"
         ".TP\n.B 2\nBad usage or input.\n"
         ".TP\n.B 3\nStorage or the system failed.\n"
         ".SH \"SEE ALSO\"\n.BR sqlite3 (1)\n.PP\n"
         "The manual is installed in\n.IR share/doc/muster ,\n"
         "and a daemon serves the reference of its API at\n.IR /reference .");
    return EXIT_SUCCESS;
}

const subcommand manual_command = {
    .name = "manual",
    .operands = "",
    .summary = "Print the manual page",
    .examples = "muster manual | man -l -",
    .run = print_manual,
};
