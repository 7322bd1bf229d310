#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* What a column holds, which decides how its values read for people and for programs. */
typedef enum
{
  PS_VALUE_TEXT,
  PS_VALUE_CODE,     /* text in a fixed-width font */
  PS_VALUE_FUNCTION, /* a name, which is shortened to fit and marked when `inlined` */
  PS_VALUE_TREE,     /* the same, indented by `depth` */
  PS_VALUE_BOOL,     /* `count` is 0 or 1 */
  PS_VALUE_ADDRESS,  /* `count`: 0x4011a0 */
  PS_VALUE_ID,       /* `id`: 12345. This one and those after it are numbers */
  PS_VALUE_COUNT,    /* `count`: 12,345 */
  PS_VALUE_AMOUNT,   /* `count` of the column's unit: 1.75 s */
  PS_VALUE_TIME,     /* `count` of nanoseconds on the recording's clock: 12.345678 */
  PS_VALUE_PERCENT,  /* `real` of 0.612: 61.2 %, and 61.2 for programs */
  PS_VALUE_FRACTION, /* the same, but 0.612 for programs */
  PS_VALUE_REAL,     /* `real`: 3.5 */
} PsValueType;

typedef enum
{
  PS_COLUMN_EXPANDS = 1 << 0,
  PS_COLUMN_SORTS = 1 << 1,
  PS_COLUMN_OPTIONAL = 1 << 2,  /* hidden, first to last, while the window is too narrow */
  PS_COLUMN_GOES_LAST = 1 << 3, /* optional, but only after the others */
  PS_COLUMN_BAR = 1 << 4,       /* the window draws each value's `bar` behind it */
  PS_COLUMN_SPARSE = 1 << 5,    /* JSON leaves an unknown value out, in place of null */
} PsColumnFlags;

typedef struct
{
  guint id;          /* the table's own number for it */
  const char *key;   /* in JSON and CSV */
  const char *title; /* for people; marked with N_() */
  PsValueType type;
  guint width; /* in the window, in characters */
  PsColumnFlags flags;
  PsUnit unit;            /* of an AMOUNT */
  const char *unit_label; /* of a REAL, for an exported title; static */
} PsColumn;

typedef enum
{
  PS_PURPOSE_SCREEN,  /* on the main thread: a value that needs the file may be left for later */
  PS_PURPOSE_TOOLTIP, /* the same, with `tooltip` */
  PS_PURPOSE_TEXT,    /* on any thread, and whole */
  PS_PURPOSE_DATA,    /* the same, for programs: a number needs no `text` */
} PsPurpose;

typedef enum
{
  PS_TINT_ACCENT,
  PS_TINT_NEUTRAL,
  PS_TINT_WORSE,
  PS_TINT_BETTER,
  PS_TINT_UNSURE,
} PsTint;

/* One cell. It starts out unknown: null in JSON, empty in CSV, and a dash for a number. Its texts
 * are plain, and its own. */
typedef struct
{
  PsPurpose purpose;
  gboolean known; /* the number */
  union
  {
    guint64 count;
    gint64 id;
    double real;
  };
  char *text; /* of a number: how it reads for people, when not as its type says */
  guint depth;
  guint inlined : 1;
  guint inferred : 1;

  /* For the window. */
  guint dim : 1;
  guint expandable : 1;
  guint expanded : 1;
  char *tooltip;
  char *detail; /* follows the text, faintly, where there is room for both */
  double bar;   /* from 0 to 1 */
  PsTint tint;
} PsValue;

void ps_value_set_count (PsValue *self, guint64 count);
void ps_value_set_id (PsValue *self, gint64 id);
/* What is not finite stays unknown. It sets `bar` too. */
void ps_value_set_real (PsValue *self, double real);
/* For a PERCENT column: the share of @cost, with the cost in its unit as the tooltip. */
void ps_value_set_share (PsValue *self, const PsSelection *selection, PsCost cost);
/* For a FUNCTION or TREE column, with the signature and the place as the tooltip. */
void ps_value_set_function (PsValue *self, const PsProfile *profile, guint32 id, gboolean inlined);
void ps_value_clear (PsValue *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsValue, ps_value_clear)

/* Gives a number its `text`: translated, and in the locale's notation. */
void ps_value_format (PsValue *self, const PsColumn *column);

/* A formatted value with its marks in words. */
char *ps_value_dup_label (const PsValue *self);

static inline gboolean
ps_column_is_numeric (const PsColumn *self)
{
  return self->type >= PS_VALUE_ID;
}

/* Fills @value for the column with the id @column. Several threads may call it at once. */
typedef void (*PsValueFunc) (gpointer data, guint row, guint column, PsValue *value);

/* Typed columns over rows that are kept elsewhere. Values are made when they are asked for, so the
 * window, text, JSON and CSV all cost one row of memory. Once it has its columns a table does not
 * change: other rows, or another order, make another table. */
typedef struct
{
  PsColumn *columns; /* with their titles translated */
  guint n_columns, n_rows;
  PsValueFunc func;
  gpointer data;
  GDestroyNotify destroy;
} PsTable;

#define PS_TYPE_TABLE (ps_table_get_type ())

GType ps_table_get_type (void);

/* Takes @data, unless @destroy is NULL. The last reference may be dropped on any thread. */
PsTable *ps_table_new (guint n_rows, PsValueFunc func, gpointer data, GDestroyNotify destroy);
PsTable *ps_table_ref (PsTable *self);
void ps_table_unref (PsTable *self);

/* Copies @column. The result may be adjusted, but for its texts, until the next one is added. */
PsColumn *ps_table_add_column (PsTable *self, const PsColumn *column);

/* The caller clears @value. */
void ps_table_get (
    const PsTable *self, guint row, const PsColumn *column, PsPurpose purpose, PsValue *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsTable, ps_table_unref)

G_END_DECLS
