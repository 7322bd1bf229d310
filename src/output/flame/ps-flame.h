#pragma once

#include "ps-diff-tree.h"
#include "ps-flame-colors.h"

G_BEGIN_DECLS

/* Flame graphs with no toolkit: a source is a tree with widths, and a layout is its boxes that
 * are wide enough to draw. The window and the picture exports paint the same layouts. */

/* What a box shows. */
typedef struct
{
  const char *name; /* lives as long as the source */
  guint64 value;    /* its width; the children's add up to no more */
  PsFlameKind kind;
  gboolean inlined;
  const char *mark; /* static text to put before the name, which is never cut; may be NULL */
} PsFlameFrame;

typedef enum
{
  PS_FLAME_BY_COST,
  PS_FLAME_BY_SAMPLES,
  PS_FLAME_BY_BEFORE, /* these three are for a comparison, whose colours and marks show changes */
  PS_FLAME_BY_AFTER,
  PS_FLAME_BY_BOTH, /* the mean, so that neither what is new nor what has gone is hidden */
} PsFlameWidths;

typedef struct _PsFlameSource PsFlameSource;

/* Nobody else may ask for children in @tree from now on. */
PsFlameSource *ps_flame_source_new (PsTree *tree, PsFlameWidths widths);
PsFlameSource *ps_flame_source_ref (PsFlameSource *self);
void ps_flame_source_unref (PsFlameSource *self);

PsTree *ps_flame_source_get_tree (const PsFlameSource *self);

/* NULL unless @self shows a comparison. @widths may be NULL. */
const PsDiff *ps_flame_source_get_diff (const PsFlameSource *self, PsFlameWidths *widths);

typedef struct
{
  /* NULL for a run of siblings that are each too narrow. Left blank, they would read as the self
   * cost of their parent. */
  PsTreeNode *node;
  PsFlameFrame frame;
  guint64 start;  /* from the root's left edge, in the unit of `value` */
  guint32 depth;  /* its row; the root's is 0 */
  guint32 parent; /* a box, or PS_NONE */
} PsFlameBox;

typedef enum
{
  PS_FLAME_ORDER_SOURCE, /* heaviest first */
  PS_FLAME_ORDER_NAME,
} PsFlameOrder;

/* Immutable. Boxes come row by row, from left to right. The rows before `zoom` have one box each,
 * its ancestors, so `zoom` is both a box and a row. */
typedef struct
{
  PsFlameSource *source;
  PsFlameBox *boxes;
  guint32 *rows; /* the first box of each row, and then `n_boxes` */
  guint32 n_boxes, n_rows;
  guint32 zoom;
  gboolean partial; /* some frames below `zoom` were too narrow */
} PsFlameLayout;

/* Lays out @zoom, or the root with NULL, as @width pixels, and what is below it down to one pixel.
 * The far rows of a graph with very many boxes keep only the wider ones.
 * It may be called from any thread, and can be slow while the source first unfolds. */
PsFlameLayout *
ps_flame_layout_new (PsFlameSource *source, PsTreeNode *zoom, double width, PsFlameOrder order);
PsFlameLayout *ps_flame_layout_ref (PsFlameLayout *self);
void ps_flame_layout_unref (PsFlameLayout *self);

/* The box of @row that holds @position, or of @node; PS_NONE when there is none. */
guint32 ps_flame_layout_find (const PsFlameLayout *self, guint32 row, double position);
guint32 ps_flame_layout_find_node (const PsFlameLayout *self, const PsTreeNode *node);

/* Where @box starts and ends, from 0 to 1 across the zoomed box. */
void
ps_flame_layout_get_extent (const PsFlameLayout *self, guint32 box, double *start, double *end);
PsColor ps_flame_layout_get_color (const PsFlameLayout *self, guint32 box, gboolean dark);

/* An entry of a legend. */
typedef struct
{
  const char *label;
  PsColor color;
  gboolean italic;
} PsFlameKey;

#define PS_FLAME_MAX_KEYS (PS_N_FLAME_KINDS + 2)

/* Fills @keys for @kinds, which has a bit for each PsFlameKind, and returns how many there are. */
guint ps_flame_list_keys (guint kinds, gboolean inlined, gboolean dark, PsFlameKey *keys);

/* Fills @keys for the first @n_rows, and returns how many there are. Boxes under @least_share of
 * the width count as too narrow. */
guint ps_flame_layout_list_keys (
    const PsFlameLayout *self, guint32 n_rows, double least_share, gboolean dark, PsFlameKey *keys);

/* A search among the frames of a selection. Its cost has each sample once, and includes the frames
 * that are too narrow to draw. */
typedef struct
{
  guint8 *functions; /* for each of the profile's or the comparison's, whether it matches */
  PsCost cost;
  GError *error; /* the pattern took too long, and so nothing matches */
} PsFlameSearch;

/* @text matches as a part of a name, in any letter case, or else as a regular expression. */
PsFlameSearch *ps_flame_search_new (const PsSelection *selection, const char *text);
/* The same among the functions of a comparison. It has no cost. */
PsFlameSearch *ps_flame_search_new_comparing (const PsDiff *diff, const char *text);
void ps_flame_search_free (PsFlameSearch *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsFlameSource, ps_flame_source_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsFlameLayout, ps_flame_layout_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsFlameSearch, ps_flame_search_free)

G_END_DECLS
