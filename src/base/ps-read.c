#include "ps-read.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ps-alloc.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define FIRST_SIZE (64 << 10)
#define SECOND_SIZE (8 << 20) /* what outgrows the first is most likely /proc/kallsyms */

gboolean
ps_read_at (int fd, void *buffer, gsize size, guint64 offset)
{
  for (gsize done = 0; done < size;)
    {
      gssize n = pread (fd, (guint8 *) buffer + done, size - done, (off_t) (offset + done));

      if (n == 0)
        errno = 0;
      if (n > 0)
        done += n;
      else if (errno != EINTR)
        return FALSE;
    }
  return TRUE;
}

static char *
read_to_end (int fd, gsize limit, gsize *size)
{
  g_autofree char *text = NULL;
  struct stat status;
  guint64 claimed = fstat (fd, &status) == 0 ? status.st_size : 0;
  gsize room = 0;

  for (*size = 0; MAX (claimed, *size) <= limit;)
    {
      gssize n;

      if (*size == room)
        {
          g_autofree char *old = text;

          room = old != NULL ? MAX (SECOND_SIZE, room * 2) : claimed > 0 ? claimed + 1 : FIRST_SIZE;
          text = ps_new_large (room, 1);
          if (old != NULL)
            memcpy (text, old, *size);
        }

      n = TEMP_FAILURE_RETRY (read (fd, text + *size, room - *size));
      if (n < 0)
        return NULL;
      if (n == 0)
        {
          text[*size] = '\0';
          return g_steal_pointer (&text);
        }
      *size += n;
    }

  errno = EFBIG;
  return NULL;
}

char *
ps_read_text (int fd, gsize limit, gsize *size)
{
  char *text = read_to_end (fd, limit, size);

  if (text == NULL)
    return NULL;

  if (strncmp (text, BYTE_ORDER_MARK, strlen (BYTE_ORDER_MARK)) == 0)
    {
      *size -= strlen (BYTE_ORDER_MARK);
      memmove (text, text + strlen (BYTE_ORDER_MARK), *size + 1);
    }
  if (memchr (text, '\n', *size) == NULL)
    g_strdelimit (text, "\r", '\n');
  return text;
}
