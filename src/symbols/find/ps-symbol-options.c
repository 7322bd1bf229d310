#include "config.h"

#include "ps-symbol-options.h"

#include <glib/gi18n.h>

void
ps_symbol_options_copy (PsSymbolOptions *to, const PsSymbolOptions *from)
{
  *to = (PsSymbolOptions){
    .sysroot = g_strdup (from->sysroot),
    .search_dirs = g_strdupv (from->search_dirs),
    .kallsyms = g_strdup (from->kallsyms),
    .vmlinux = g_strdup (from->vmlinux),
    .debuginfod_urls = g_strdup (from->debuginfod_urls),
    .source_maps = g_strdupv (from->source_maps),
    .no_demangle = from->no_demangle,
    .no_cache = from->no_cache,
  };
}

void
ps_symbol_options_clear (PsSymbolOptions *self)
{
  g_free (self->sysroot);
  g_strfreev (self->search_dirs);
  g_free (self->kallsyms);
  g_free (self->vmlinux);
  g_free (self->debuginfod_urls);
  g_strfreev (self->source_maps);
  *self = (PsSymbolOptions){ 0 };
}

GOptionGroup *
ps_symbol_options_group_new (PsSymbolOptions *self)
{
  const GOptionEntry entries[] = {
    { "sysroot", 0, 0, G_OPTION_ARG_FILENAME, &self->sysroot,
      N_ ("Look for recorded paths under this folder (also --symfs)"), N_ ("FOLDER") },
    { "symfs", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &self->sysroot },
    { "search-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->search_dirs,
      N_ ("Look for binaries and debug files in this folder (repeatable)"), N_ ("FOLDER") },
    { "kallsyms", 0, 0, G_OPTION_ARG_FILENAME, &self->kallsyms,
      N_ ("A copy of the recorded machine’s /proc/kallsyms"), N_ ("FILE") },
    { "vmlinux", 'k', 0, G_OPTION_ARG_FILENAME, &self->vmlinux, N_ ("The recorded kernel’s image"),
      N_ ("FILE") },
    { "debuginfod", 0, 0, G_OPTION_ARG_STRING, &self->debuginfod_urls,
      N_ ("Debuginfod servers to ask, in place of DEBUGINFOD_URLS"), N_ ("URLS") },
    { "source-map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->source_maps,
      N_ ("Find source files that were under FROM under TO (repeatable)"), N_ ("FROM=TO") },
    { "no-cache", 0, 0, G_OPTION_ARG_NONE, &self->no_cache,
      N_ ("Neither use nor add to the cache of large debug information") },
    { "no-demangle", 0, 0, G_OPTION_ARG_NONE, &self->no_demangle,
      N_ ("Show names as the symbol table has them") },
    { "demangle", 0, G_OPTION_FLAG_HIDDEN | G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE,
      &self->no_demangle },
    { NULL },
  };
  GOptionGroup *group = g_option_group_new ("symbols", _ ("Where symbols are:"),
                                            _ ("Show the options for finding symbols"), NULL, NULL);

  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_add_entries (group, entries);
  return group;
}
