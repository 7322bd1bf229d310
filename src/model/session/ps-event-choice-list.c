#include "config.h"

#include "ps-event-choice-list.h"

#include "ps-event-choice.h"
#include "ps-list-model.h"
#include "ps-properties.h"
#include "ps-query-spec.h"

#include <glib/gi18n.h>

struct _PsEventChoiceRow
{
  GObject parent_instance;

  GArray *choices;
  const PsEventChoice *choice; /* NULL for all events */
};

G_DEFINE_FINAL_TYPE (PsEventChoiceRow, ps_event_choice_row, G_TYPE_OBJECT)

const char *
ps_event_choice_row_get_key (PsEventChoiceRow *self)
{
  return self->choice != NULL ? self->choice->key : PS_EVENT_ALL;
}

const char *
ps_event_choice_row_get_label (PsEventChoiceRow *self)
{
  return self->choice != NULL ? self->choice->label : _ ("All Events");
}

static void
ps_event_choice_row_finalize (GObject *object)
{
  g_array_unref (PS_EVENT_CHOICE_ROW (object)->choices);

  G_OBJECT_CLASS (ps_event_choice_row_parent_class)->finalize (object);
}

static void
ps_event_choice_row_class_init (PsEventChoiceRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_event_choice_row_finalize;

  PS_INSTALL_PROPERTIES (klass, { "key", G_TYPE_STRING, ps_event_choice_row_get_key },
                         { "label", G_TYPE_STRING, ps_event_choice_row_get_label });
}

static void
ps_event_choice_row_init (PsEventChoiceRow *self)
{
}

struct _PsEventChoiceList
{
  GObject parent_instance;

  GArray *choices; /* PsEventChoice */
};

static guint
get_n_items (PsEventChoiceList *self)
{
  return self->choices->len + 1;
}

static gpointer
get_item (PsEventChoiceList *self, guint position)
{
  PsEventChoiceRow *row = g_object_new (PS_TYPE_EVENT_CHOICE_ROW, NULL);

  row->choices = g_array_ref (self->choices);
  row->choice = position > 0 ? &g_array_index (row->choices, PsEventChoice, position - 1) : NULL;
  return row;
}

PS_DEFINE_LIST_TYPE (
    PsEventChoiceList, ps_event_choice_list, PS_TYPE_EVENT_CHOICE_ROW, get_n_items, get_item)

static void
ps_event_choice_list_finalize (GObject *object)
{
  g_array_unref (PS_EVENT_CHOICE_LIST (object)->choices);

  G_OBJECT_CLASS (ps_event_choice_list_parent_class)->finalize (object);
}

static void
ps_event_choice_list_class_init (PsEventChoiceListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_event_choice_list_finalize;
}

static void
ps_event_choice_list_init (PsEventChoiceList *self)
{
}

PsEventChoiceList *
ps_event_choice_list_new (const PsProfile *profile)
{
  PsEventChoiceList *self = g_object_new (PS_TYPE_EVENT_CHOICE_LIST, NULL);

  self->choices = ps_event_choices_list (profile);
  return self;
}
