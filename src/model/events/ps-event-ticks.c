#include "config.h"

#include "ps-event-ticks.h"

#include <glib/gi18n.h>

struct _PsEventTicks
{
  GObject parent_instance;

  GPtrArray *uses;
};

G_DEFINE_FINAL_TYPE (PsEventTicks, ps_event_ticks, G_TYPE_OBJECT)

static guint changed_signal;

static void
ps_event_ticks_finalize (GObject *object)
{
  g_ptr_array_unref (PS_EVENT_TICKS (object)->uses);
  G_OBJECT_CLASS (ps_event_ticks_parent_class)->finalize (object);
}

static void
ps_event_ticks_class_init (PsEventTicksClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_event_ticks_finalize;

  changed_signal = g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
ps_event_ticks_init (PsEventTicks *self)
{
  self->uses = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_event_use_free);
}

PsEventTicks *
ps_event_ticks_new (void)
{
  return g_object_new (PS_TYPE_EVENT_TICKS, NULL);
}

gboolean
ps_event_ticks_contain (PsEventTicks *self, PsEventItem *item)
{
  g_autoptr (GPtrArray) uses = self->uses->len > 0 ? ps_event_item_list_uses (item) : NULL;

  for (guint i = 0; uses != NULL && i < uses->len; i++)
    if (!g_ptr_array_find_with_equal_func (self->uses, uses->pdata[i], ps_event_use_equal, NULL))
      return FALSE;
  return uses != NULL && uses->len > 0;
}

void
ps_event_ticks_toggle (PsEventTicks *self, PsEventItem *item)
{
  g_autoptr (GPtrArray) uses = ps_event_item_list_uses (item);
  gboolean was_ticked = ps_event_ticks_contain (self, item);

  while (uses->len > 0)
    {
      g_autoptr (PsEventUse) use = g_ptr_array_steal_index (uses, 0);
      guint index;
      gboolean has = g_ptr_array_find_with_equal_func (self->uses, use, ps_event_use_equal, &index);

      use->event = NULL;
      if (has && was_ticked)
        g_ptr_array_remove_index (self->uses, index);
      else if (!has)
        g_ptr_array_add (self->uses, g_steal_pointer (&use));
    }

  g_signal_emit (self, changed_signal, 0);
}

void
ps_event_ticks_clear (PsEventTicks *self)
{
  g_ptr_array_set_size (self->uses, 0);
  g_signal_emit (self, changed_signal, 0);
}

const GPtrArray *
ps_event_ticks_get_uses (PsEventTicks *self)
{
  return self->uses;
}

gboolean
ps_event_ticks_can_sample (PsEventTicks *self)
{
  for (guint i = 0; i < self->uses->len; i++)
    if (((const PsEventUse *) self->uses->pdata[i])->can_sample)
      return TRUE;
  return FALSE;
}

char *
ps_event_ticks_dup_summary (PsEventTicks *self)
{
  g_autoptr (GString) names = g_string_new (NULL);
  guint n = self->uses->len;

  if (n == 0)
    return NULL;

  for (guint i = 0; i < n; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "",
                            ((const PsEventUse *) self->uses->pdata[i])->name);
  return g_strdup_printf (ngettext ("%u event selected: %s", "%u events selected: %s", n), n,
                          names->str);
}
