#include "config.h"

#include "ps-list-file.h"

#include <errno.h>
#include <glib/gi18n.h>

#include "ps-finder.h"
#include "ps-read.h"

static void
add_read_problem (PsBinaryStatus *status, const char *path, int code)
{
  ps_binary_status_add_problem (status, _ ("“%s” cannot be read: %s."), path, g_strerror (code));
}

int
ps_list_file_open (const char *path, PsBinaryStatus *status)
{
  g_autoptr (GError) error = NULL;
  int fd;

  if (!ps_binary_status_add_tried (status, path))
    return -1;

  fd = ps_finder_open_host_file (path, &error);
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED))
    {
      status->cause = PS_CAUSE_DENIED;
      add_read_problem (status, path, EACCES);
    }
  return fd;
}

char *
ps_list_file_read (int fd, const char *path, gsize *size, PsBinaryStatus *status)
{
  char *text = ps_read_text (fd, PS_LIST_FILE_MAX_SIZE, size);

  if (text == NULL && errno == EFBIG)
    ps_binary_status_add_problem (
        status, _ ("“%s” is larger than the limit of 1 GiB for symbol lists."), path);
  else if (text == NULL)
    add_read_problem (status, path, errno);
  return text;
}

char *
ps_list_file_next_line (char **at, char *end)
{
  char *line = *at;
  char *stop;

  if (line == end)
    return NULL;

  stop = memchr (line, '\n', end - line);
  *at = stop != NULL ? stop + 1 : end;
  if (stop == NULL)
    stop = end;
  while (stop > line && g_ascii_isspace (stop[-1]))
    stop--;
  *stop = '\0';
  return line;
}

static char *
skip_blanks (char *text)
{
  while (*text == ' ' || *text == '\t')
    text++;
  return text;
}

gboolean
ps_list_file_read_hex (char **at, guint64 *value)
{
  char *start = skip_blanks (*at);
  char *text;
  guint64 number = 0;

  if (start[0] == '0' && (start[1] == 'x' || start[1] == 'X'))
    start += 2;

  /* Of the digits, only letters have bit 6. A test for them would be mispredicted. */
  for (text = start; g_ascii_isxdigit (*text); text++)
    {
      if (number >> 60 != 0)
        return FALSE;
      number = number << 4 | ((*text & 0xf) + (*text >> 6) * 9);
    }

  *value = number;
  *at = skip_blanks (text);
  return text > start && *at > text;
}
