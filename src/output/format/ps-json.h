#pragma once

#include <glib.h>
#include <stdio.h>

G_BEGIN_DECLS

/* Streams JSON with no tree in memory and no limit on depth. The output is valid UTF-8 whatever the
 * strings hold, and ignores the locale. @key is NULL in an array and at the top, where each value
 * ends its line. Start with `PsJson json = { .out = stream }`. */
typedef struct
{
  FILE *out;
  guint depth;
  gboolean needs_comma;
} PsJson;

void ps_json_begin_object (PsJson *self, const char *key);
void ps_json_end_object (PsJson *self);
void ps_json_begin_array (PsJson *self, const char *key);
void ps_json_end_array (PsJson *self);

/* NULL is written as null. */
void ps_json_string (PsJson *self, const char *key, const char *value);
void ps_json_uint (PsJson *self, const char *key, guint64 value);
void ps_json_int (PsJson *self, const char *key, gint64 value);
/* What is not finite is written as null. */
void ps_json_double (PsJson *self, const char *key, double value);
void ps_json_number (PsJson *self, const char *key, const char *digits);
void ps_json_bool (PsJson *self, const char *key, gboolean value);
/* As a "0x…" string. */
void ps_json_address (PsJson *self, const char *key, guint64 value);

G_END_DECLS
