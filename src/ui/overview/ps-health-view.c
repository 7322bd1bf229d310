#include "config.h"

#include "ps-health-view.h"

#include <glib/gi18n.h>

#include "ps-feature.h"
#include "ps-health-card.h"
#include "ps-properties.h"

/* Damage is never folded away: it ranks highest, so the first of it is among the first rows. */
#define FIRST_ITEMS 3
#define MORE_ITEMS 10

struct _PsHealthView
{
  GtkBox parent_instance;

  GtkWidget *quiet, *heading, *list, *more;
  GtkExpander *minor; /* stands for the list when nothing on it is serious */
  GtkLabel *minor_label;
  guint n_serious;
  GtkSliceListModel *shown;
};

G_DEFINE_FINAL_TYPE (PsHealthView, ps_health_view, GTK_TYPE_BOX)

static GListModel *
get_model (PsHealthView *self)
{
  return gtk_slice_list_model_get_model (self->shown);
}

static void
show_first (PsHealthView *self, guint size)
{
  GListModel *model = get_model (self);
  guint n = model != NULL ? g_list_model_get_n_items (model) : 0, left = n - MIN (size, n);
  g_autofree char *label =
      g_strdup_printf (ngettext ("%u More Problem", "%u More Problems", left), left);
  gboolean listed = n > 0 && (self->n_serious > 0 || gtk_expander_get_expanded (self->minor));

  gtk_slice_list_model_set_size (self->shown, size);
  gtk_button_set_label (GTK_BUTTON (self->more), label);
  gtk_widget_set_visible (self->more, listed && left > 0);
  gtk_widget_set_visible (self->quiet, model != NULL && n == 0);
  gtk_widget_set_visible (self->list, listed);
  gtk_widget_set_visible (self->heading, self->n_serious > 0);
  gtk_widget_set_visible (GTK_WIDGET (self->minor), n > 0 && self->n_serious == 0);
}

static void
on_expanded (PsHealthView *self)
{
  show_first (self, FIRST_ITEMS);
}

static void
summarize (PsHealthView *self, GListModel *model)
{
  guint n = model != NULL ? g_list_model_get_n_items (model) : 0;
  g_autoptr (PsHealthRow) first = n > 0 ? g_list_model_get_item (model, 0) : NULL;
  g_autofree char *line = NULL;

  for (self->n_serious = 0; self->n_serious < n; self->n_serious++)
    {
      g_autoptr (PsHealthRow) row = g_list_model_get_item (model, self->n_serious);
      gboolean serious;

      g_object_get (row, "serious", &serious, NULL);
      if (!serious)
        break;
    }

  if (n > 1)
    /* Translators: %s is a problem with the recording. */
    line = g_strdup_printf (ngettext ("%s, and %u more note", "%s, and %u more notes", n - 1),
                            ps_health_row_get_title (first), n - 1);
  gtk_label_set_text (self->minor_label, n == 1 ? ps_health_row_get_title (first) : line);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->minor), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Notes on the Recording"), -1);
}

static void
on_more (PsHealthView *self)
{
  show_first (self, gtk_slice_list_model_get_size (self->shown) + MORE_ITEMS);
}

void
ps_health_view_set_model (PsHealthView *self, GListModel *model)
{
  gtk_slice_list_model_set_size (self->shown, 0);
  gtk_slice_list_model_set_model (self->shown, model);
  summarize (self, model);
  show_first (self, self->n_serious > 0 ? MIN (self->n_serious, FIRST_ITEMS) : FIRST_ITEMS);
  ps_notify_changes (self);
}

static GtkWidget *
new_card (gpointer item, gpointer data)
{
  return ps_health_card_new (item);
}

static void
ps_health_view_finalize (GObject *object)
{
  g_object_unref (PS_HEALTH_VIEW (object)->shown);

  G_OBJECT_CLASS (ps_health_view_parent_class)->finalize (object);
}

static void
ps_health_view_class_init (PsHealthViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_health_view_finalize;

  PS_INSTALL_PROPERTIES (klass,
                         { "model", G_TYPE_LIST_MODEL, get_model, ps_health_view_set_model });
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/overview/ps-health-view.ui");
  gtk_widget_class_bind_template_child (widget_class, PsHealthView, quiet);
  gtk_widget_class_bind_template_child (widget_class, PsHealthView, list);
  gtk_widget_class_bind_template_child (widget_class, PsHealthView, more);
  gtk_widget_class_bind_template_child (widget_class, PsHealthView, heading);
  gtk_widget_class_bind_template_child (widget_class, PsHealthView, minor);
  gtk_widget_class_bind_template_child (widget_class, PsHealthView, minor_label);
  gtk_widget_class_bind_template_callback (widget_class, on_expanded);
  gtk_widget_class_bind_template_callback (widget_class, on_more);
}

static void
ps_health_view_init (PsHealthView *self)
{
  self->shown = gtk_slice_list_model_new (NULL, 0, 0);
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_list_box_bind_model (GTK_LIST_BOX (self->list), G_LIST_MODEL (self->shown), new_card, NULL,
                           NULL);
  show_first (self, 0);
}
