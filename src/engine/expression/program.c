/* The parser, by recursive descent. From the loosest to the tightest:
 *
 *     or    and    not    < <= > >= == !=    + -    * /    a sign
 *
 * Length bounds the nodes, and depth the recursion. */
#include "engine/expression/program.h"

#include "base/nearest.h"
#include "engine/expression/lexemes.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct {
    const char *text;
    lexeme lexeme; /* the next that is to be taken */
    arena *home;
    error *error;
    int depth;
    uint32_t nodes, input_count;
    input_spec *inputs;
    node **lasts; /* each node's last operand so far */
} parser;

typedef enum {
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN,
} binding;

static const struct {
    const char *spelling;
    binding binds;
    node_kind kind;
} operators[] = {
    {"or", BINDS_OR, NODE_OR},
    {"and", BINDS_AND, NODE_AND},
    {"<", BINDS_COMPARISON, NODE_LESS},
    {"<=", BINDS_COMPARISON, NODE_AT_MOST},
    {">", BINDS_COMPARISON, NODE_MORE},
    {">=", BINDS_COMPARISON, NODE_AT_LEAST},
    {"==", BINDS_COMPARISON, NODE_EQUAL},
    {"!=", BINDS_COMPARISON, NODE_UNEQUAL},
    {"+", BINDS_SUM, NODE_ADD},
    {"-", BINDS_SUM, NODE_SUBTRACT},
    {"*", BINDS_PRODUCT, NODE_MULTIPLY},
    {"/", BINDS_PRODUCT, NODE_DIVIDE},
};

typedef struct {
    const char *name, *example;
    node_kind kind;
    uint32_t fewest, most; /* operands */
} function;

static const function functions[] = {
    {"if", "if(condition, then, otherwise)", NODE_IF, 3, 3},
    {"min", "min(a, b)", NODE_MIN, 2, NO_INDEX},
    {"max", "max(a, b)", NODE_MAX, 2, NO_INDEX},
    {"abs", "abs(x)", NODE_GAP, 1, 1},
    {"clamp", "clamp(x, low, high)", NODE_MAX, 3, 3},
    {"curve", "curve(x, [0, 1], [30, 0])", NODE_CURVE, 3, NO_INDEX},
};

status program_refuse(error *error, const char *text, size_t offset, const char *format, ...) {
    char cause[sizeof error->message - 32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    int column = 1;
    for (size_t i = 0; i < offset; i++)
        column += (text[i] & 0xc0) != 0x80;
    return REFUSE(error, "bad_expression", "column %d: %s", column, cause);
}

#define REFUSE_AT(parser, where, ...)                                                              \
    (program_refuse((parser)->error, (parser)->text, (where).start - (parser)->text, __VA_ARGS__), \
     STATUS_BAD_INPUT)

static status advance(parser *at) {
    return lexeme_next(at->text, &at->lexeme, at->error);
}

static void describe_lexeme(parser *at, const char *expected, const char *example) {
    const char *as_in = example ? ", as in " : "";
    example = example ? example : "";
    const char *got = at->lexeme.kind == LEXEME_END ? "the expression ends"
                      : at->lexeme.kind == LEXEME_TEXT
                          ? "got text, which is only for has_tag and has_role"
                          : NULL;
    size_t offset = (size_t)(at->lexeme.start - at->text);
    if (got)
        program_refuse(at->error, at->text, offset, "expected %s%s%s, but %s", expected, as_in,
                       example, got);
    else
        program_refuse(at->error, at->text, offset, "expected %s%s%s, but got \"%.*s\"", expected,
                       as_in, example, MIN(at->lexeme.length, NAME_MAX_BYTES), at->lexeme.start);
}

static status refuse_lexeme(parser *at, const char *expected, const char *example) {
    describe_lexeme(at, expected, example);
    return STATUS_BAD_INPUT;
}

static status take_sign(parser *at, char sign, const char *example) {
    const char spelling[] = {sign, '\0'}, quoted[] = {'"', sign, '"', '\0'};
    return lexeme_is(&at->lexeme, spelling) ? advance(at) : refuse_lexeme(at, quoted, example);
}

static node *make(parser *at, node_kind kind) {
    node *made = TAKE(at->home, node, 1);
    *made = (node){kind, .index = (uint16_t)at->nodes++};
    return made;
}

static node *make_number(parser *at, double number) {
    node *made = make(at, NODE_NUMBER);
    made->number = number;
    return made;
}

/* Gives the parent. */
static node *add_operand(parser *at, node *parent, node *operand) {
    *(parent->operands ? &at->lasts[parent->index]->next : &parent->operands) = operand;
    at->lasts[parent->index] = operand;
    parent->scope |= operand->scope;
    parent->cost = MAX(parent->cost, operand->cost);
    return parent;
}

static node *join(parser *at, node_kind kind, node *left, node *right) {
    return add_operand(at, add_operand(at, make(at, kind), left), right);
}

/* Inputs. */

static const char *label_of(parser *at, const input_spec *read) {
    char label[2 * NAME_MAX_BYTES];
    const input_kind *kind = &input_kinds[read->id];
    const char *first = who_words[read->first];
    char quote = read->text && strchr(read->text, '\'') ? '"' : '\'';
    if (read->id == INPUT_ATTRIBUTE && lexeme_spells_word(read->text))
        snprintf(label, sizeof label, "%s.%s", first, read->text);
    else if (read->id == INPUT_ATTRIBUTE)
        snprintf(label, sizeof label, "%s[%c%s%c]", first, quote, read->text, quote);
    else if (read->text)
        snprintf(label, sizeof label, "%s(%s, %c%s%c)", kind->name, first, quote, read->text,
                 quote);
    else if (kind->bare && read->first == WHO_UNIT && read->second == WHO_TARGET)
        return kind->name;
    else if (kind->arguments[1])
        snprintf(label, sizeof label, "%s(%s, %s)", kind->name, first, who_words[read->second]);
    else
        snprintf(label, sizeof label, "%s(%s)", kind->name, first);
    return arena_text(at->home, label, strlen(label));
}

static status add_input(parser *at, input_spec read, lexeme where, node **out) {
    read.label = label_of(at, &read);
    read.offset = (uint32_t)(where.start - at->text);
    uint32_t place = 0;
    while (place < at->input_count && !text_equal(at->inputs[place].label, read.label))
        place++;
    if (place == EXPRESSION_MAX_INPUTS)
        return REFUSE_AT(at, where, "the limit is %d different inputs; split it into several",
                         EXPRESSION_MAX_INPUTS);
    if (place == at->input_count)
        at->inputs[at->input_count++] = read;
    *out = make(at, NODE_INPUT);
    (*out)->input = (uint16_t)place;
    (*out)->scope = read.scope;
    (*out)->cost = input_kinds[read.id].cost;
    return STATUS_OK;
}

static value_scope scope_of(who party) {
    return party == WHO_TARGET ? OF_TARGET : party == WHO_CONTEXT ? OF_BATCH : OF_UNIT;
}

/* Of the first `count` of who_words; or -1. */
static int find_who(lexeme word, int count) {
    while (count-- && !lexeme_is(&word, who_words[count]))
        continue;
    return count;
}

static status take_who(parser *at, bool may_be_place, const char *example, who *out) {
    int found = find_who(at->lexeme, may_be_place ? WHO_POST + 1 : WHO_POST);
    if (found < 0)
        return refuse_lexeme(
            at, may_be_place ? "unit, target, context or post" : "unit, target or context",
            example);
    *out = (who)found;
    return advance(at);
}

/* `name` is the part of a lexeme that has it. */
static status keep_name(parser *at, lexeme name, bool is_tag, const char **out) {
    if (!name.length || name.length > NAME_MAX_BYTES)
        return REFUSE_AT(at, name, "expected a name of 1 to %d bytes", NAME_MAX_BYTES);
    const char *text = *out = arena_text(at->home, name.start, (size_t)name.length);
    if (is_tag && (text[0] == '.' || text[name.length - 1] == '.' || strstr(text, "..")))
        return REFUSE_AT(at, name, "expected a tag such as 'State.Dead', with no empty part");
    return STATUS_OK;
}

static status take_quoted(parser *at, bool is_tag, const char *example, const char **out) {
    if (at->lexeme.kind != LEXEME_TEXT)
        return refuse_lexeme(at, is_tag ? "a tag in quotes" : "a name in quotes", example);
    TRY(keep_name(at, (lexeme){.start = at->lexeme.start + 1, at->lexeme.length - 2}, is_tag, out));
    return advance(at);
}

static status parse_attribute(parser *at, lexeme word, who owner, node **out) {
    input_spec read = {INPUT_ATTRIBUTE, owner, .scope = scope_of(owner)};
    int skipped = (int)strlen(who_words[owner]) + 1;
    if (word.length > skipped) {
        TRY(keep_name(at, (lexeme){.start = word.start + skipped, word.length - skipped}, false,
                      &read.text));
    } else if (lexeme_is(&at->lexeme, "[")) {
        TRY(advance(at));
        TRY(take_quoted(at, false, "unit['max health']", &read.text));
        TRY(take_sign(at, ']', NULL));
    } else {
        return REFUSE_AT(at, word, "\"%s\" isn't a number; name an attribute, as in %s.health",
                         who_words[owner], who_words[owner]);
    }
    return add_input(at, read, word, out);
}

static status parse_input(parser *at, lexeme word, input_id id, node **out) {
    const input_kind *kind = &input_kinds[id];
    input_spec read = {id, WHO_UNIT, WHO_TARGET, .scope = kind->scope};
    if (kind->bare && !(*kind->arguments && lexeme_is(&at->lexeme, "("))) {
        read.scope = *kind->arguments ? OF_PAIR : kind->scope;
        return add_input(at, read, word, out);
    }
    for (const char *letter = kind->arguments; *letter; letter++) {
        bool is_first = letter == kind->arguments;
        TRY(take_sign(at, is_first ? '(' : ',', kind->example));
        if (*letter == 't') {
            TRY(take_quoted(at, true, kind->example, &read.text));
            continue;
        }
        who *party = is_first ? &read.first : &read.second;
        TRY(take_who(at, *letter == 'p', kind->example, party));
        read.scope |= scope_of(*party);
    }
    TRY(take_sign(at, ')', kind->example));
    if (id == INPUT_DISTANCE && read.first == WHO_TARGET) { /* one label serves both ways round */
        read.first = read.second;
        read.second = WHO_TARGET;
    }
    return add_input(at, read, word, out);
}

/* Functions and operators. */

static status parse(parser *at, binding loosest, node **out);

static status parse_deeper(parser *at, binding loosest, node **out) {
    if (++at->depth > EXPRESSION_MAX_DEPTH)
        return REFUSE_AT(at, at->lexeme, "the limit is %d levels of nesting", EXPRESSION_MAX_DEPTH);
    TRY(parse(at, loosest, out));
    at->depth--;
    return STATUS_OK;
}

/* `*before` is the x of the point before, or NULL. */
static status parse_point(parser *at, const function *called, node *curve, const node **before) {
    node *x, *y;
    TRY(take_sign(at, '[', called->example));
    lexeme where = at->lexeme;
    TRY(parse_deeper(at, BINDS_OR, &x));
    if (*before && (*before)->kind == NODE_NUMBER && x->kind == NODE_NUMBER &&
        x->number <= (*before)->number)
        return REFUSE_AT(at, where,
                         "a curve's points go from left to right, each x above the last");
    TRY(take_sign(at, ',', called->example));
    TRY(parse_deeper(at, BINDS_OR, &y));
    add_operand(at, add_operand(at, curve, x), y);
    *before = x;
    return take_sign(at, ']', called->example);
}

static status parse_call(parser *at, const function *called, node **out) {
    const node *last_x = NULL;
    *out = make(at, called->kind);
    for (uint32_t count = 0;
         count < called->fewest || (count < called->most && lexeme_is(&at->lexeme, ",")); count++) {
        node *operand;
        TRY(take_sign(at, count ? ',' : '(', called->example));
        if (called->kind == NODE_CURVE && count) {
            TRY(parse_point(at, called, *out, &last_x));
            continue;
        }
        TRY(parse_deeper(at, BINDS_OR, &operand));
        bool is_ceiling = count == 2 && text_equal(called->name, "clamp");
        *out = is_ceiling ? join(at, NODE_MIN, *out, operand) : add_operand(at, *out, operand);
    }
    if (called->kind == NODE_GAP)
        add_operand(at, *out, make_number(at, 0));
    return take_sign(at, ')', called->example);
}

static status refuse_name(parser *at, lexeme word) {
    static const char *const others[] = {"and", "or", "not", "true", "false"};
    nearest near = {arena_text(at->home, word.start, MIN((size_t)word.length, NAME_MAX_BYTES))};
    if (lexeme_is(&word, who_words[WHO_POST]))
        return REFUSE_AT(at, word, "\"post\" is only a place, as in distance(post, target)");
    if (lexeme_is(&word, "self") || lexeme_is(&word, "me"))
        return REFUSE_AT(at, word, "unknown name \"%s\"; write \"unit\"", near.given);
    for (input_id id = INPUT_ATTRIBUTE + 1; id < INPUT_KINDS; id++)
        nearest_offer(&near, input_kinds[id].name);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        nearest_offer(&near, functions[i].name);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        nearest_offer(&near, others[i]);
    for (who party = 0; party < WHO_POST; party++)
        nearest_offer(&near, who_words[party]);
    bool is_far = 2 * near.distance >= (size_t)word.length;
    if (is_far && lexeme_is(&at->lexeme, "("))
        return REFUSE_AT(at, word,
                         "unknown name \"%s\"%s. The arithmetic functions are if, min, max, abs, "
                         "clamp and curve",
                         near.given, nearest_hint(&near));
    if (is_far && word.start[word.length] != '.')
        return REFUSE_AT(at, word,
                         "unknown name \"%s\"%s. An attribute is written unit.%s or target.%s",
                         near.given, nearest_hint(&near), near.given, near.given);
    return REFUSE_AT(at, word, "unknown name \"%s\"%s", near.given, nearest_hint(&near));
}

static status parse_word(parser *at, node **out) {
    lexeme word = at->lexeme, head = word;
    const char *dot = memchr(word.start, '.', (size_t)word.length);
    head.length = dot ? (int)(dot - word.start) : word.length;
    TRY(advance(at));
    int owner = find_who(head, WHO_POST);
    if (owner >= 0)
        return parse_attribute(at, word, (who)owner, out);
    if (lexeme_is(&word, "true") || lexeme_is(&word, "false")) {
        *out = make_number(at, lexeme_is(&word, "true"));
        return STATUS_OK;
    }
    for (input_id id = INPUT_ATTRIBUTE + 1; id < INPUT_KINDS; id++)
        if (lexeme_is(&word, input_kinds[id].name))
            return parse_input(at, word, id, out);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (lexeme_is(&word, functions[i].name))
            return parse_call(at, &functions[i], out);
    return refuse_name(at, head);
}

static status parse_operand(parser *at, binding loosest, node **out) {
    lexeme first = at->lexeme;
    bool is_not = lexeme_is(&first, "not"), is_minus = lexeme_is(&first, "-");
    if (is_not && loosest > BINDS_NOT)
        return REFUSE_AT(at, first, "\"not\" needs brackets here, as in 2 * (not x)");
    if (is_not || is_minus || lexeme_is(&first, "+")) {
        TRY(advance(at));
        TRY(parse_deeper(at, is_not ? BINDS_NOT : BINDS_SIGN, out));
        if (is_minus && (*out)->kind == NODE_NUMBER)
            (*out)->number = -(*out)->number;
        else if (is_not || is_minus)
            *out = join(at, is_not ? NODE_EQUAL : NODE_SUBTRACT, make_number(at, 0), *out);
        return STATUS_OK;
    }
    if (lexeme_is(&first, "(")) {
        TRY(advance(at));
        TRY(parse_deeper(at, BINDS_OR, out));
        return take_sign(at, ')', NULL);
    }
    if (first.kind == LEXEME_NUMBER) {
        *out = make_number(at, first.number);
        return advance(at);
    }
    return first.kind == LEXEME_WORD && !lexeme_is(&first, "and") && !lexeme_is(&first, "or")
               ? parse_word(at, out)
               : refuse_lexeme(at, "a number, a name or \"(\"", NULL);
}

static status parse(parser *at, binding loosest, node **out) {
    TRY(parse_operand(at, loosest, out));
    for (bool compared = false;;) {
        size_t i = 0;
        while (i < COUNT_OF(operators) && !lexeme_is(&at->lexeme, operators[i].spelling))
            i++;
        if (i == COUNT_OF(operators) || operators[i].binds < loosest)
            return STATUS_OK;
        if (compared && operators[i].binds == BINDS_COMPARISON)
            return REFUSE_AT(at, at->lexeme, "comparisons don't chain; write a < b and b < c");
        compared = operators[i].binds == BINDS_COMPARISON;
        node *right;
        TRY(advance(at));
        TRY(parse(at, operators[i].binds + 1, &right));
        *out = join(at, operators[i].kind, *out, right);
    }
}

status program_compile(const char *text, arena *home, program *out, error *error) {
    input_spec inputs[EXPRESSION_MAX_INPUTS];
    node *lasts[2 * EXPRESSION_MAX_BYTES]; /* a sign makes two nodes, and nothing makes more */
    parser at = {text, {.start = text}, home, error, .inputs = inputs, lasts};
    if (strlen(text) > EXPRESSION_MAX_BYTES)
        return program_refuse(error, text, EXPRESSION_MAX_BYTES, "the limit is %d bytes",
                              EXPRESSION_MAX_BYTES);
    node *root;
    TRY(advance(&at));
    TRY(parse(&at, BINDS_OR, &root));
    if (at.lexeme.kind != LEXEME_END)
        return refuse_lexeme(&at, "an operator",
                             lexeme_is(&at.lexeme, ",") ? "1.5 * x, with a point for decimals"
                                                        : NULL);
    *out = (program){
        root,
        at.nodes,
        {arena_copy(home, at.inputs, at.input_count, sizeof(input_spec)), at.input_count}};
    return STATUS_OK;
}

bool program_reads(const program *program, input_id id) {
    EACH (read, program->inputs)
        if (read->id == id)
            return true;
    return false;
}
