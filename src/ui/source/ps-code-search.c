#include "config.h"

#include "ps-code-search.h"

#include <glib/gi18n.h>

#include "ps-application.h"
#include "ps-properties.h"

struct _PsCodeSearch
{
  AdwBin parent_instance;

  GtkSearchBar *bar;
  GtkWidget *entry;
  GtkLabel *count;

  GtkTextView *view; /* outlives it */
  GtkSourceSearchSettings *settings;
  GtkSourceSearchContext *context; /* only while the bar is open */
};

G_DEFINE_FINAL_TYPE (PsCodeSearch, ps_code_search, ADW_TYPE_BIN)

static gboolean
is_searching (PsCodeSearch *self)
{
  return self->context != NULL &&
         gtk_source_search_settings_get_search_text (self->settings) != NULL;
}

static void
show_count (PsCodeSearch *self)
{
  /* It is -1 while the text is still being searched. */
  int n =
      is_searching (self) ? gtk_source_search_context_get_occurrences_count (self->context) : -1;
  g_autofree char *text = NULL;
  GtkTextIter start, end;

  if (n > 0)
    {
      gtk_text_buffer_get_selection_bounds (gtk_text_view_get_buffer (self->view), &start, &end);
      /* Translators: which of the matches of a search is selected. */
      text = g_strdup_printf (
          _ ("%d of %d"),
          MAX (gtk_source_search_context_get_occurrence_position (self->context, &start, &end), 0),
          n);
    }

  gtk_label_set_text (self->count, n > 0 ? text : n == 0 ? _ ("No matches") : "");
  (n == 0 ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (self->entry, "error");
}

/* Instructions are set in columns, so a space stands for any run of blanks. */
static char *
dup_pattern (const char *text)
{
  g_autofree char *literal = g_regex_escape_string (text, -1);
  g_auto (GStrv) words = g_regex_split_simple (" +", literal, 0, 0);

  return g_strjoinv ("[ \\t]+", words);
}

/* With a @step of zero, the match at the cursor will do. */
static void
go (PsCodeSearch *self, int step)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->view);
  g_autofree char *pattern = dup_pattern (gtk_editable_get_text (GTK_EDITABLE (self->entry)));
  GtkTextIter from, to, start, end;

  gtk_source_search_settings_set_search_text (self->settings, pattern);
  gtk_text_buffer_get_selection_bounds (buffer, &from, &to);
  if (is_searching (self) &&
      (step < 0 ? gtk_source_search_context_backward : gtk_source_search_context_forward) (
          self->context, step > 0 ? &to : &from, &start, &end, NULL))
    {
      gtk_text_buffer_select_range (buffer, &start, &end);
      g_signal_emit_by_name (self, "found");
    }
  show_count (self);
}

static void
on_changed (PsCodeSearch *self)
{
  go (self, 0);
}

static void
step (GtkWidget *widget, const char *name, GVariant *parameter)
{
  go (PS_CODE_SEARCH (widget), g_str_equal (name, "search.next") ? 1 : -1);
}

static void
on_next (PsCodeSearch *self)
{
  go (self, 1);
}

static void
on_previous (PsCodeSearch *self)
{
  go (self, -1);
}

void
ps_code_search_attach (PsCodeSearch *self)
{
  g_clear_object (&self->context);
  if (!gtk_search_bar_get_search_mode (self->bar))
    return;

  self->context = gtk_source_search_context_new (
      GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (self->view)), self->settings);
  g_signal_connect_object (self->context, "notify::occurrences-count", G_CALLBACK (show_count),
                           self, G_CONNECT_SWAPPED);
}

static void
on_toggled (PsCodeSearch *self)
{
  ps_code_search_attach (self);
  if (self->context == NULL)
    gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

void
ps_code_search_open (PsCodeSearch *self)
{
  gtk_search_bar_set_search_mode (self->bar, TRUE);
  gtk_widget_grab_focus (self->entry);
  gtk_editable_select_region (GTK_EDITABLE (self->entry), 0, -1);
}

static GtkTextView *
get_view (PsCodeSearch *self)
{
  return self->view;
}

static void
set_view (PsCodeSearch *self, GtkTextView *view)
{
  self->view = view;
}

static void
ps_code_search_dispose (GObject *object)
{
  PsCodeSearch *self = PS_CODE_SEARCH (object);

  if (self->settings != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->bar, self);
      g_signal_handlers_disconnect_by_data (self->entry, self);
    }
  g_clear_object (&self->context);
  g_clear_object (&self->settings);

  G_OBJECT_CLASS (ps_code_search_parent_class)->dispose (object);
}

static void
ps_code_search_class_init (PsCodeSearchClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_code_search_dispose;
  PS_INSTALL_PROPERTIES (klass,
                         { "view", GTK_TYPE_TEXT_VIEW, get_view, set_view, .by_hand = TRUE });
  g_signal_new ("found", PS_TYPE_CODE_SEARCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/source/ps-code-search.ui");
  gtk_widget_class_bind_template_child (widget_class, PsCodeSearch, bar);
  gtk_widget_class_bind_template_child (widget_class, PsCodeSearch, entry);
  gtk_widget_class_bind_template_child (widget_class, PsCodeSearch, count);
  gtk_widget_class_bind_template_callback (widget_class, on_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_next);
  gtk_widget_class_bind_template_callback (widget_class, on_previous);
  gtk_widget_class_bind_template_callback (widget_class, on_toggled);

  gtk_widget_class_install_action (widget_class, "search.next", NULL, step);
  gtk_widget_class_install_action (widget_class, "search.previous", NULL, step);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Return, GDK_SHIFT_MASK,
                                       "search.previous", NULL);
}

static void
ps_code_search_init (PsCodeSearch *self)
{
  self->settings = g_object_new (GTK_SOURCE_TYPE_SEARCH_SETTINGS, "wrap-around", TRUE,
                                 "regex-enabled", TRUE, NULL);
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_bar_connect_entry (self->bar, GTK_EDITABLE (self->entry));
}
