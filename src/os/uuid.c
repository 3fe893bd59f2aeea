#include "os/uuid.h"

#include <ctype.h>
#include <sqlite3.h>

void uuid_make(const name *given, char out[UUID_LENGTH + 1]) {
    uint8_t random[UUID_LENGTH];
    sqlite3_randomness(sizeof random, random);
    const char *next = name_text(given);
    for (int i = 0; i < UUID_LENGTH; i++) {
        char form = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx"[i];
        if (next && *next == '-')
            next++;
        out[i] = (char)(form == '-'   ? form
                        : next        ? tolower((unsigned char)*next++)
                        : form == 'x' ? "0123456789abcdef"[random[i] % 16]
                        : form == 'y' ? "89ab"[random[i] % 4]
                                      : form);
    }
    out[UUID_LENGTH] = '\0';
}
