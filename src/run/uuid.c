#include "run/uuid.h"

#include <ctype.h>
#include <sqlite3.h>

void uuid_make(const name *given, char out[UUID_LENGTH + 1]) {
    uint8_t random[UUID_LENGTH];
    sqlite3_randomness(sizeof random, random);
    for (int i = 0; i < UUID_LENGTH; i++) {
        char form = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx"[i];
        out[i] = (char)(given         ? tolower((unsigned char)given->text[i])
                        : form == 'x' ? "0123456789abcdef"[random[i] % 16]
                        : form == 'y' ? "89ab"[random[i] % 4]
                                      : form);
    }
    out[UUID_LENGTH] = '\0';
}
