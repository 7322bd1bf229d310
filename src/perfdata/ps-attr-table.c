#include "ps-file-private.h"

void
ps_attr_table_init (PsAttrTable *self)
{
  *self = (PsAttrTable){ g_ptr_array_new_with_free_func ((GDestroyNotify) ps_attr_free) };
}

void
ps_attr_table_clear (PsAttrTable *self)
{
  ps_id_map_clear (&self->attr_of_id);
  g_ptr_array_unref (self->attrs);
}

const PsAttr *
ps_attr_table_find (const PsAttrTable *self, guint64 id)
{
  guint32 index;

  /* A lone event may list no ids, and the records that perf makes up carry id 0. */
  if (self->attrs->len == 1)
    return self->attrs->pdata[0];

  index = ps_id_map_get (&self->attr_of_id, id);
  if (index == PS_NONE && id == 0)
    index = 0;
  return index < self->attrs->len ? self->attrs->pdata[index] : NULL;
}
