#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Drops the last character of a text that filled its buffer, unless it is ASCII: the cut may have
 * gone through it. */
static void mend_cut(char *text, size_t size) {
    size_t length = strlen(text);
    if (length + 1 < size)
        return;
    while (length && ((unsigned char)text[length - 1] & 0xc0) == 0x80)
        length--;
    if (length && (unsigned char)text[length - 1] >= 0xc0)
        length--;
    text[length] = '\0';
}

void error_set(error *error, status status, const char *code, const char *format, ...) {
    char message[sizeof error->message]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    mend_cut(message, sizeof message);
    memcpy(error->message, message, sizeof message);
    error->status = status;
    error->code = code;
    error->pointer[0] = '\0';
}

status error_within(error *error, status status, const char *key) {
    if (!status)
        return status;
    char pointer[2 * sizeof error->pointer + 2] = "/";
    size_t length = 1;
    for (; *key && length < sizeof error->pointer; key++) {
        if (*key == '~' || *key == '/') {
            pointer[length++] = '~';
            pointer[length++] = *key == '~' ? '0' : '1';
        } else {
            pointer[length++] = *key;
        }
    }
    memcpy(pointer + length, error->pointer, strlen(error->pointer));
    memcpy(error->pointer, pointer, sizeof error->pointer);
    error->pointer[sizeof error->pointer - 1] = '\0';
    mend_cut(error->pointer, sizeof error->pointer);
    return status;
}

status error_within_item(error *error, status status, size_t index) {
    if (!status)
        return status;
    char key[24];
    snprintf(key, sizeof key, "%zu", index);
    return error_within(error, status, key);
}
