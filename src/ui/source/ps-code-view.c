#include "config.h"

#include "ps-code-view-private.h"

#include <string.h>

#include "ps-application.h"
#include "ps-code-label.h"
#include "ps-compat.h"
#include "ps-legend.h"
#include "ps-properties.h"

#define CHUNK_BYTES (96 << 10)

G_DEFINE_FINAL_TYPE (PsCodeView, ps_code_view, PS_TYPE_BREAKPOINT)

static void
update_style (PsCodeView *self)
{
  GtkSourceStyleSchemeManager *schemes = gtk_source_style_scheme_manager_get_default ();
  GtkTextTag *tag =
      gtk_text_tag_table_lookup (gtk_text_buffer_get_tag_table (self->buffer), "linked");
  GdkRGBA accent;

  gtk_source_buffer_set_style_scheme (
      GTK_SOURCE_BUFFER (self->buffer),
      gtk_source_style_scheme_manager_get_scheme (schemes, ps_style_is_dark () ? "Adwaita-dark"
                                                                               : "Adwaita"));
  ps_widget_get_accent (GTK_WIDGET (self), &accent);
  accent.alpha = 0.17f;
  g_object_set (tag, "paragraph-background-rgba", &accent, NULL);
}

static void
update_titles (PsCodeView *self)
{
  for (PsMeasure i = 0; i < PS_N_MEASURES; i++)
    {
      int width = ps_cost_gutter_get_column_width (self->costs, i);

      gtk_widget_set_visible (self->titles[i], width > 0);
      gtk_widget_set_size_request (
          self->titles[i], MAX (width - gtk_widget_get_margin_end (self->titles[i]), -1), -1);
    }
}

static void
share_width (PsCodeView *self, int width)
{
  int jumps;

  gtk_widget_get_size_request (GTK_WIDGET (self->jumps), &jumps, NULL);
  ps_cost_gutter_set_room (self->costs, width - jumps);
}

static void
show_linked (PsCodeView *self)
{
  const GArray *rows = ps_code_pane_get_linked (self->pane);
  GtkTextIter start, end;

  gtk_text_buffer_get_bounds (self->buffer, &start, &end);
  gtk_text_buffer_remove_tag_by_name (self->buffer, "linked", &start, &end);
  for (guint i = 0; i < rows->len; i++)
    if (gtk_text_buffer_get_iter_at_line (self->buffer, &start, g_array_index (rows, guint32, i)))
      {
        end = start;
        gtk_text_iter_forward_line (&end);
        gtk_text_buffer_apply_tag_by_name (self->buffer, "linked", &start, &end);
      }
}

static void
show_cursor (PsCodeView *self)
{
  GtkTextIter iter;

  self->moving = TRUE;
  gtk_text_buffer_get_iter_at_line (self->buffer, &iter, ps_code_pane_get_row (self->pane));
  gtk_text_buffer_place_cursor (self->buffer, &iter);
  self->moving = FALSE;
  gtk_adjustment_set_value (gtk_scrolled_window_get_hadjustment (self->scroller), 0);
  ps_code_view_pin (self);
}

static void
on_cursor_moved (PsCodeView *self, GParamSpec *pspec, GtkTextBuffer *buffer)
{
  GtkTextIter iter;

  gtk_text_buffer_get_iter_at_mark (buffer, &iter, gtk_text_buffer_get_insert (buffer));
  if (self->moving || (guint32) gtk_text_iter_get_line (&iter) == ps_code_pane_get_row (self->pane))
    return;

  ps_code_view_unpin (self);
  ps_code_pane_choose_row (self->pane, gtk_text_iter_get_line (&iter));
}

static void
on_found (PsCodeView *self)
{
  GtkAdjustment *horizontal = gtk_scrolled_window_get_hadjustment (self->scroller);
  GtkTextIter start, end;
  GdkRectangle first, last;

  gtk_text_buffer_get_selection_bounds (self->buffer, &start, &end);
  gtk_text_view_get_iter_location (self->view, &start, &first);
  gtk_text_view_get_iter_location (self->view, &end, &last);
  gtk_adjustment_set_value (horizontal, 0);
  gtk_adjustment_clamp_page (horizontal, first.x, last.x + last.height);
  ps_code_view_pin (self);
}

static void
describe_row (PsCodeView *self)
{
  g_autofree char *text = ps_code_pane_dup_description (self->pane);

  ps_jump_gutter_set_row (self->jumps, ps_code_pane_get_row (self->pane));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  text != NULL ? text : "", -1);
}

static gboolean
insert_chunk (gpointer data)
{
  PsCodeView *self = data;
  gsize size, length;
  const char *start = (const char *) g_bytes_get_data (self->text, &size) + self->n_inserted;
  const char *stop = NULL;
  GtkTextIter end;

  length = size - self->n_inserted;
  if (length > CHUNK_BYTES)
    stop = memchr (start + CHUNK_BYTES, '\n', length - CHUNK_BYTES);
  if (stop != NULL)
    length = stop - start;

  self->moving = TRUE;
  gtk_text_buffer_get_end_iter (self->buffer, &end);
  gtk_text_buffer_insert_with_tags_by_name (self->buffer, &end, start, length, "code", NULL);
  self->moving = FALSE;

  self->n_inserted += length;
  if (self->n_inserted < size)
    return G_SOURCE_CONTINUE;

  self->fill_source = 0;
  show_linked (self);
  show_cursor (self);
  return G_SOURCE_REMOVE;
}

static GtkSourceLanguage *
guess_language (const PsCodeText *text)
{
  GtkSourceLanguageManager *languages = gtk_source_language_manager_get_default ();
  g_autofree char *base = NULL;

  if (text != NULL && text->jumps != NULL)
    return gtk_source_language_manager_get_language (languages, "perfscope-listing");
  if (text == NULL || text->source == NULL || text->source->n_lines == 0)
    return NULL;

  /* The C++ library's headers have no suffix, or one that is not known; and a .h may be either. */
  base = g_path_get_basename (text->source->name);
  if (strchr (base, '.') == NULL || g_str_has_suffix (base, ".tcc") ||
      g_str_has_suffix (base, ".h"))
    return gtk_source_language_manager_get_language (languages, "cpp");
  return gtk_source_language_manager_guess_language (languages, base, NULL);
}

static void
replace_buffer (PsCodeView *self, const PsCodeText *text)
{
  g_autofree char *family = ps_dup_code_family (GTK_WIDGET (self));

  g_clear_handle_id (&self->fill_source, g_source_remove);
  g_clear_pointer (&self->text, g_bytes_unref);
  ps_code_view_unpin (self);
  self->n_inserted = 0;

  /* GTK 4.22 can keep a line's layout after its buffer has gone, but not after a deletion. */
  if (self->buffer != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->buffer, self);
      gtk_text_buffer_set_text (self->buffer, "", 0);
    }
  g_clear_object (&self->buffer);
  self->buffer =
      g_object_new (GTK_SOURCE_TYPE_BUFFER, "enable-undo", FALSE, "highlight-matching-brackets",
                    FALSE, "language", guess_language (text), NULL);
  gtk_text_buffer_create_tag (self->buffer, "code", "family", family, "family-set", family != NULL,
                              NULL);
  gtk_text_buffer_create_tag (self->buffer, "linked", NULL);
  g_signal_connect_object (self->buffer, "notify::cursor-position", G_CALLBACK (on_cursor_moved),
                           self, G_CONNECT_SWAPPED);
  update_style (self);
  gtk_text_view_set_buffer (self->view, self->buffer);
  ps_code_search_attach (self->search);

  if (text == NULL)
    return;

  /* Ahead of the view's own measuring, which would otherwise run to its end between chunks. */
  self->text = g_bytes_ref (text->text);
  if (g_bytes_get_size (self->text) > 0 && insert_chunk (self))
    self->fill_source =
        g_idle_add_full (GTK_TEXT_VIEW_PRIORITY_VALIDATE - 1, insert_chunk, self, NULL);
}

static void
show_text (PsCodeView *self)
{
  PsCodeText *text = ps_code_pane_get_text (self->pane);
  gboolean has_text = text != NULL && g_bytes_get_size (text->text) > 0;

  g_object_set (self->view, "highlight-current-line", has_text, "cursor-visible", has_text, NULL);
  ps_jump_gutter_set_text (self->jumps, text);
  ps_cost_gutter_set_text (self->costs, text);
  share_width (self, gtk_widget_get_width (GTK_WIDGET (self)));
  if (text != NULL && self->text != NULL ? !g_bytes_equal (text->text, self->text)
                                         : text != NULL || self->text != NULL)
    replace_buffer (self, text);
}

PsCodePane *
ps_code_view_get_pane (PsCodeView *self)
{
  return self->pane;
}

static void
set_pane (PsCodeView *self, PsCodePane *pane)
{
  static const struct
  {
    const char *name;
    void (*handler) (PsCodeView *);
  } signals[] = {
    { "notify::text", show_text },
    { "notify::description", describe_row },
    { "moved", show_cursor },
    { "linked", show_linked },
  };

  self->pane = g_object_ref (pane);
  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_connect_swapped (pane, signals[i].name, G_CALLBACK (signals[i].handler), self);
  g_object_notify (G_OBJECT (self), "pane");
}

static gpointer
get_nothing (PsCodeView *self)
{
  return NULL;
}

static void
set_label (PsCodeView *self, const char *label)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
}

static void
set_title (PsCodeView *self, GtkWidget *title)
{
  gtk_box_append (self->heading, title);
}

static void
set_remedy (PsCodeView *self, GtkWidget *remedy)
{
  gtk_box_append (self->note_bar, remedy);
}

static void
set_menu (PsCodeView *self, GMenuModel *menu)
{
  g_menu_append_section (self->menu, NULL, menu);
}

void
ps_code_view_find (PsCodeView *self)
{
  ps_code_search_open (self->search);
}

static gboolean
ps_code_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (PS_CODE_VIEW (widget)->view));
}

static void
ps_code_view_resize (PsBreakpoint *breakpoint, int width, int height)
{
  share_width (PS_CODE_VIEW (breakpoint), width);
}

static void
ps_code_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  ps_code_view_snapshot_with (PS_CODE_VIEW (widget), snapshot, ps_code_view_parent_class);
}

static GtkSourceGutter *
get_gutter (PsCodeView *self)
{
  return gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self->view), GTK_TEXT_WINDOW_LEFT);
}

static void
ps_code_view_dispose (GObject *object)
{
  PsCodeView *self = PS_CODE_VIEW (object);

  ps_code_view_unpin (self);
  g_clear_handle_id (&self->fill_source, g_source_remove);
  g_clear_handle_id (&self->scrollbar_source, g_source_remove);
  g_signal_handlers_disconnect_by_data (adw_style_manager_get_default (), self);
  if (self->pane != NULL)
    g_signal_handlers_disconnect_by_data (self->pane, self);

  /* GtkSourceView never frees a renderer that is left in its gutter. */
  if (self->costs != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->buffer, self);
      g_signal_handlers_disconnect_by_data (self->costs, self);
      gtk_source_gutter_remove (get_gutter (self), (gpointer) g_steal_pointer (&self->costs));
      gtk_source_gutter_remove (get_gutter (self), (gpointer) g_steal_pointer (&self->jumps));
    }

  G_OBJECT_CLASS (ps_code_view_parent_class)->dispose (object);

  g_clear_object (&self->pane);
  g_clear_object (&self->buffer);
  g_clear_pointer (&self->text, g_bytes_unref);
}

static void
ps_code_view_class_init (PsCodeViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_code_view_dispose;
  widget_class->grab_focus = ps_code_view_grab_focus;
  widget_class->snapshot = ps_code_view_snapshot;
  PS_BREAKPOINT_CLASS (klass)->resize = ps_code_view_resize;

  PS_INSTALL_PROPERTIES (klass, { "pane", PS_TYPE_CODE_PANE, ps_code_view_get_pane, set_pane },
                         { "label", G_TYPE_STRING, get_nothing, set_label },
                         { "title", GTK_TYPE_WIDGET, get_nothing, set_title },
                         { "remedy", GTK_TYPE_WIDGET, get_nothing, set_remedy },
                         { "menu", G_TYPE_MENU_MODEL, get_nothing, set_menu });
  ps_code_view_install_actions (widget_class);

  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
  g_type_ensure (PS_TYPE_CODE_SEARCH);
  gtk_widget_class_set_css_name (widget_class, "codeview");
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/source/ps-code-view.ui");
  gtk_widget_class_bind_template_child (widget_class, PsCodeView, heading);
  gtk_widget_class_bind_template_child (widget_class, PsCodeView, note_bar);
  gtk_widget_class_bind_template_child (widget_class, PsCodeView, search);
  gtk_widget_class_bind_template_child (widget_class, PsCodeView, scroller);
  gtk_widget_class_bind_template_child (widget_class, PsCodeView, view);
  gtk_widget_class_bind_template_child (widget_class, PsCodeView, menu);
  gtk_widget_class_bind_template_callback (widget_class, on_found);
}

static void
ps_code_view_init (PsCodeView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  ps_code_view_init_scrolling (self);
  ps_code_view_init_input (self);

  for (PsMeasure i = 0; i < PS_N_MEASURES; i++)
    {
      self->titles[i] = g_object_new (GTK_TYPE_LABEL, "label", ps_measure_get_title (i), "xalign",
                                      1.0f, "margin-end", 6, "ellipsize", PANGO_ELLIPSIZE_END,
                                      "max-width-chars", 1, NULL);
      gtk_widget_set_direction (self->titles[i], GTK_TEXT_DIR_LTR);
      gtk_widget_add_css_class (self->titles[i], "caption-heading");
      gtk_widget_add_css_class (self->titles[i], "dim-label");
      gtk_box_append (self->heading, self->titles[i]);
    }

  gtk_widget_set_direction (GTK_WIDGET (self->heading), GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction (GTK_WIDGET (self->scroller), GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction (GTK_WIDGET (self->view), GTK_TEXT_DIR_LTR);

  self->costs = g_object_new (PS_TYPE_COST_GUTTER, NULL);
  self->jumps = g_object_new (PS_TYPE_JUMP_GUTTER, NULL);
  g_signal_connect_swapped (self->costs, "resized", G_CALLBACK (update_titles), self);
  gtk_source_gutter_insert (get_gutter (self), GTK_SOURCE_GUTTER_RENDERER (self->costs), 0);
  gtk_source_gutter_insert (get_gutter (self), GTK_SOURCE_GUTTER_RENDERER (self->jumps), 1);

  replace_buffer (self, NULL);
  g_signal_connect (self, "map", G_CALLBACK (update_style), NULL);
  g_signal_connect_swapped (adw_style_manager_get_default (), "notify::dark",
                            G_CALLBACK (update_style), self);
}
