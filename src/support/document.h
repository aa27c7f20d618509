// Versioned JSON documents (document.c), and the pages that show them (page.c).
#ifndef HUNCH_DOCUMENT_H
#define HUNCH_DOCUMENT_H

#include "support/support.h"

#include <cjson/cJSON.h>

// Fails unless the file holds an object with this "format" and "version". The caller deletes the result.
cJSON *document_read(const char *path, const char *format, int version);
cJSON *document_create(const char *format, int version);
// Writes the document and deletes it.
void document_write(const char *path, cJSON *document);
// Fails on a member that is not among the space-separated `names`; `place` says where the object is.
void document_check_members(const cJSON *object, const char *names, const char *place);
void json_add_text(cJSON *object, const char *name, const char *text);

// Writes src/runtime/NAME.html, the document and src/runtime/NAME.js as one file.
void page_write(const char *name, const cJSON *document, const char *path);

#endif
