#include "config.h"

#include "ps-record-output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ps-text.h"

/* Where a perf.data header has the size of the data, which perf fills in last. */
#define DATA_SIZE_OFFSET 48

/* perf would rename an existing file to NAME.old, over whatever recording has that name. */
static gboolean
move_aside (PsRecordOutput *self)
{
  g_autofree char *path = g_strconcat (self->path, ".replaced-XXXXXX", NULL);
  struct stat status;
  int fd, code;

  if (stat (self->path, &status) != 0 || !S_ISREG (status.st_mode))
    return TRUE;

  fd = g_mkstemp (path);
  if (fd < 0)
    return FALSE;
  close (fd);

  if (rename (self->path, path) == 0)
    {
      self->replaced = g_steal_pointer (&path);
      return TRUE;
    }

  code = errno;
  unlink (path);
  errno = code;
  return FALSE;
}

PsRecordProblem *
ps_record_output_explain (const char *path, int code)
{
  g_autofree char *name = ps_text_sanitize (path, -1);

  return ps_record_problem_new (PS_RECORD_PROBLEM_OUTPUT, _ ("Recording Cannot Be Saved"), NULL,
                                _ ("Cannot create “%s”: %s. Choose another name or folder."), name,
                                g_strerror (code));
}

/* perf writes into an empty file without renaming it. */
PsRecordProblem *
ps_record_output_claim (PsRecordOutput *self, const char *path, gboolean replace)
{
  int fd = -1, code;

  *self = (PsRecordOutput){ path };
  if (!replace || move_aside (self))
    fd = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd >= 0)
    {
      close (fd);
      return NULL;
    }

  code = errno;
  if (self->replaced != NULL)
    ps_record_output_settle (self, FALSE);
  return ps_record_output_explain (path, code);
}

void
ps_record_output_settle (PsRecordOutput *self, gboolean keep)
{
  if (self->replaced == NULL)
    {
      if (!keep)
        unlink (self->path);
    }
  else if (keep)
    unlink (self->replaced);
  else
    rename (self->replaced, self->path);
  g_clear_pointer (&self->replaced, g_free);
}

gboolean
ps_record_output_is_finished (const PsRecordOutput *self)
{
  int fd = open (self->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  guint64 data_size = 0;
  gboolean has_header;

  if (fd < 0)
    return FALSE;

  has_header = pread (fd, &data_size, sizeof data_size, DATA_SIZE_OFFSET) == sizeof data_size;
  close (fd);
  return has_header && data_size != 0;
}
