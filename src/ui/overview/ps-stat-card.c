#include "config.h"

#include "ps-stat-card.h"

#include "ps-feature.h"
#include "ps-properties.h"

struct _PsStatCard
{
  GtkBox parent_instance;

  GtkLabel *value, *title;
};

G_DEFINE_FINAL_TYPE (PsStatCard, ps_stat_card, GTK_TYPE_BOX)

static const char *
get_value (PsStatCard *self)
{
  return gtk_label_get_text (self->value);
}

static void
set_value (PsStatCard *self, const char *text)
{
  gtk_label_set_text (self->value, text);
  gtk_widget_set_visible (GTK_WIDGET (self), text != NULL);
  ps_notify_changes (self);
}

static const char *
get_title (PsStatCard *self)
{
  return gtk_label_get_text (self->title);
}

static void
set_title (PsStatCard *self, const char *text)
{
  gtk_label_set_text (self->title, text);
  ps_notify_changes (self);
}

static void
ps_stat_card_class_init (PsStatCardClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  PS_INSTALL_PROPERTIES (klass, { "value", G_TYPE_STRING, get_value, set_value },
                         { "title", G_TYPE_STRING, get_title, set_title });
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/overview/ps-stat-card.ui");
  gtk_widget_class_bind_template_child (widget_class, PsStatCard, value);
  gtk_widget_class_bind_template_child (widget_class, PsStatCard, title);
}

static void
ps_stat_card_init (PsStatCard *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
