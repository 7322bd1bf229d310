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
  PsFile *file = pack < 0 ? ps_file_open_input (path, NULL, NULL, progress, error) : NULL;

  return (pack >= 0 ? ps_pack_read (builder, pack, error)
                    : file != NULL && ps_perf_read (builder, file, symbols, error))
             ? ps_profile_builder_finish (builder, error)
             : NULL;
}
