#include "config.h"

#include "ps-catalog-text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <string.h>
#include <unistd.h>

static const char *
guess_wide_encoding (const char *bytes, gsize length)
{
  if (length < 4)
    return NULL;
  if (memcmp (bytes, "\xff\xfe\0\0", 4) == 0 || memcmp (bytes, "\0\0\xfe\xff", 4) == 0)
    return "UTF-32";
  if (memcmp (bytes, "\xff\xfe", 2) == 0 || memcmp (bytes, "\xfe\xff", 2) == 0)
    return "UTF-16";

  /* With no byte-order mark, the zero halves of the first two characters tell. */
  if (bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0 && bytes[3] == 0)
    return "UTF-16LE";
  if (bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0 && bytes[3] != 0)
    return "UTF-16BE";
  return NULL;
}

char *
ps_catalog_text_decode (const char *bytes, gsize length)
{
  const char *encoding = guess_wide_encoding (bytes, length);
  g_autofree char *text = NULL;
  const char *from;
  char *to;

  if (encoding == NULL && !g_utf8_validate_len (bytes, length, NULL))
    encoding = "WINDOWS-1252";

  if (encoding != NULL)
    text = g_convert (bytes, length, "UTF-8", encoding, NULL, &length, NULL);
  else
    text = g_strndup (length > 0 ? bytes : "", length);

  if (text == NULL || strlen (text) != length)
    return NULL;

  for (from = text; g_str_has_prefix (from, "\xef\xbb\xbf");)
    from += 3;
  for (to = text; *from != '\0'; from++)
    {
      if (*from != '\r')
        *to++ = *from;
      else if (from[1] != '\n')
        *to++ = '\n';
    }
  *to = '\0';

  return g_steal_pointer (&text);
}

char *
ps_catalog_text_read (const char *path, const char *name, GError **error)
{
  g_autoptr (GString) bytes = g_string_new (NULL);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  int problem = fd < 0 ? errno : 0;
  char *text;

  while (problem == 0 && bytes->len <= PS_CATALOG_MAX_FILE_SIZE)
    {
      char block[1 << 15];
      gssize n = read (fd, block, sizeof block);

      if (n == 0)
        break;
      if (n > 0)
        g_string_append_len (bytes, block, n);
      else if (errno != EINTR)
        problem = errno;
    }
  if (fd >= 0)
    close (fd);

  if (problem != 0)
    {
      g_set_error (error, G_IO_ERROR, g_io_error_from_errno (problem), _ ("Cannot read “%s”: %s"),
                   name, g_strerror (problem));
      return NULL;
    }

  if (bytes->len > PS_CATALOG_MAX_FILE_SIZE)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                   _ ("“%s” is too large for an event catalog: the limit is %d MiB"), name,
                   PS_CATALOG_MAX_FILE_SIZE >> 20);
      return NULL;
    }

  text = ps_catalog_text_decode (bytes->str, bytes->len);
  if (text == NULL)
    g_set_error (error, PS_ERROR, PS_ERROR_FOREIGN,
                 _ ("“%s” is not an event catalog: it does not hold text"), name);
  return text;
}

/* json-glib 1.6 overflows the stack on deep nesting, aborts on half a surrogate pair, wraps large
 * numbers, reads more than JSON and forgets line numbers. So the text is checked here first, and
 * json-glib is given a copy that has none of those troubles. */

typedef enum
{
  WANT_VALUE,
  WANT_KEY,
  WANT_COLON,
  WANT_COMMA,
} Want;

typedef struct
{
  const char *at;
  guint line;
  GString *out;
  char closers[PS_CATALOG_MAX_NESTING];
  guint depth, n_values;
  Want want;
  gboolean just_opened;
  gboolean over_limit;
} Scanner;

/* The code unit of the "\uXXXX" at @at, or -1. */
static int
code_unit (const char *at)
{
  int unit = 0;

  if (at[0] != '\\' || at[1] != 'u')
    return -1;
  for (guint i = 2; i < 6; i++)
    {
      if (!g_ascii_isxdigit (at[i]))
        return -1;
      unit = unit << 4 | g_ascii_xdigit_value (at[i]);
    }
  return unit;
}

static gboolean
copy_escape (Scanner *self)
{
  int unit = code_unit (self->at);
  gsize length = unit < 0 ? 2 : 6;

  if (unit < 0 && (self->at[1] == '\0' || strchr ("\"\\/bfnrt", self->at[1]) == NULL))
    return FALSE;

  if (unit >> 10 == 0xd800 >> 10 && code_unit (self->at + 6) >> 10 == 0xdc00 >> 10)
    length = 12;

  if (length == 6 && (unit == 0 || unit >> 11 == 0xd800 >> 11))
    g_string_append (self->out, "\\ufffd");
  else
    g_string_append_len (self->out, self->at, length);
  self->at += length;
  return TRUE;
}

/* These return what is wrong, or NULL. */
static const char *
copy_string (Scanner *self)
{
  g_string_append_c (self->out, *self->at++);

  for (;;)
    {
      const char *start = self->at;

      while ((guchar) *self->at >= ' ' && *self->at != '"' && *self->at != '\\')
        self->at++;
      g_string_append_len (self->out, start, self->at - start);

      if (*self->at == '"')
        break;
      if (*self->at == '\0' || *self->at == '\n')
        return _ ("a string has no closing quotation mark");

      if (*self->at != '\\')
        g_string_append_printf (self->out, "\\u%04x", *self->at++);
      else if (!copy_escape (self))
        return _ ("a string has a malformed escape");
    }

  g_string_append_c (self->out, *self->at++);
  return NULL;
}

static const char *
copy_word (Scanner *self)
{
  gsize length = strspn (self->at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-.");
  g_autofree char *word = g_strndup (self->at, length);
  char *end;

  g_ascii_strtod (word, &end);

  if (g_str_equal (word, "true") || g_str_equal (word, "false") || g_str_equal (word, "null"))
    g_string_append (self->out, word);
  else if (g_ascii_isdigit (word[*word == '-']) && *end == '\0')
    g_string_append_printf (self->out, "\"%s\"", word);
  else
    return _ ("a value is expected");

  self->at += length;
  return NULL;
}

static const char *
copy_value (Scanner *self)
{
  char c = *self->at;

  self->want = WANT_COMMA;
  self->over_limit = ++self->n_values > PS_CATALOG_MAX_VALUES;
  if (self->over_limit)
    return _ ("there are more than a million values");

  if (c != '[' && c != '{')
    return c == '"' ? copy_string (self) : copy_word (self);

  self->over_limit = self->depth == PS_CATALOG_MAX_NESTING;
  if (self->over_limit)
    return _ ("lists and objects are nested too deeply");

  g_string_append_c (self->out, *self->at++);
  if (c == '{')
    g_string_append_printf (self->out, "\"" PS_CATALOG_LINE_MEMBER "\":\"%u\"", self->line);
  self->closers[self->depth++] = c == '[' ? ']' : '}';
  self->want = c == '[' ? WANT_VALUE : WANT_KEY;
  self->just_opened = TRUE;
  return NULL;
}

static const char *
copy_token (Scanner *self)
{
  char closer = self->depth > 0 ? self->closers[self->depth - 1] : '\0';
  gboolean first = self->just_opened;
  char c = *self->at;

  self->just_opened = FALSE;

  if (c == '\0')
    return _ ("the file ends too early");

  if (c == closer && (first || self->want == WANT_COMMA))
    {
      self->depth--;
      self->want = WANT_COMMA;
    }
  else if (self->want == WANT_VALUE)
    return copy_value (self);
  else if (self->want == WANT_KEY)
    {
      if (first)
        g_string_append_c (self->out, ',');
      self->want = WANT_COLON;
      return c == '"' ? copy_string (self) : _ ("a name in quotation marks is expected");
    }
  else if (self->want == WANT_COLON)
    {
      if (c != ':')
        return _ ("a colon is expected");
      self->want = WANT_VALUE;
    }
  else if (self->depth == 0)
    return _ ("there is more text after the end");
  else if (c != ',')
    return _ ("a comma or a closing bracket is expected");
  else
    self->want = closer == ']' ? WANT_VALUE : WANT_KEY;

  g_string_append_c (self->out, *self->at++);
  return NULL;
}

JsonNode *
ps_catalog_text_parse_json (const char *text, const char *name, GError **error)
{
  g_autoptr (GString) checked = g_string_sized_new (strlen (text));
  g_autoptr (JsonParser) parser = json_parser_new ();
  Scanner scanner = { .at = text, .line = 1, .out = checked };
  const char *problem = NULL;

  while (problem == NULL)
    {
      for (; g_ascii_isspace (*scanner.at); scanner.at++)
        scanner.line += *scanner.at == '\n';

      if (*scanner.at == '\0' && scanner.depth == 0 && scanner.want == WANT_COMMA)
        break;
      problem = copy_token (&scanner);
    }

  if (problem != NULL)
    {
      /* Translators: a file, a line number, and what is wrong there */
      g_set_error (error, PS_ERROR, scanner.over_limit ? PS_ERROR_LIMIT : PS_ERROR_CORRUPT,
                   scanner.over_limit ? _ ("%s:%u: Too much for an event catalog: %s")
                                      : _ ("%s:%u: Syntax error: %s"),
                   name, scanner.line, problem);
      return NULL;
    }

  if (!json_parser_load_from_data (parser, checked->str, checked->len, error))
    {
      g_prefix_error (error, "%s: ", name);
      return NULL;
    }

  return json_node_copy (json_parser_get_root (parser));
}
