#pragma once

#include "ps-error.h"
#include "ps-type-layout.h"

G_BEGIN_DECLS

/* The types that the DWARF of one ELF file describes: a program, a library, a debug file or an
 * object file, BPF ones included. It belongs to one thread at a time. */
typedef struct _PsTypeFile PsTypeFile;

typedef struct
{
  const char *name;    /* qualified, and safe to show */
  const char *keyword; /* "struct", "class", "union" or "typedef" */
  guint64 size;
} PsTypeEntry;

/* Reads the names of all structs, classes and unions, and of typedefs for them. */
PsTypeFile *ps_type_file_open (const char *path, GCancellable *cancellable, GError **error);
void ps_type_file_free (PsTypeFile *self);

/* Sorted by name. Types that have the same name, keyword and size are one entry. */
guint ps_type_file_get_n_entries (const PsTypeFile *self);
const PsTypeEntry *ps_type_file_get_entry (const PsTypeFile *self, guint index);

/* The entry for "request" or "struct request", or PS_NONE. Fails when the name is not there, and
 * when it stands for types of different sizes. */
guint ps_type_file_find (const PsTypeFile *self, const char *name, GError **error);

PsTypeLayout *ps_type_file_read_layout (PsTypeFile *self, guint index, GError **error);

/* The FILE of "FILE:TYPE", or NULL when the text has another form. @type may be NULL. */
char *ps_type_option_split (const char *file_and_type, const char **type);

/* All of the above, for "FILE:TYPE". */
PsTypeLayout *ps_type_layout_new_for_option (const char *file_and_type, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsTypeFile, ps_type_file_free)

G_END_DECLS
