#include "config.h"

#include "ps-span-chooser.h"

#include <glib/gi18n.h>

#include "ps-feature.h"
#include "ps-sort.h"
#include "ps-span-kinds.h"
#include "ps-span-text.h"

#define MOST_UNSEARCHED 12

struct _PsSpanChooser
{
  GtkBox parent_instance;

  GtkDropDown *kind, *begin, *end;
  GtkPopover *popover;

  const PsProfile *profile;
  GPtrArray *names; /* the events of each of `kind` */
  GArray *events;   /* the guint32 of each of `begin` and `end` */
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
empty_list (GtkDropDown *drop_down)
{
  gtk_string_list_splice (get_list (drop_down), 0,
                          g_list_model_get_n_items (gtk_drop_down_get_model (drop_down)), NULL);
}

static void
add_kind (PsSpanChooser *self, const char *name)
{
  g_ptr_array_add (self->names, g_strdup (name));
  gtk_string_list_take (get_list (self->kind), ps_span_format_kind (name));
}

static int
compare_kinds (gconstpointer a, gconstpointer b, gpointer data)
{
  const PsEvent *events = data;

  return PS_COMPARE (events[((const PsSpanKind *) b)->begin].total.samples,
                     events[((const PsSpanKind *) a)->begin].total.samples);
}

static void
fill (PsSpanChooser *self, const PsProfile *profile)
{
  g_autoptr (GArray) kinds = ps_span_kinds_list (profile);

  ps_sort (kinds->data, kinds->len, sizeof (PsSpanKind), compare_kinds, profile->events);
  for (guint i = 0; i < kinds->len; i++)
    {
      g_autofree char *name = ps_span_kind_dup_name (profile, g_array_index (kinds, PsSpanKind, i));

      add_kind (self, name);
    }

  for (guint32 i = 0; i < profile->n_events; i++)
    if (profile->events[i].total.samples > 0 && ps_event_marks_spans (&profile->events[i]))
      {
        g_array_append_val (self->events, i);
        gtk_string_list_append (get_list (self->begin), profile->events[i].name);
        gtk_string_list_append (get_list (self->end), profile->events[i].name);
      }

  gtk_drop_down_set_enable_search (self->kind, kinds->len > MOST_UNSEARCHED);
  gtk_drop_down_set_enable_search (self->begin, self->events->len > MOST_UNSEARCHED);
  gtk_drop_down_set_enable_search (self->end, self->events->len > MOST_UNSEARCHED);
}

void
ps_span_chooser_set_profile (PsSpanChooser *self, const PsProfile *profile)
{
  if (self->profile == profile)
    return;

  self->profile = profile;
  self->filling = TRUE;
  empty_list (self->kind);
  empty_list (self->begin);
  empty_list (self->end);
  g_ptr_array_set_size (self->names, 0);
  g_array_set_size (self->events, 0);
  if (profile != NULL)
    fill (self, profile);
  self->filling = FALSE;
}

const char *
ps_span_chooser_get_events (PsSpanChooser *self)
{
  guint index = gtk_drop_down_get_selected (self->kind);

  return index < self->names->len ? self->names->pdata[index] : NULL;
}

void
ps_span_chooser_set_events (PsSpanChooser *self, const char *events)
{
  guint index;

  self->filling = TRUE;
  if (!g_ptr_array_find_with_equal_func (self->names, events, g_str_equal, &index))
    {
      index = self->names->len;
      add_kind (self, events);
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
  PsSpanKind kind;

  if (events == NULL || !ps_span_kind_find (self->profile, events, &kind, NULL))
    return;

  for (guint i = 0; i < self->events->len; i++)
    {
      if (g_array_index (self->events, guint32, i) == kind.begin)
        gtk_drop_down_set_selected (self->begin, i);
      if (g_array_index (self->events, guint32, i) == kind.end)
        gtk_drop_down_set_selected (self->end, i);
    }
}

static void
on_applied (PsSpanChooser *self)
{
  guint begin = gtk_drop_down_get_selected (self->begin),
        end = gtk_drop_down_get_selected (self->end);
  g_autofree char *name = NULL;

  gtk_popover_popdown (self->popover);
  if (MAX (begin, end) >= self->events->len)
    return;

  name = ps_span_kind_dup_name (self->profile,
                                (PsSpanKind){ g_array_index (self->events, guint32, begin),
                                              g_array_index (self->events, guint32, end) });
  ps_span_chooser_set_events (self, name);
  g_signal_emit (self, chosen, 0);
}

static void
ps_span_chooser_finalize (GObject *object)
{
  g_ptr_array_unref (PS_SPAN_CHOOSER (object)->names);
  g_array_unref (PS_SPAN_CHOOSER (object)->events);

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
  self->names = g_ptr_array_new_with_free_func (g_free);
  self->events = g_array_new (FALSE, FALSE, sizeof (guint32));
  gtk_widget_init_template (GTK_WIDGET (self));
}
