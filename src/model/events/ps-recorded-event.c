#include "config.h"

#include "ps-recorded-event.h"

#include <glib/gi18n.h>

#include "ps-event-names.h"
#include "ps-properties.h"

struct _PsRecordedEvent
{
  GObject parent_instance;

  char *name, *description, *catalog_name;
};

G_DEFINE_FINAL_TYPE (PsRecordedEvent, ps_recorded_event, G_TYPE_OBJECT)

static const char *
get_name (PsRecordedEvent *self)
{
  return self->name;
}

static const char *
get_description (PsRecordedEvent *self)
{
  return self->description;
}

static const char *
get_catalog_name (PsRecordedEvent *self)
{
  return self->catalog_name;
}

static void
ps_recorded_event_finalize (GObject *object)
{
  PsRecordedEvent *self = PS_RECORDED_EVENT (object);

  g_free (self->name);
  g_free (self->description);
  g_free (self->catalog_name);
  G_OBJECT_CLASS (ps_recorded_event_parent_class)->finalize (object);
}

static void
ps_recorded_event_class_init (PsRecordedEventClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_recorded_event_finalize;

  PS_INSTALL_PROPERTIES (klass, { "name", G_TYPE_STRING, get_name },
                         { "description", G_TYPE_STRING, get_description },
                         { "catalog-name", G_TYPE_STRING, get_catalog_name });
}

static void
ps_recorded_event_init (PsRecordedEvent *self)
{
}

static PsRecordedEvent *
new_event (const PsProfile *profile, guint32 event)
{
  PsRecordedEvent *self = g_object_new (PS_TYPE_RECORDED_EVENT, NULL);
  const PsCatalogEntry *entry =
      (const PsCatalogEntry *) ps_profile_get_catalog_event (profile, event);
  g_autofree char *note = ps_profile_explain_event_name (profile, event);
  const char *brief = entry != NULL ? entry->brief : _ ("No catalog describes this event");

  self->name = g_strdup (profile->events[event].name);
  self->description = g_strjoin (*brief != '\0' ? "\n" : "", brief, note, NULL);
  self->catalog_name = g_strdup (entry != NULL ? entry->name : "");
  return self;
}

gboolean
ps_profile_has_recorded_events (const PsProfile *profile)
{
  return profile->catalog != NULL && ps_profile_has_pmu_events (profile);
}

GListModel *
ps_recorded_event_list_new (const PsProfile *profile, guint most)
{
  GListStore *list = g_list_store_new (PS_TYPE_RECORDED_EVENT);

  for (guint32 i = 0, n = 0; i < profile->n_events && n < most; i++)
    if (ps_event_is_pmu_event (&profile->events[i]))
      {
        g_autoptr (PsRecordedEvent) event = new_event (profile, i);

        g_list_store_append (list, event);
        n++;
      }

  return G_LIST_MODEL (list);
}
