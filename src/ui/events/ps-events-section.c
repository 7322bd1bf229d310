#include "config.h"

#include "ps-events-section.h"

#include <glib/gi18n.h>

#include "ps-event-names.h"

#define MAX_ROWS 32

struct _PsEventsSection
{
  PsPage parent_instance;
};

G_DEFINE_FINAL_TYPE (PsEventsSection, ps_events_section, PS_TYPE_PAGE)

static gboolean
applies (const PsProfile *profile)
{
  return profile->catalog != NULL && ps_profile_has_pmu_events (profile);
}

static GtkWidget *
new_row (const PsProfile *profile, guint32 event)
{
  const PsEvent *own = &profile->events[event];
  const PsCatalogEntry *entry =
      (const PsCatalogEntry *) ps_profile_get_catalog_event (profile, event);
  g_autofree char *note = ps_profile_explain_event_name (profile, event);
  const char *brief = entry != NULL ? entry->brief : _ ("No catalog describes this event");
  g_autofree char *text = g_strjoin (*brief != '\0' ? "\n" : "", brief, note, NULL);
  g_autofree char *title = g_markup_escape_text (own->name, -1);
  g_autofree char *subtitle = g_markup_escape_text (text, -1);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle,
                                 "activatable", TRUE, NULL);

  gtk_actionable_set_action_target (GTK_ACTIONABLE (row), "s", entry != NULL ? entry->name : "");
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "app.find-event");
  adw_action_row_add_suffix (ADW_ACTION_ROW (row),
                             gtk_image_new_from_icon_name ("go-next-symbolic"));
  return row;
}

static void
update (PsPage *page, PsChange changes)
{
  const PsProfile *profile = ps_session_get_profile (ps_page_get_session (page));
  GtkWidget *group;
  guint n_rows = 0;

  if ((changes & PS_CHANGE_PROFILE) == 0 || !applies (profile))
    return;

  group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", _ ("Hardware Events"), NULL);
  for (guint32 i = 0; i < profile->n_events; i++)
    if (ps_event_is_pmu_event (&profile->events[i]) && n_rows++ < MAX_ROWS)
      adw_preferences_group_add (ADW_PREFERENCES_GROUP (group), new_row (profile, i));
  ps_page_set_child (page, group);
}

static void
ps_events_section_class_init (PsEventsSectionClass *klass)
{
  PS_PAGE_CLASS (klass)->applies = applies;
  PS_PAGE_CLASS (klass)->update = update;
}

static void
ps_events_section_init (PsEventsSection *self)
{
}
