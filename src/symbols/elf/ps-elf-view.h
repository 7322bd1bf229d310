#pragma once

#include <gelf.h>
#include <glib.h>

G_BEGIN_DECLS

/* libdw reads from an Elf only. This is one whose sections are bytes of ours, which are not copied.
 * It has no links for libdw to follow by itself. */
typedef struct
{
  Elf *elf;
  GByteArray *headers;
} PsElfView;

typedef struct
{
  const char *name;
  const void *data; /* must outlive the view */
  gsize size;
} PsElfViewSection;

/* The class, byte order, type and machine are those of @like. Clear @self also after a failure. */
gboolean ps_elf_view_init (PsElfView *self,
                           const GElf_Ehdr *like,
                           const PsElfViewSection *sections,
                           guint n_sections);
void ps_elf_view_clear (PsElfView *self);

G_END_DECLS
