#include "config.h"

#include "ps-events-section.h"

#include <glib/gi18n.h>

#include "ps-recorded-event.h"

#define MAX_ROWS 32

struct _PsEventsSection
{
  PsPage parent_instance;

  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE (PsEventsSection, ps_events_section, PS_TYPE_PAGE)

static GtkWidget *
new_row (gpointer event, gpointer data)
{
  g_autofree char *name = NULL, *description = NULL, *catalog_name = NULL;
  g_autofree char *title = NULL, *subtitle = NULL;
  GtkWidget *row;

  g_object_get (event, "name", &name, "description", &description, "catalog-name", &catalog_name,
                NULL);
  title = g_markup_escape_text (name, -1);
  subtitle = g_markup_escape_text (description, -1);
  row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle, "activatable",
                      TRUE, NULL);

  gtk_actionable_set_action_target (GTK_ACTIONABLE (row), "s", catalog_name);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "app.find-event");
  adw_action_row_add_suffix (ADW_ACTION_ROW (row),
                             gtk_image_new_from_icon_name ("go-next-symbolic"));
  return row;
}

static gpointer
list_events (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  return ps_recorded_event_list_new (selection->profile, MAX_ROWS);
}

static void
update (PsPage *page, PsChange changes)
{
  static const PsJob job = { list_events, ps_page_apply_result, NULL, g_object_unref };

  if (changes & PS_CHANGE_PROFILE)
    ps_page_compute (page, &job, NULL);
}

static void
on_result (PsEventsSection *self)
{
  gtk_list_box_bind_model (self->list, ps_page_get_result (PS_PAGE (self)), new_row, NULL, NULL);
}

static void
ps_events_section_class_init (PsEventsSectionClass *klass)
{
  PS_PAGE_CLASS (klass)->applies = ps_profile_has_recorded_events;
  PS_PAGE_CLASS (klass)->update = update;
}

static void
ps_events_section_init (PsEventsSection *self)
{
  GtkWidget *group =
      g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", _ ("Hardware Events"), NULL);

  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "boxed-list");
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (group), GTK_WIDGET (self->list));
  ps_page_set_child (PS_PAGE (self), group);
  g_signal_connect (self, "notify::result", G_CALLBACK (on_result), NULL);
}
