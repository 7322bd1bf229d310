#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Where the user says that binaries and symbols are. Every pointer is owned and may be NULL. */
typedef struct
{
  char *sysroot;
  char **search_dirs;
  char *kallsyms;
  char *vmlinux;
  char *debuginfod_urls; /* separated by spaces; NULL means DEBUGINFOD_URLS, "" means none */
  char **source_maps;    /* "FROM=TO" prefixes of source paths */
  gboolean no_demangle;
  gboolean no_cache; /* neither read nor write that of ps-cache.h */
} PsSymbolOptions;

void ps_symbol_options_copy (PsSymbolOptions *to, const PsSymbolOptions *from);
void ps_symbol_options_clear (PsSymbolOptions *self);

/* The command-line options that fill @self, which must outlive the group. */
GOptionGroup *ps_symbol_options_group_new (PsSymbolOptions *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsSymbolOptions, ps_symbol_options_clear)

G_END_DECLS
