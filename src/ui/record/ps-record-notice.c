#include "config.h"

#include "ps-record-notice.h"

#include <glib/gi18n.h>

#include "ps-code-label.h"
#include "ps-text.h"
#include "ps-window.h"

#define MAX_COMMAND_LINES 4

static GtkWidget *
new_label (const char *text, const char *style)
{
  GtkWidget *label = ps_wrapping_label_new (text);

  g_object_set (label, "hexpand", TRUE, "max-width-chars", 20, NULL);
  gtk_widget_add_css_class (label, style);
  return label;
}

static void
on_copy (GtkWidget *button)
{
  ps_copy_text (button, g_object_get_data (G_OBJECT (button), "command"));
}

GtkWidget *
ps_command_line_new (const char *command, const char *copy_label)
{
  g_autofree char *shown = ps_text_sanitize (command, -1);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *label = new_label (shown, "record-command");
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", "edit-copy-symbolic", "has-frame", FALSE,
                    "valign", GTK_ALIGN_CENTER, "tooltip-text", copy_label, NULL);

  g_object_set (label, "lines", MAX_COMMAND_LINES, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  ps_label_wrap_as_code (GTK_LABEL (label));

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  copy_label, -1);
  g_object_set_data_full (G_OBJECT (button), "command", g_utf8_make_valid (command, -1), g_free);
  g_signal_connect (button, "clicked", G_CALLBACK (on_copy), NULL);

  gtk_box_append (GTK_BOX (box), label);
  gtk_box_append (GTK_BOX (box), button);
  return box;
}

GtkWidget *
ps_record_notice_new (const PsRecordProblem *problem)
{
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                 "accessible-role", GTK_ACCESSIBLE_ROLE_ALERT, NULL);

  gtk_widget_add_css_class (box, "record-notice");
  if (problem->kind == PS_RECORD_PROBLEM_SANDBOX)
    gtk_widget_add_css_class (box, "hint");

  gtk_box_append (GTK_BOX (box), new_label (problem->title, "heading"));
  gtk_box_append (GTK_BOX (box), new_label (problem->advice, "body"));
  if (problem->command != NULL)
    gtk_box_append (GTK_BOX (box), ps_command_line_new (problem->command, _ ("Copy This Command")));
  return box;
}
