#pragma once

#include "ps-diff.h"
#include "ps-export-private.h"

G_BEGIN_DECLS

/* A page, for SVG and PNG alike: a heading, a flame graph or some shapes, and a legend. Lengths are
 * in pixels, and a line of text is placed by its baseline. */

#define PS_PICTURE_MARGIN 12
#define PS_PICTURE_ROW 18
#define PS_PICTURE_BASELINE 13 /* below the top of a row */
#define PS_PICTURE_INSET 4     /* of a label in its box */
#define PS_PICTURE_FONT_SIZE 12
#define PS_PICTURE_TITLE_SIZE 17
#define PS_PICTURE_TITLE_Y 27
#define PS_PICTURE_SUBTITLE_Y 46
#define PS_PICTURE_BODY_Y 58
#define PS_PICTURE_SWATCH 12
#define PS_PICTURE_FADE 0.62f /* of what is not to scale, towards the background */

typedef struct
{
  double x, y, width, height;
} PsPictureBounds;

/* A rectangle, or only its label. */
typedef struct
{
  PsPictureBounds bounds;
  PsColor color; /* of the rectangle, or else of the label */
  gboolean is_filled, italic;
  char *label, *tooltip; /* may be NULL */
} PsPictureShape;

typedef struct
{
  GArray *shapes; /* PsPictureShape; NULL for a flame graph */
  GStrv labels;   /* that the keys borrow */

  PsFlameLayout *layout;
  const PsDiff *diff; /* NULL unless it shows a comparison */
  guint32 n_rows;     /* of the layout's, those that are drawn */
  gboolean hanging, dark;
  PsUnit unit;   /* of the frames' values */
  guint64 whole; /* what shares are of */

  int width, height;
  int legend_y; /* the top of its row */
  char *title, *subtitle;
  PsFlameKey keys[PS_FLAME_MAX_KEYS];
  guint n_keys;
  PsColor background, foreground, dim;
} PsPicture;

/* It has the frames that are at least 1 / @detail of a pixel wide, in at most @max_rows rows. */
void ps_picture_init (PsPicture *self, const PsExport *export, double detail, guint32 max_rows);

/* The stack chart or the heat map, as shapes. */
gboolean ps_picture_init_time (PsPicture *self, const PsExport *export, GError **error);
void ps_picture_clear (PsPicture *self);

/* Steps of those two: the width and the colours, and later the height. */
void ps_picture_init_page (PsPicture *self, const PsExportOptions *options);
void ps_picture_set_body_height (PsPicture *self, int height);

PsPictureBounds ps_picture_get_bounds (const PsPicture *self, guint32 box);

/* The cost of @box, or its change, on one line. */
char *ps_picture_describe_box (const PsPicture *self, guint32 box);

/* A mark, which may be NULL, and as much of @name as makes @max_chars in all. */
char *ps_picture_shorten (const char *mark, const char *name, guint max_chars);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsPicture, ps_picture_clear)

G_END_DECLS
