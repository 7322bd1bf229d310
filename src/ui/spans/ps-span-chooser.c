#include "config.h"

#include "ps-span-chooser.h"

#include <glib/gi18n.h>

#include "ps-feature.h"
#include "ps-span-choices.h"
#include "ps-span-text.h"

#define MOST_UNSEARCHED 12

struct _PsSpanChooser
{
  GtkBox parent_instance;

  GtkDropDown *kind, *begin, *end;
  GtkPopover *popover;

  PsSpanChoices *choices; /* NULL with no profile. Its `kinds` grow with what the user makes */
  gboolean filling;
};

G_DEFINE_FINAL_TYPE (PsSpanChooser, ps_span_chooser, GTK_TYPE_BOX)

static guint chosen;

static GtkStringList *
get_list (GtkDropDown *drop_down)
{
  return GTK_STRING_LIST (gtk_drop_down_get_model (drop_down));
}

static void
set_labels (GtkDropDown *drop_down, char **labels)
{
  GListModel *model = gtk_drop_down_get_model (drop_down);

  gtk_string_list_splice (get_list (drop_down), 0, g_list_model_get_n_items (model),
                          (const char *const *) labels);
  gtk_drop_down_set_enable_search (drop_down, g_list_model_get_n_items (model) > MOST_UNSEARCHED);
}

void
ps_span_chooser_set_profile (PsSpanChooser *self, const PsProfile *profile)
{
  g_autoptr (GPtrArray) labels = NULL;

  if (self->choices != NULL && profile != NULL)
    return;

  g_clear_pointer (&self->choices, ps_span_choices_free);
  self->choices = profile != NULL ? ps_span_choices_new (profile) : NULL;
  labels = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; profile != NULL && i < self->choices->kinds->len; i++)
    g_ptr_array_add (labels, ps_span_format_kind (self->choices->kinds->pdata[i]));
  g_ptr_array_add (labels, NULL);

  self->filling = TRUE;
  set_labels (self->kind, (char **) labels->pdata);
  set_labels (self->begin, profile != NULL ? self->choices->marks : NULL);
  set_labels (self->end, profile != NULL ? self->choices->marks : NULL);
  self->filling = FALSE;
}

const char *
ps_span_chooser_get_events (PsSpanChooser *self)
{
  guint index = gtk_drop_down_get_selected (self->kind);

  return self->choices != NULL && index < self->choices->kinds->len
             ? self->choices->kinds->pdata[index]
             : NULL;
}

void
ps_span_chooser_set_events (PsSpanChooser *self, const char *events)
{
  GPtrArray *kinds = self->choices->kinds;
  guint index;

  self->filling = TRUE;
  if (!g_ptr_array_find_with_equal_func (kinds, events, g_str_equal, &index))
    {
      index = kinds->len;
      g_ptr_array_add (kinds, g_strdup (events));
      gtk_string_list_take (get_list (self->kind), ps_span_format_kind (events));
    }
  gtk_drop_down_set_selected (self->kind, index);
  self->filling = FALSE;
}

static void
on_kind_selected (PsSpanChooser *self)
{
  if (!self->filling)
    g_signal_emit (self, chosen, 0);
}

static void
on_popover_shown (PsSpanChooser *self)
{
  const char *events = ps_span_chooser_get_events (self);
  guint begin = 0, end = 0;

  if (events != NULL)
    ps_span_choices_find_marks (self->choices, events, &begin, &end);
  gtk_drop_down_set_selected (self->begin, begin);
  gtk_drop_down_set_selected (self->end, end);
}

static void
on_applied (PsSpanChooser *self)
{
  g_autofree char *name = NULL;

  gtk_popover_popdown (self->popover);
  if (self->choices != NULL)
    name = ps_span_choices_dup_kind (self->choices, gtk_drop_down_get_selected (self->begin),
                                     gtk_drop_down_get_selected (self->end));
  if (name == NULL)
    return;

  ps_span_chooser_set_events (self, name);
  g_signal_emit (self, chosen, 0);
}

static void
ps_span_chooser_finalize (GObject *object)
{
  g_clear_pointer (&PS_SPAN_CHOOSER (object)->choices, ps_span_choices_free);

  G_OBJECT_CLASS (ps_span_chooser_parent_class)->finalize (object);
}

static void
ps_span_chooser_class_init (PsSpanChooserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_span_chooser_finalize;
  chosen = g_signal_new ("chosen", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                         NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/spans/ps-span-chooser.ui");
  gtk_widget_class_bind_template_child (widget_class, PsSpanChooser, kind);
  gtk_widget_class_bind_template_child (widget_class, PsSpanChooser, begin);
  gtk_widget_class_bind_template_child (widget_class, PsSpanChooser, end);
  gtk_widget_class_bind_template_child (widget_class, PsSpanChooser, popover);
  gtk_widget_class_bind_template_callback (widget_class, on_kind_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_popover_shown);
  gtk_widget_class_bind_template_callback (widget_class, on_applied);
}

static void
ps_span_chooser_init (PsSpanChooser *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
