#include "http/pages/sign_in.h"

#include "http/pages/form.h"
#include "http/pages/pages.h"
#include "report/template.h"

bool sign_in_is_open_to_all(const exchange *exchange) {
    return exchange_is_at(exchange, "/sign-in") || exchange_is_at(exchange, "/static/muster.css") ||
           exchange_is_at(exchange, "/static/icon.svg");
}

/* Browsers take "//name" and "/\name" for another site, and skip tabs and line ends to do so. */
static const char *local_path(const char *path) {
    if (!path || path[0] != '/' || path[1] == '/')
        return "/";
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        if (*at <= ' ' || *at > '~' || *at == '\\')
            return "/";
    return path;
}

static void show_form(exchange *exchange, unsigned code, const char *next, bool wrong) {
    error fault;
    json_t *model = json_pack("{ss sb}", "next", local_path(next), "wrong", wrong);
    exchange->code = code;
    exchange->content_type = "text/html; charset=utf-8";
    if (template_render("sign_in", model, &exchange->content, &fault))
        exchange_problem(exchange, &fault);
    json_decref(model);
}

void sign_in_ask(exchange *exchange) {
    show_form(exchange, 401, text_equal(exchange->method, "GET") ? exchange->target : NULL, false);
}

/* Lax, so that a link from a ticket arrives signed in. */
static void set_cookie(exchange *exchange, const char *key, int seconds) {
    const char *origin = exchange->credentials.origin;
    json_t *cookie =
        json_sprintf("%s=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Lax%s", exchange->cookie_name,
                     key, seconds, origin && strncmp(origin, "https:", 6) == 0 ? "; Secure" : "");
    exchange->set_cookie =
        arena_text(&exchange->arena, json_string_value(cookie), json_string_length(cookie));
    json_decref(cookie);
}

static status show_sign_in(exchange *exchange, error *error) {
    (void)error;
    if (!guard_reach(exchange->guard)->guarded || exchange->signed_in)
        return pages_redirect(exchange, "/");
    show_form(exchange, 200, NULL, false);
    return STATUS_OK;
}

static status sign_in(exchange *exchange, error *error) {
    token key;
    const char *next = local_path(form_text(exchange, "next"));
    if (!guard_reach(exchange->guard)->guarded)
        return pages_redirect(exchange, "%s", next);
    status status = guard_sign_in(exchange->guard, form_text(exchange, "token"), &key, error);
    if (status == STATUS_UNAUTHORIZED) {
        show_form(exchange, 401, next, true);
        return STATUS_OK;
    }
    TRY(status);
    set_cookie(exchange, key.text, SIGN_IN_SECONDS);
    return pages_redirect(exchange, "%s", next);
}

static status sign_out(exchange *exchange, error *error) {
    (void)error;
    guard_sign_out(exchange->guard, exchange->credentials.key);
    set_cookie(exchange, "", 0);
    return pages_redirect(exchange, "/sign-in");
}

const route sign_in_pages[] = {
    {"GET", "/sign-in", show_sign_in, "The form that asks for the token"},
    {"POST", "/sign-in", sign_in, "Trade the token for a cookie"},
    {"POST", "/sign-out", sign_out, "End this browser's cookie"},
    {0},
};
