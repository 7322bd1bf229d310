/* What is made of a pprof profile once protobuf-c has unpacked it. */

#include "ps-fuzz-profile.h"
#include "ps-pprof-loader.h"

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  g_autoptr (PsProfileBuilder) builder = ps_profile_builder_new ("input", PS_DETAIL_LINES, NULL);
  int fd = ps_test_open_bytes (data, size);

  ps_pprof_recognise (data, size);
  if (ps_pprof_read (builder, fd, &(PsSymbolOptions){ .debuginfod_urls = "" }, NULL))
    check_profile (builder);
  close (fd);
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  static const char profile[] =
      "\012\004\010\001\020\002"                                                 /* samples */
      "\012\004\010\003\020\004"                                                 /* cpu */
      "\022\024\012\002\001\002\022\002\003\144\032\004\010\010\020\005\032\004" /* a sample */
      "\010\003\030\007"
      "\032\010\010\001\020\020\050\006\060\007"                         /* a mapping */
      "\042\022\010\001\020\001\030\040\042\004\010\001\020\003\042\004" /* with lines */
      "\010\001\020\011"
      "\042\006\010\002\020\001\030\060"         /* with none */
      "\052\010\010\001\020\005\040\006\050\002" /* a function */
      "\062\000\062\007samples\062\005count\062\003cpu\062\013nanoseconds\062\004work"
      "\062\012/no/such/a\062\004ab12\062\006thread";

  g_ptr_array_add (seeds, g_bytes_new_static (profile, sizeof profile - 1));
}
