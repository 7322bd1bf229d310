#pragma once

#include "ps-page.h"
#include "ps-splits.h"

G_BEGIN_DECLS

#define PS_SPLIT_MAX_COLUMNS 4

/* A few rows of text. The first column names a part, and the second is its share. */
typedef struct
{
  guint n_columns;
  const char *titles[PS_SPLIT_MAX_COLUMNS];
  GArray *rows;         /* see ps_split_table_add() */
  char *note;           /* shown under the rows; may be NULL */
  gboolean has_callees; /* PsScope.only_self would make a difference */
} PsSplitTable;

/* Takes the strings. @tooltip, and the cells beyond `n_columns`, may be NULL. */
void ps_split_table_add (
    PsSplitTable *self, char *name, double share, char *third, char *fourth, char *tooltip);

#define PS_TYPE_SPLIT_SECTION (ps_split_section_get_type ())

/* A section that splits cost into parts. On Overview it is about all that the query keeps, and in
 * the details pane about the selected function. */
G_DECLARE_DERIVABLE_TYPE (PsSplitSection, ps_split_section, PS, SPLIT_SECTION, PsPage)

struct _PsSplitSectionClass
{
  PsPageClass parent_class;

  /* In a worker. */
  void (*fill) (PsSplitTable *table,
                const PsSelection *selection,
                PsScope scope,
                GCancellable *cancellable);
};

/* For init(). @control goes beside the title. */
void ps_split_section_setup (PsSplitSection *self, const char *title, GtkWidget *control);

G_END_DECLS
