#include "config.h"

#include "ps-health-card.h"

#include <glib/gi18n.h>

#include "ps-code-label.h"
#include "ps-command-line.h"
#include "ps-compat.h"
#include "ps-feature.h"
#include "ps-properties.h"

struct _PsHealthCard
{
  GtkListBoxRow parent_instance;

  PsHealthRow *item;
  GtkActionable *help;
};

G_DEFINE_FINAL_TYPE (PsHealthCard, ps_health_card, GTK_TYPE_LIST_BOX_ROW)

static gboolean
has_text (PsHealthCard *self, const char *text)
{
  return text != NULL;
}

/* The card goes with the profile, so its binary is still the one that it was made for. */
static void
on_located (GtkWidget *card, GFile *file, gpointer data)
{
  g_autofree char *path = g_file_get_path (file);

  if (path != NULL)
    ps_window_locate_binary (ps_window_for_widget (card),
                             ps_health_row_get_dso (PS_HEALTH_CARD (card)->item), path);
}

static void
on_locate (PsHealthCard *self)
{
  PsSession *session = ps_window_get_session (ps_window_for_widget (GTK_WIDGET (self)));
  g_autoptr (GFile) recording = g_file_new_for_path (ps_session_get_path (session));
  g_autoptr (GFile) folder = g_file_get_parent (recording);
  /* Translators: %s is the name of a program or library */
  g_autofree char *title =
      g_strdup_printf (_ ("Locate “%s”"), ps_health_row_get_binary (self->item));

  ps_choose_file (GTK_WIDGET (self), PS_CHOOSE_OPEN, title, folder, NULL, NULL, on_located, NULL,
                  NULL);
}

static PsHealthRow *
get_item (PsHealthCard *self)
{
  return self->item;
}

GtkWidget *
ps_health_card_new (PsHealthRow *item)
{
  PsHealthCard *self = g_object_new (PS_TYPE_HEALTH_CARD, NULL);

  self->item = g_object_ref (item);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  ps_health_row_get_title (item), -1);
  gtk_actionable_set_action_target (self->help, "s", ps_health_row_get_help_page (item));
  gtk_actionable_set_action_name (self->help, "app.help-page");
  ps_notify_changes (self);
  return GTK_WIDGET (self);
}

static void
ps_health_card_finalize (GObject *object)
{
  g_clear_object (&PS_HEALTH_CARD (object)->item);

  G_OBJECT_CLASS (ps_health_card_parent_class)->finalize (object);
}

static void
ps_health_card_class_init (PsHealthCardClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_health_card_finalize;

  PS_INSTALL_PROPERTIES (klass, { "item", PS_TYPE_HEALTH_ROW, get_item });
  g_type_ensure (PS_TYPE_COMMAND_LINE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/overview/ps-health-card.ui");
  gtk_widget_class_bind_template_child (widget_class, PsHealthCard, help);
  gtk_widget_class_bind_template_callback (widget_class, has_text);
  gtk_widget_class_bind_template_callback (widget_class, on_locate);
}

static void
ps_health_card_init (PsHealthCard *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  ps_widget_keep_units (GTK_WIDGET (self));
}
