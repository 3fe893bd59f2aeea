/* `muster schema`. */
#include "cli/cli.h"
#include "engine/tick/scenario.h"
#include "format/shape_schema.h"

static int print_schema(const arguments *given) {
    json_t *schema = shape_schema_document(&scenario_shape, &given->plugins);
    cli_print_json(schema);
    json_decref(schema);
    return EXIT_SUCCESS;
}

const subcommand schema_command = {
    .name = "schema",
    .operands = "",
    .summary = "Print the JSON Schema of a scenario, for editors",
    .examples = "muster schema > muster.schema.json\nmuster schema --plugin ./game.so",
    .flags = TAKES(PLUGIN),
    .run = print_schema,
};
