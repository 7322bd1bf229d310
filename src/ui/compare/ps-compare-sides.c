#include "config.h"

#include "ps-compare-sides.h"

#include <glib/gi18n.h>

#include "ps-text.h"

#define NAME_CHARS 34

static GtkWidget *
new_button (const char *icon, const char *label)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", label,
                                    "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
  return button;
}

static char *
dup_name (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  return ps_text_sanitize (name, -1);
}

/* Recordings often share a name, so each is shown with its folder. @id is zero for the open one. */
static GtkWidget *
new_row (const char *path, guint id)
{
  g_autofree char *whole = ps_text_sanitize (path, -1), *name = dup_name (path);
  g_autofree char *parent = g_path_get_dirname (path), *folder = dup_name (parent);
  g_autofree char *text = g_build_filename (folder, name, NULL);
  g_autofree char *remove = g_strdup_printf (_ ("Remove “%s”"), name);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6), *end;

  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "label", text, "tooltip-text", whole, "xalign", 0.0,
                                "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_START,
                                "max-width-chars", NAME_CHARS, NULL));
  if (id == 0)
    {
      end = g_object_new (GTK_TYPE_LABEL, "label", _ ("This window"), "margin-end", 9, NULL);
      gtk_widget_add_css_class (end, "dim-label");
      gtk_widget_add_css_class (end, "caption");
    }
  else
    {
      end = new_button ("list-remove-symbolic", remove);
      gtk_actionable_set_action_target (GTK_ACTIONABLE (end), "u", id);
      gtk_actionable_set_action_name (GTK_ACTIONABLE (end), "win.compare-remove");
    }

  gtk_box_append (GTK_BOX (box), end);
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE, "focusable",
                       FALSE, NULL);
}

static void
add_side (GtkBox *box, const GArray *recordings, const char *open_path, gboolean after)
{
  const char *title = after ? _ ("After") : _ ("Before");
  GtkWidget *heading = g_object_new (GTK_TYPE_BOX, "margin-end", 3, NULL);
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "hexpand", TRUE, NULL);
  GtkWidget *add = new_button ("list-add-symbolic", after ? _ ("Add Recordings From After")
                                                          : _ ("Add Recordings From Before"));
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE,
                                  "margin-bottom", 6, NULL);

  gtk_actionable_set_detailed_action_name (
      GTK_ACTIONABLE (add), after ? "win.compare-choose::after" : "win.compare-choose::before");
  gtk_widget_add_css_class (label, "heading");
  gtk_box_append (GTK_BOX (heading), label);
  gtk_box_append (GTK_BOX (heading), add);

  gtk_widget_add_css_class (list, "boxed-list");
  gtk_accessible_update_property (GTK_ACCESSIBLE (list), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
  if (open_path != NULL)
    gtk_list_box_append (GTK_LIST_BOX (list), new_row (open_path, 0));
  for (guint i = 0; i < recordings->len; i++)
    {
      const PsCompared *compared = &g_array_index (recordings, PsCompared, i);

      if (compared->with_open == (open_path != NULL))
        gtk_list_box_append (GTK_LIST_BOX (list), new_row (compared->path, compared->id));
    }

  gtk_box_append (box, heading);
  gtk_box_append (box, list);
}

void
ps_compare_sides_fill (GtkBox *box, PsComparison *comparison, const char *open_path)
{
  gboolean reverse = ps_comparison_get_choices (comparison)->reverse;
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (GTK_WIDGET (box))) != NULL)
    gtk_box_remove (box, child);

  for (int after = FALSE; after <= TRUE; after++)
    add_side (box, ps_comparison_get_recordings (comparison),
              after != reverse || ps_comparison_is_of_sides (comparison) ? open_path : NULL, after);
}
