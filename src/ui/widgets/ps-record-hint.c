#include "config.h"

#include "ps-record-hint.h"

#include <glib/gi18n.h>

#include "ps-command-line.h"
#include "ps-properties.h"

struct _PsRecordHint
{
  GtkBox parent_instance;

  GtkLabel *label;
  GtkWidget *expander, *line;
};

G_DEFINE_FINAL_TYPE (PsRecordHint, ps_record_hint, GTK_TYPE_BOX)

static const char *
get_text (PsRecordHint *self)
{
  return gtk_label_get_text (self->label);
}

static void
set_text (PsRecordHint *self, const char *text)
{
  gtk_label_set_text (self->label, text);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->expander), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  text, -1);
  ps_notify_changes (self);
}

static char *
dup_command (PsRecordHint *self)
{
  char *command;

  g_object_get (self->line, "command", &command, NULL);
  return command;
}

static void
set_command (PsRecordHint *self, const char *command)
{
  g_object_set (self->line, "command", command, NULL);
  gtk_widget_set_visible (GTK_WIDGET (self), command != NULL);
  ps_notify_changes (self);
}

static void
ps_record_hint_class_init (PsRecordHintClass *klass)
{
  PS_INSTALL_PROPERTIES (klass, { "text", G_TYPE_STRING, get_text, set_text },
                         { "command", G_TYPE_STRING, dup_command, set_command, .dups = TRUE });
}

static void
ps_record_hint_init (PsRecordHint *self)
{
  self->label = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "margin-start", 3, NULL);
  self->line = g_object_new (PS_TYPE_COMMAND_LINE, "copy-label", _ ("Copy Command"), "margin-top",
                             6, "margin-start", 6, NULL);
  self->expander = g_object_new (GTK_TYPE_EXPANDER, "label-widget", self->label, "child",
                                 self->line, "hexpand", TRUE, NULL);

  gtk_accessible_update_relation (GTK_ACCESSIBLE (self->expander),
                                  GTK_ACCESSIBLE_RELATION_LABELLED_BY, self->label, NULL, -1);
  gtk_widget_add_css_class (GTK_WIDGET (self->label), "dim-label");
  gtk_widget_add_css_class (GTK_WIDGET (self), "page-toolbar");
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
  gtk_box_append (GTK_BOX (self), self->expander);
}
