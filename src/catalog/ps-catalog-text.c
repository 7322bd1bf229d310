#include "config.h"

#include "ps-catalog-text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <string.h>
#include <unistd.h>

#include "ps-read.h"

#define BLANKS " \t\r\n"
#define HEX_DIGITS "0123456789abcdefABCDEF"

char *
ps_catalog_text_read (const char *path, const char *name, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  gsize size = 0;
  g_autofree char *text = fd >= 0 ? ps_read_text (fd, PS_CATALOG_MAX_FILE_SIZE, &size) : NULL;
  int code = errno;

  if (fd >= 0)
    close (fd);

  if (text != NULL && g_utf8_validate_len (text, size, NULL))
    return g_steal_pointer (&text);

  if (text != NULL)
    g_set_error (error, PS_ERROR, PS_ERROR_FOREIGN,
                 _ ("“%s” is not an event catalog, or not in UTF-8. If it is in another encoding, "
                    "save it as UTF-8"),
                 name);
  else if (code == EFBIG)
    g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                 _ ("“%s” is too large for an event catalog: the limit is %d MiB"), name,
                 PS_CATALOG_MAX_FILE_SIZE >> 20);
  else
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), _ ("Cannot read “%s”: %s"), name,
                 g_strerror (code));
  return NULL;
}

/* json-glib 1.6 overflows the stack on deep nesting, aborts on half a surrogate pair, wraps large
 * numbers and keeps no line numbers. The guard gives it a copy of the text with none of those
 * troubles, and leaves the grammar to it. */
typedef struct
{
  const char *at;
  GString *out;
  guint line, depth, n_values;
  PsError code;
} Guard;

/* Whether @at is the escape of a surrogate whose second digit is in @digits. */
static gboolean
is_surrogate (const char *at, const char *digits)
{
  return g_ascii_strncasecmp (at, "\\ud", 3) == 0 && g_ascii_isxdigit (at[3]) &&
         strchr (digits, g_ascii_tolower (at[3])) != NULL && g_ascii_isxdigit (at[4]) &&
         g_ascii_isxdigit (at[5]);
}

static void
copy (Guard *self, gsize length)
{
  g_string_append_len (self->out, self->at, length);
  self->at += length;
}

/* These return what is wrong, or NULL. */
static const char *
copy_string (Guard *self)
{
  for (copy (self, 1); copy (self, strcspn (self->at, "\"\\\n")), *self->at == '\\';)
    if (is_surrogate (self->at, "89ab") && is_surrogate (self->at + 6, "cdef"))
      copy (self, 12);
    else if (is_surrogate (self->at, "89abcdef") || g_str_has_prefix (self->at, "\\u0000"))
      {
        g_string_append (self->out, "\\ufffd");
        self->at += 6;
      }
    else if (self->at[1] == 'u' ? strspn (self->at + 2, HEX_DIGITS) >= 4
                                : self->at[1] != '\0' && strchr ("\"\\/bfnrt", self->at[1]) != NULL)
      copy (self, 2);
    else
      return _ ("a string has a malformed escape");

  if (*self->at != '"')
    return _ ("a string has no closing quotation mark");
  copy (self, 1);
  return NULL;
}

static const char *
copy_token (Guard *self)
{
  char c = *self->at;

  if (c == '"')
    return copy_string (self);

  if (c == '-' || g_ascii_isdigit (c))
    {
      g_string_append_c (self->out, '"');
      copy (self, strspn (self->at, HEX_DIGITS "xX+-."));
      g_string_append_c (self->out, '"');
      return NULL;
    }

  /* json-glib also takes comments and single quotes, in which brackets would be miscounted. */
  if (!g_ascii_isalpha (c) && !g_ascii_isspace (c) && strchr ("[]{},:", c) == NULL)
    return _ ("a value is expected");

  copy (self, 1);
  self->line += c == '\n';
  self->n_values += c == ',' || c == '[' || c == '{';
  self->depth += (c == '[' || c == '{') - (c == ']' || c == '}');
  if (c == '{' && self->at[strspn (self->at, BLANKS)] != '}')
    g_string_append_printf (self->out, "\"" PS_CATALOG_LINE_MEMBER "\":\"%u\",", self->line);

  if (self->depth <= PS_CATALOG_MAX_NESTING && self->n_values <= PS_CATALOG_MAX_VALUES)
    return NULL;

  self->code = PS_ERROR_LIMIT;
  return self->depth > PS_CATALOG_MAX_NESTING ? _ ("lists and objects are nested too deeply")
                                              : _ ("there are more than a million values");
}

static const char *
copy_text (Guard *self)
{
  const char *problem = NULL;
  gboolean ended = FALSE;

  while (problem == NULL && *self->at != '\0')
    {
      gboolean blank = g_ascii_isspace (*self->at);

      problem = ended && !blank ? _ ("there is more text after the end") : copy_token (self);
      ended |= !blank && self->depth == 0;
    }
  return problem == NULL && !ended ? _ ("the file ends too early") : problem;
}

static void
note_line (JsonParser *parser, gpointer error, gpointer line)
{
  *(guint *) line = json_parser_get_current_line (parser);
}

JsonNode *
ps_catalog_text_parse_json (const char *text, const char *name, GError **error)
{
  g_autoptr (GString) guarded = g_string_sized_new (strlen (text));
  g_autoptr (JsonParser) parser = json_parser_new ();
  Guard guard = { .at = text, .out = guarded, .line = 1, .code = PS_ERROR_CORRUPT };
  const char *problem = copy_text (&guard);

  g_signal_connect (parser, "error", G_CALLBACK (note_line), &guard.line);
  if (problem == NULL && json_parser_load_from_data (parser, guarded->str, guarded->len, NULL) &&
      json_parser_get_root (parser) != NULL)
    return json_node_copy (json_parser_get_root (parser));

  /* json-glib's own message has a column of the copy, and quotes the file's text. */
  if (problem == NULL)
    problem = _ ("something is missing or out of place");

  /* Translators: a file, a line number, and what is wrong there */
  g_set_error (error, PS_ERROR, guard.code,
               guard.code == PS_ERROR_LIMIT ? _ ("%s:%u: Too much for an event catalog: %s")
                                            : _ ("%s:%u: Syntax error: %s"),
               name, guard.line, problem);
  return NULL;
}
