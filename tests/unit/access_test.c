/* Addresses that the tests of the daemon may not bind, and tokens. */
#include "support.h"

#include "http/common/address.h"
#include "http/common/token.h"

static const reach loopback = {0}, guarded = {true, "rig-07", "muster.studio.example,Rig-07.local"};

static void other_addresses_need_a_token(void **state) {
    (void)state;
    static const char *const others[] = {"0.0.0.0:7878", "192.0.2.7:7878", "[::]:7878",
                                         "[2001:db8::7]:7878"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        listen_address address;
        error refusal;
        assert_int_equal(address_parse(others[i], &loopback, &address, &refusal), STATUS_BAD_INPUT);
        assert_non_null(strstr(refusal.message, "--token-file"));
        ASSERT_FINE(address_parse(others[i], &guarded, &address, &cause));
        assert_int_equal(address.any.sa_family, others[i][0] == '[' ? AF_INET6 : AF_INET);
        assert_int_equal(ntohs(address.v4.sin_port), 7878);
    }
    listen_address address;
    ASSERT_FINE(address_parse("192.0.2.7:1", &guarded, &address, &cause));
    assert_int_equal(ntohl(address.v4.sin_addr.s_addr), 0xc0000207);
    ASSERT_FINE(address_parse("[0:0:0:0:0:0:0:1]:1", &loopback, &address, &cause));
}

static void a_listen_address_is_never_looked_up(void **state) {
    (void)state;
    static const char *const bad[] = {"rig-07:1", ":1", "[:1", "[]:1", "0.0.0.0", "[::]:65536"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(address_parse(bad[i], &guarded, &(listen_address){0}, &(error){0}),
                         STATUS_BAD_INPUT);
}

static void a_token_widens_host_and_origin_only_so_far(void **state) {
    (void)state;
    static const struct {
        const char *host, *origin;
        bool without_token, with_token;
    } cases[] = {
        {"[::1]:7878", "http://[::1]:7878", true, true},
        {"192.0.2.7:7878", "http://192.0.2.7:7878", false, true},
        {"RIG-07:7878", NULL, false, true},
        {"rig-07.local", NULL, false, true},
        {"muster.studio.example", "https://muster.studio.example", false, true},
        {"localhost", "https://localhost", false, true},
        {"muster.studio.example", "https://wiki.studio.example", false, false},
        {"rig-07:7878", "http://rig-07:8080", false, false},
        {"rig-07.game.example", NULL, false, false},
        {"muster.studio", NULL, false, false},
        {"", NULL, false, false},
        {NULL, "http://rig-07", false, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        error unused;
        assert_int_equal(!address_check_headers(&loopback, cases[i].host, cases[i].origin, &unused),
                         cases[i].without_token);
        assert_int_equal(!address_check_headers(&guarded, cases[i].host, cases[i].origin, &unused),
                         cases[i].with_token);
    }
}

static void only_the_whole_token_matches(void **state) {
    (void)state;
    char text[TOKEN_MAX_LENGTH + 2] = {0};
    token longest;
    memset(text, 'k', TOKEN_MAX_LENGTH);
    ASSERT_FINE(token_parse((bytes){(uint8_t *)text, TOKEN_MAX_LENGTH}, &longest, &cause));
    assert_true(token_matches(&longest, text));
    assert_false(token_matches(&longest, text + 1));
    for (size_t i = 0; i <= TOKEN_MAX_LENGTH; i++) {
        char was = text[i];
        text[i] = 'j';
        assert_false(token_matches(&longest, text));
        text[i] = was;
    }
    assert_false(token_matches(&(token){0}, ""));
    assert_false(token_matches(&longest, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_addresses_need_a_token),
        cmocka_unit_test(a_listen_address_is_never_looked_up),
        cmocka_unit_test(a_token_widens_host_and_origin_only_so_far),
        cmocka_unit_test(only_the_whole_token_matches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
