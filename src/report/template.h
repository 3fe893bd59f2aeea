/* Logic-less HTML templates over JSON values.
 *
 *   {{value}}                the value as text, always escaped; nothing for null
 *   {{#value}}..{{/value}}   once for each item of an array, or once for any other value that
 *                            holds, with that item or value as the innermost scope
 *   {{?value}}..{{/value}}   once if the value holds, in the same scope
 *   {{^value}}..{{/value}}   once if it doesn't
 *   {{>name}}                NAME.html of the page's folder or of www/parts/, in the same scope
 *   {{@value}}               the asset that the value names, as it is
 *   {{&value}}               JSON text for a script element, unescaped; it fails if that has a <
 *   {{! comment }}
 *
 * A value is `path`, then any number of `|formatter` (see formatter.c), then perhaps `=text`, which
 * is true if it prints as that text. A path is `.` for the innermost scope, or keys between dots,
 * of which the first is sought from the innermost scope outwards. Every value holds but one that is
 * missing, null, false or empty; so 0 holds, as tick 0 should. A closing tag repeats just the path.
 *
 * Escaping is right for text and for quoted attributes. Within a URL, add `|url`. A template's
 * indentation and blank lines are left out of the page. */
#pragma once

#include "format/json_text.h"

/* Appends www/pages/NAME/page.html, filled from `model`. It fails only if a template is at fault,
 * and then says which, and on what line. */
status template_render(const char *name, json_t *model, buffer *out, error *error);
/* A style sheet, script or image, by its file's name in whichever folder of www/; or nothing. */
bytes template_find_asset(const char *name);
