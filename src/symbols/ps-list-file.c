#include "config.h"

#include "ps-list-file.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ps-finder.h"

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
  g_autofree char *text = NULL;
  struct stat info;
  guint64 claimed = fstat (fd, &info) == 0 ? info.st_size : 0;
  gsize room = 0;

  for (*size = 0; MAX (claimed, *size) <= PS_LIST_FILE_MAX_SIZE;)
    {
      gssize n;

      if (*size == room)
        {
          room = MAX (MAX (claimed + 1, 4096), room * 2);
          text = g_realloc (text, room);
        }

      n = read (fd, text + *size, room - *size);
      if (n == 0)
        {
          text[*size] = '\0';
          if (memchr (text, '\n', *size) == NULL)
            g_strdelimit (text, "\r", '\n');
          return g_steal_pointer (&text);
        }
      if (n > 0)
        *size += n;
      else if (errno != EINTR)
        {
          add_read_problem (status, path, errno);
          return NULL;
        }
    }

  ps_binary_status_add_problem (
      status, _ ("“%s” is larger than the limit of 1 GiB for symbol lists."), path);
  return NULL;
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
