#pragma once

#include "ps-sums.h"

G_BEGIN_DECLS

#define PS_TYPE_SUM_ROW (ps_sum_row_get_type ())
#define PS_TYPE_SUM_LIST (ps_sum_list_get_type ())

G_DECLARE_FINAL_TYPE (PsSumRow, ps_sum_row, PS, SUM_ROW, GObject)

/* `selection` lasts as long as the list. */
struct _PsSumRow
{
  GObject parent_instance;

  const PsSelection *selection;
  PsSum sum;
};

/* An immutable GListModel of PsSumRow, which are made on demand. To sort, build another list. */
G_DECLARE_FINAL_TYPE (PsSumList, ps_sum_list, PS, SUM_LIST, GObject)

/* Takes @sums, an array of PsSum over @selection. */
PsSumList *ps_sum_list_new (PsSelection *selection, GArray *sums);
PsSelection *ps_sum_list_get_selection (PsSumList *self);

/* NULL and PS_NONE when there is none. */
const PsSum *ps_sum_list_get (PsSumList *self, guint position);
guint ps_sum_list_find (PsSumList *self, guint32 id);

G_END_DECLS
