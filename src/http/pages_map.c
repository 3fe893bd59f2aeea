/* The map. */
#include "http/pages.h"

const route map_pages[] = {
    {0},
};
