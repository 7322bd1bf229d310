#include "config.h"

#include "ps-health-view.h"

#include "ps-code-label.h"
#include "ps-compat.h"
#include "ps-format.h"
#include "ps-text.h"
#include "ps-window.h"

#include <glib/gi18n.h>

#define FIRST_ITEMS 3
#define MORE_ITEMS 10

struct _PsHealthView
{
  GtkBox parent_instance;

  PsSession *session; /* the page's */
  GtkWidget *quiet, *title, *list, *more;
  guint n_shown;
};

G_DEFINE_FINAL_TYPE (PsHealthView, ps_health_view, GTK_TYPE_BOX)

static GtkWidget *
add_text (GtkWidget *box, const char *text, const char *style)
{
  GtkWidget *label = ps_wrapping_label_new (text);

  if (style != NULL)
    gtk_widget_add_css_class (label, style);
  gtk_box_append (GTK_BOX (box), label);
  return label;
}

static void
add_icon (GtkWidget *box, const char *name, const char *style, const char *label)
{
  GtkWidget *icon = g_object_new (GTK_TYPE_IMAGE, "icon-name", name, "valign", GTK_ALIGN_START,
                                  "margin-top", 2, NULL);

  gtk_widget_add_css_class (icon, style);
  gtk_accessible_update_property (GTK_ACCESSIBLE (icon), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  gtk_box_append (GTK_BOX (box), icon);
}

static GtkWidget *
add_icon_button (GtkWidget *box, const char *icon, const char *label)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", label,
                                    "has-frame", FALSE, "valign", GTK_ALIGN_START, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
  gtk_box_append (GTK_BOX (box), button);
  return button;
}

static void
on_copy_command (GtkWidget *button, GtkLabel *label)
{
  ps_copy_text (button, gtk_label_get_text (label));
}

static void
add_command (GtkWidget *box, const char *command)
{
  GtkWidget *line =
      g_object_new (GTK_TYPE_BOX, "spacing", 6, "halign", GTK_ALIGN_START, "margin-top", 3, NULL);
  GtkWidget *label = add_text (line, command, "monospace");

  gtk_widget_add_css_class (line, "command");
  gtk_widget_set_direction (line, GTK_TEXT_DIR_LTR);
  g_signal_connect (add_icon_button (line, "edit-copy-symbolic", _ ("Copy Command")), "clicked",
                    G_CALLBACK (on_copy_command), label);
  gtk_box_append (GTK_BOX (box), line);
}

static void
add_places (GtkWidget *box, const GPtrArray *tried)
{
  g_autoptr (GString) text = g_string_new (NULL);
  GtkWidget *places = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *label, *expander;

  for (guint i = 0; i < tried->len; i++)
    {
      g_string_append (text, i > 0 ? "\n" : "");
      ps_text_append_sanitized (text, tried->pdata[i], -1);
    }

  label = add_text (places, text->str, "monospace");
  g_object_set (label, "selectable", TRUE, "margin-top", 6, NULL);
  expander = g_object_new (GTK_TYPE_EXPANDER, "label", _ ("Places Tried"), "child", places,
                           "margin-top", 3, NULL);
  /* Or Tab tries to enter the child while it is outside the window. */
  g_object_bind_property (expander, "expanded", places, "visible", G_BINDING_SYNC_CREATE);
  gtk_box_append (GTK_BOX (box), expander);
}

/* The button goes with the profile, so its binary is still the one that it was made for. */
static void
on_located (GtkWidget *button, GFile *file, gpointer dso)
{
  g_autofree char *path = g_file_get_path (file);

  if (path != NULL)
    ps_window_locate_binary (ps_window_for_widget (button), GPOINTER_TO_UINT (dso), path);
}

static void
on_locate (GtkWidget *button, gpointer dso)
{
  PsSession *session = ps_window_get_session (ps_window_for_widget (button));
  const char *name = ps_session_get_profile (session)->dsos[GPOINTER_TO_UINT (dso)].name;
  g_autoptr (GFile) recording = g_file_new_for_path (ps_session_get_path (session));
  g_autoptr (GFile) folder = g_file_get_parent (recording);
  /* Translators: %s is the name of a program or library */
  g_autofree char *title = g_strdup_printf (_ ("Locate “%s”"), name);

  ps_choose_file (button, PS_CHOOSE_OPEN, title, folder, NULL, NULL, on_located, dso, NULL);
}

static void
add_buttons (GtkWidget *box, const PsHealthItem *item)
{
  GApplication *application = g_application_get_default ();

  if (item->dso != PS_NONE)
    {
      GtkWidget *button = gtk_button_new_with_label (_ ("Locate…"));

      gtk_widget_set_valign (button, GTK_ALIGN_START);
      g_signal_connect (button, "clicked", G_CALLBACK (on_locate), GUINT_TO_POINTER (item->dso));
      gtk_box_append (GTK_BOX (box), button);
    }

  if (g_action_group_has_action (G_ACTION_GROUP (application), "help-page"))
    {
      GtkActionable *button =
          GTK_ACTIONABLE (add_icon_button (box, "help-browser-symbolic", _ ("Learn More")));

      gtk_actionable_set_action_target (button, "s", ps_health_kind_get_help_page (item->kind));
      gtk_actionable_set_action_name (button, "app.help-page");
    }
}

static GtkWidget *
new_row (const PsProfile *profile, const PsHealthItem *item)
{
  const GPtrArray *tried = item->dso != PS_NONE ? profile->dsos[item->dso].status.tried : NULL;
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *heading = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9);
  GtkWidget *texts = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing",
                                   3, "hexpand", TRUE, NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE, NULL);

  if (item->serious)
    add_icon (box, "dialog-warning-symbolic", "warning", _ ("Warning"));
  else
    add_icon (box, "dialog-information-symbolic", "dim-label", _ ("Note"));

  add_text (heading, item->title, "heading");
  /* What is wrong with the recording as a whole has a share only to rank it by. */
  if (item->kind > PS_HEALTH_NO_CHAINS)
    {
      g_autofree char *share = ps_format_share (item->share);
      /* Translators: %s is a percentage */
      g_autofree char *text = g_strdup_printf (_ ("affects %s of the cost"), share);

      add_text (heading, text, "dim-label");
    }

  gtk_box_append (GTK_BOX (texts), heading);
  add_text (texts, item->detail, NULL);
  if (item->remedy != NULL)
    add_text (texts, item->remedy, NULL);
  if (item->command != NULL)
    add_command (texts, item->command);
  if (tried != NULL && tried->len > 0)
    add_places (texts, tried);

  gtk_box_append (GTK_BOX (box), texts);
  add_buttons (box, item);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, item->title,
                                  -1);
  return row;
}

static void
add_rows (PsHealthView *self, guint count)
{
  GArray *items = ps_session_get_health (self->session);
  g_autofree char *label = NULL;
  guint left;

  /* Damage is never folded away: the first of it is among the first rows, since it ranks highest.
   */
  for (; self->n_shown < items->len && count > 0; self->n_shown++, count--)
    gtk_list_box_append (GTK_LIST_BOX (self->list),
                         new_row (ps_session_get_profile (self->session),
                                  &g_array_index (items, PsHealthItem, self->n_shown)));

  left = items->len - self->n_shown;
  label = g_strdup_printf (ngettext ("%u More Problem", "%u More Problems", left), left);
  gtk_button_set_label (GTK_BUTTON (self->more), label);
  gtk_widget_set_visible (self->more, left > 0);
}

static void
on_more (PsHealthView *self)
{
  add_rows (self, MORE_ITEMS);
}

static void
ps_health_view_class_init (PsHealthViewClass *klass)
{
}

static void
ps_health_view_init (PsHealthView *self)
{
  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 9, NULL);

  self->quiet = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9);
  add_icon (self->quiet, "object-select-symbolic", "success", _ ("Health"));
  add_text (self->quiet, _ ("No problems were found in this recording."), "dim-label");
  gtk_box_append (GTK_BOX (self), self->quiet);

  self->title = add_text (GTK_WIDGET (self), _ ("Health"), "heading");
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_widget_add_css_class (self->list, "boxed-list");
  gtk_widget_add_css_class (self->list, "health");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Health"), -1);
  gtk_box_append (GTK_BOX (self), self->list);

  self->more = g_object_new (GTK_TYPE_BUTTON, "halign", GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);
  g_signal_connect_swapped (self->more, "clicked", G_CALLBACK (on_more), self);
  gtk_box_append (GTK_BOX (self), self->more);
}

void
ps_health_view_show (PsHealthView *self, PsSession *session)
{
  GtkWidget *row;

  while ((row = gtk_widget_get_first_child (self->list)) != NULL)
    gtk_list_box_remove (GTK_LIST_BOX (self->list), row);
  self->n_shown = 0;
  self->session = session;

  gtk_widget_set_visible (self->more, FALSE);
  if (session != NULL)
    add_rows (self, FIRST_ITEMS);
  gtk_widget_set_visible (self->quiet, session != NULL && self->n_shown == 0);
  gtk_widget_set_visible (self->title, self->n_shown > 0);
  gtk_widget_set_visible (self->list, self->n_shown > 0);
}
