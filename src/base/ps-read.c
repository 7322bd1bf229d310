#include "ps-read.h"

#include <errno.h>
#include <unistd.h>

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
