#include "ps-command-line.h"

#include "ps-code-label.h"
#include "ps-properties.h"
#include "ps-toast.h"

#define MIN_CHARS 16

struct _PsCommandLine
{
  GtkBox parent_instance;

  GtkLabel *label;
  GtkWidget *button;
};

G_DEFINE_FINAL_TYPE (PsCommandLine, ps_command_line, GTK_TYPE_BOX)

static const char *
get_command (PsCommandLine *self)
{
  return gtk_label_get_text (self->label);
}

static void
set_command (PsCommandLine *self, const char *command)
{
  gtk_label_set_text (self->label, command);
  ps_label_wrap_as_code (self->label);
  gtk_widget_set_visible (GTK_WIDGET (self), command != NULL);
  ps_notify_changes (self);
}

static const char *
get_copy_label (PsCommandLine *self)
{
  return gtk_widget_get_tooltip_text (self->button);
}

static void
set_copy_label (PsCommandLine *self, const char *label)
{
  gtk_widget_set_tooltip_text (self->button, label);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  label, -1);
  ps_notify_changes (self);
}

static void
on_copy (PsCommandLine *self)
{
  ps_copy_text (GTK_WIDGET (self), get_command (self));
}

void
ps_command_line_limit_lines (PsCommandLine *self, int lines)
{
  g_object_set (self->label, "lines", lines, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
}

static void
ps_command_line_class_init (PsCommandLineClass *klass)
{
  PS_INSTALL_PROPERTIES (klass, { "command", G_TYPE_STRING, get_command, set_command },
                         { "copy-label", G_TYPE_STRING, get_copy_label, set_copy_label });
}

static void
ps_command_line_init (PsCommandLine *self)
{
  self->label = GTK_LABEL (ps_wrapping_label_new (""));
  g_object_set (self->label, "hexpand", TRUE, "width-chars", MIN_CHARS, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->label), "monospace");
  gtk_widget_add_css_class (GTK_WIDGET (self), "command-line");

  self->button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "edit-copy-symbolic", "has-frame",
                               FALSE, "valign", GTK_ALIGN_CENTER, NULL);
  g_signal_connect_swapped (self->button, "clicked", G_CALLBACK (on_copy), self);

  g_object_set (self, "spacing", 6, "visible", FALSE, NULL);
  gtk_widget_set_direction (GTK_WIDGET (self), GTK_TEXT_DIR_LTR);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->label));
  gtk_box_append (GTK_BOX (self), self->button);
}
