#include "config.h"

#include "ps-data-info.h"

#include <glib/gi18n.h>

#include "ps-data-table.h"
#include "ps-data-text.h"
#include "ps-format.h"
#include "ps-properties.h"

/* They are all on the screen at once. */
#define MOST_ROWS 50

struct _PsDataInfo
{
  GObject parent_instance;

  PsDataDetail *detail;
  char *verdict;
  guint32 slot;
  PsTable *code;
  guint n_touches;
};

G_DEFINE_FINAL_TYPE (PsDataInfo, ps_data_info, G_TYPE_OBJECT)

PsDataInfo *
ps_data_info_new (PsDataCosts *costs, guint group)
{
  PsDataInfo *self = g_object_new (PS_TYPE_DATA_INFO, NULL);

  self->detail = ps_data_detail_new (costs, group);
  self->verdict = ps_data_group_dup_verdict (self->detail->group, costs);
  self->code = ps_touch_table_new (self->detail, PS_NONE, MOST_ROWS, &self->n_touches);
  return self;
}

const PsDataDetail *
ps_data_info_get_detail (PsDataInfo *self)
{
  return self->detail;
}

void
ps_data_info_choose_slot (PsDataInfo *self, guint32 slot)
{
  self->slot = slot;
  ps_table_unref (self->code);
  self->code = ps_touch_table_new (self->detail, slot, MOST_ROWS, &self->n_touches);
  ps_notify_changes (self);
}

PsFrame
ps_data_info_get_frame (PsDataInfo *self, guint row)
{
  return *ps_touch_table_get_touch (self->code, row)->frame;
}

const char *
ps_data_info_get_event (PsDataInfo *self, guint row)
{
  const PsProfile *profile = self->detail->costs->selection->profile;

  return profile->events[profile->samples.event[ps_touch_table_get_touch (self->code, row)->row]]
      .name;
}

static char *
dup_title (PsDataInfo *self)
{
  return ps_data_group_dup_title (self->detail->group, self->detail->costs);
}

static const char *
get_verdict (PsDataInfo *self)
{
  return self->verdict;
}

static gboolean
has_verdict (PsDataInfo *self)
{
  return self->verdict != NULL;
}

static gboolean
has_layout (PsDataInfo *self)
{
  return self->detail->slots->len > 0;
}

static PsTable *
get_code (PsDataInfo *self)
{
  return self->code;
}

static char *
dup_code_title (PsDataInfo *self)
{
  g_autofree char *name = NULL, *title = NULL, *count = ps_format_count (self->n_touches);

  if (self->slot != PS_NONE)
    name = ps_slot_dup_name (ps_data_detail_get_slot (self->detail, self->slot));

  /* Translators: %s is a field of a variable */
  title = name == NULL ? g_strdup (_ ("Code That Touches It"))
                       : g_strdup_printf (self->n_touches > 0 ? _ ("Code That Touches %s")
                                                              : _ ("No Sample Touches %s"),
                                          name);
  /* Translators: a heading, the number of rows that are shown, and the number of all */
  return self->n_touches > MOST_ROWS
             ? g_strdup_printf (_ ("%s (%d of %s)"), title, MOST_ROWS, count)
             : g_steal_pointer (&title);
}

static void
ps_data_info_finalize (GObject *object)
{
  PsDataInfo *self = PS_DATA_INFO (object);

  ps_table_unref (self->code);
  ps_data_detail_unref (self->detail);
  g_free (self->verdict);

  G_OBJECT_CLASS (ps_data_info_parent_class)->finalize (object);
}

static void
ps_data_info_class_init (PsDataInfoClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_data_info_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "title", G_TYPE_STRING, dup_title, .dups = TRUE },
      { "verdict", G_TYPE_STRING, get_verdict }, { "has-verdict", G_TYPE_BOOLEAN, has_verdict },
      { "has-layout", G_TYPE_BOOLEAN, has_layout }, { "code", PS_TYPE_TABLE, get_code },
      { "code-title", G_TYPE_STRING, dup_code_title, .dups = TRUE });
}

static void
ps_data_info_init (PsDataInfo *self)
{
  self->slot = PS_NONE;
}
