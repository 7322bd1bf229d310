#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Where one piece of generated code lay, from some time on. */
typedef struct
{
  guint64 start;
  guint64 time; /* zero in a file with no times */
  guint32 size;
  guint32 order; /* in its file */
  guint32 first_line, n_lines;
  const char *name; /* of its function */
  GBytes *eh_frame; /* its unwind table, which the map owns; or NULL */
} PsCodePiece;

/* Holds from its offset in a piece to the next line's. */
typedef struct
{
  guint32 offset;
  guint32 line;
  const char *file;
} PsCodeLine;

/* All that a runtime has said about its code. Pieces overlap, since addresses are reused. */
typedef struct
{
  GArray *pieces; /* PsCodePiece; sorted by time once the map is sealed */
  GArray *lines;  /* PsCodeLine */
  GStringChunk *strings;
  GHashTable *eh_frames; /* a set of GBytes */

  /*< private >*/
  GHashTable *name_counts;
  guint64 *bounds;
  gsize n_bounds;
  gsize *list_starts; /* for each node, into `lists` */
  guint32 *lists;     /* of rising indexes of pieces */
} PsCodeMap;

PsCodeMap *ps_code_map_new (void);
void ps_code_map_free (PsCodeMap *self);

/* Copies @name. Code that is empty is left out. FALSE for a range that cannot be code. */
gboolean ps_code_map_add (
    PsCodeMap *self, guint64 start, guint64 size, const char *name, PsCodePiece details);

/* A copy of these bytes that lives as long as @self. */
GBytes *ps_code_map_intern_eh_frame (PsCodeMap *self, const guint8 *data, gsize size);

/* Call it once, between the last addition and the first search. */
void ps_code_map_seal (PsCodeMap *self);

/* The piece that was put at @address last before @time. Runtimes may report code only after it has
 * run, so when there is none it is the first one after. */
const PsCodePiece *ps_code_map_find (const PsCodeMap *self, guint64 address, guint64 time);

/* Up to @limit of the pieces that ever held @address. */
GPtrArray *ps_code_map_list (const PsCodeMap *self, guint64 address, guint limit);

/* A number that addresses share only if the same pieces held them. */
gsize ps_code_map_find_span (const PsCodeMap *self, guint64 address);

const PsCodeLine *
ps_code_map_find_line (const PsCodeMap *self, const PsCodePiece *piece, guint32 offset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsCodeMap, ps_code_map_free)

G_END_DECLS
