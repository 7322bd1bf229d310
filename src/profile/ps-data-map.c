#include "ps-data-map.h"

PsDataMap *
ps_data_map_new (guint line_size)
{
  PsDataMap *self = g_new0 (PsDataMap, 1);

  self->accesses = g_array_new (FALSE, TRUE, sizeof (PsAccess));
  self->regions = g_array_new (FALSE, TRUE, sizeof (PsRegion));
  self->variables = g_array_new (FALSE, TRUE, sizeof (PsVariable));
  self->layouts = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_type_layout_unref);
  self->line_size = line_size;
  return self;
}

void
ps_data_map_free (PsDataMap *self)
{
  g_array_unref (self->accesses);
  g_array_unref (self->regions);
  g_array_unref (self->variables);
  g_ptr_array_unref (self->layouts);
  g_free (self);
}
