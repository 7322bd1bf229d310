#include "config.h"

#include "ps-perf-clock.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NTP may run the date this much faster or slower than the scheduler's clock. */
#define DRIFT (1.0 / 2000)

/* perf's default clock is the scheduler's, which no call reads. But an event that reports mappings
 * reports that of its own buffer, with the time as the record's last word. */
static guint64
read_clock (const PsAttr *attr, gint64 *date)
{
  struct perf_event_attr dummy = {
    .type = PERF_TYPE_SOFTWARE,
    .size = PERF_ATTR_SIZE_VER5,
    .config = PERF_COUNT_SW_DUMMY,
    .sample_type = PERF_SAMPLE_TIME,
    .exclude_kernel = TRUE,
    .exclude_hv = TRUE,
    .mmap_data = TRUE,
    .sample_id_all = TRUE,
    .use_clockid = attr->use_clockid,
    .clockid = attr->clockid,
  };
  gsize page = sysconf (_SC_PAGESIZE);
  int fd = (int) syscall (SYS_perf_event_open, &dummy, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  struct perf_event_mmap_page *buffer;
  guint64 time = 0;

  if (fd < 0)
    return 0;

  buffer = mmap (NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  *date = g_get_real_time () * 1000;
  if (buffer != MAP_FAILED)
    {
      if (buffer->data_head >= sizeof time && buffer->data_head <= page)
        memcpy (&time, (char *) buffer + page + buffer->data_head - sizeof time, sizeof time);
      munmap (buffer, 2 * page);
    }

  close (fd);
  return time;
}

gint64
ps_perf_clock_find_date (const PsAttr *attr, guint64 time)
{
  gint64 date;
  guint64 now = read_clock (attr, &date);

  if (now == 0)
    return 0;

  /* A time that is still to come is from before the restart. */
  return date - (gint64) ((double) (time <= now ? now - time : now) * (1 - DRIFT));
}
