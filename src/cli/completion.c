/* `muster completion`. Where a script has nothing to offer, the shell offers files. */
#include "cli/commands.h"
#include "os/log.h"

/* In the syntax that bash and zsh share, it sets `offered` from `name`, `before` and `word`. */
static void print_offers(void) {
    fputs("    case $name in\n        '') offered='--help --version", stdout);
    for (size_t i = 0; subcommands[i]; i++)
        printf(" %s", subcommands[i]->name);
    puts("' ;;");
    for (size_t i = 0; subcommands[i]; i++) {
        printf("        %s) [[ $word == -* ]] && offered='--help", subcommands[i]->name);
        for (flag_id flag = 0; flag < FLAGS; flag++)
            if (command_takes(subcommands[i], flag))
                printf(" %s", flags[flag].name);
        puts("' ;;");
    }
    puts("    esac\n    case $before in\n        completion) offered='bash zsh' ;;");
    for (flag_id flag = 0; flag < FLAGS; flag++)
        if (flags[flag].words)
            printf("        %s) offered='%s' ;;\n", flags[flag].name, flags[flag].words);
    puts("    esac");
}

static int print_completion(const arguments *given) {
    const char *shell = given->operands.items[0];
    if (strcmp(shell, "bash") == 0) {
        puts("_muster() {\n    local word=$2 before=$3 name='' offered=''\n"
             "    [ \"$COMP_CWORD\" -gt 1 ] && name=${COMP_WORDS[1]}");
        print_offers();
        puts("    mapfile -t COMPREPLY < <(compgen -W \"$offered\" -- \"$word\")\n}\n"
             "complete -o default -F _muster muster");
    } else if (strcmp(shell, "zsh") == 0) {
        puts("#compdef muster\n"
             "    local word=${words[CURRENT]} before=${words[CURRENT - 1]} name='' offered=''\n"
             "    (( CURRENT > 2 )) && name=${words[2]}");
        print_offers();
        puts("    if [[ -n $offered ]]; then compadd -- ${=offered}; else _files; fi");
    } else {
        log_line("completion: expected bash or zsh, got \"%s\"", shell);
        return EXIT_BAD_INPUT;
    }
    return EXIT_SUCCESS;
}

const subcommand completion_command = {
    .name = "completion",
    .operands = " SHELL",
    .summary = "Print completions for bash or zsh",
    .examples = "source <(muster completion bash)\nmuster completion zsh > ~/.zfunc/_muster",
    .fewest_operands = 1,
    .most_operands = 1,
    .run = print_completion,
};
