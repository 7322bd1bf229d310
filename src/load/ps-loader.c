#include "ps-loader.h"

#include "ps-pack.h"
#include "ps-perf-loader.h"

PsProfile *
ps_profile_load (const char *path,
                 const PsSymbolOptions *symbols,
                 PsDetail detail,
                 const PsProgress *progress,
                 GError **error)
{
  g_autoptr (PsProfileBuilder) builder = ps_profile_builder_new (path, detail, progress);
  int pack = ps_pack_open (path);

  return (pack >= 0 ? ps_pack_read (builder, pack, error) : ps_perf_read (builder, symbols, error))
             ? ps_profile_builder_finish (builder, error)
             : NULL;
}
