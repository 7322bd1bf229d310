#include "config.h"

#include "ps-code-view.h"

#include <glib/gi18n.h>

#include "ps-application.h"
#include "ps-code-label.h"
#include "ps-compat.h"
#include "ps-legend.h"
#include "ps-scrollbars.h"
#include "ps-worker.h"

#define CHUNK_BYTES (96 << 10)
#define N_COLUMNS 4

struct _PsCodeView
{
  GtkWidget parent_instance;

  GtkBox *heading, *note_bar;
  GtkLabel *note;
  GtkScrolledWindow *scroller;
  GtkTextView *view;

  GtkWidget *titles[N_COLUMNS];
  PsCostGutter *gutter;
  GtkTextBuffer *buffer;
  GPtrArray *lines;
  guint n_inserted;
  guint fill_source, scrollbar_source, scroll_tick;
  GArray *linked; /* guint32 */
  guint32 row;
  gboolean moving; /* the cursor's moves are ours */
  int settled_y;   /* where the row to scroll to was in the last frame */
};

G_DEFINE_FINAL_TYPE (PsCodeView, ps_code_view, GTK_TYPE_WIDGET)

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
  int column = ps_cost_gutter_get_column_width (self->gutter), width;

  gtk_widget_get_size_request (GTK_WIDGET (self->gutter), &width, NULL);
  for (int i = 0; i < N_COLUMNS; i++)
    {
      gtk_widget_set_visible (self->titles[i], i * column < width);
      gtk_widget_set_size_request (
          self->titles[i], MAX (column - gtk_widget_get_margin_end (self->titles[i]), -1), -1);
    }
}

static void
tag_linked_rows (PsCodeView *self, gboolean tagged)
{
  for (guint i = 0; i < self->linked->len; i++)
    {
      GtkTextIter start, end;

      if (!gtk_text_buffer_get_iter_at_line (self->buffer, &start,
                                             g_array_index (self->linked, guint32, i)))
        continue;

      end = start;
      gtk_text_iter_forward_line (&end);
      (tagged ? gtk_text_buffer_apply_tag_by_name
              : gtk_text_buffer_remove_tag_by_name) (self->buffer, "linked", &start, &end);
    }
}

void
ps_code_view_set_linked (PsCodeView *self, const guint32 *rows, guint n_rows)
{
  tag_linked_rows (self, FALSE);
  g_array_set_size (self->linked, 0);
  g_array_append_vals (self->linked, rows, n_rows);
  tag_linked_rows (self, TRUE);
}

/* A text view measures its lines bit by bit, and its own scrolling to a mark ends up wherever the
 * mark was when it started. So this follows the row until it has stopped moving. */
static gboolean
scroll_to_row (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  PsCodeView *self = PS_CODE_VIEW (widget);
  GtkAdjustment *vertical = gtk_scrolled_window_get_vadjustment (self->scroller);
  double page = gtk_adjustment_get_page_size (vertical), top = gtk_adjustment_get_value (vertical);
  GtkTextIter iter;
  int y, height;

  if (!gtk_widget_get_mapped (widget))
    {
      self->scroll_tick = 0;
      return G_SOURCE_REMOVE;
    }

  if (self->fill_source != 0 || page == 0)
    return G_SOURCE_CONTINUE;

  gtk_text_buffer_get_iter_at_line (self->buffer, &iter, self->row);
  gtk_text_view_get_line_yrange (self->view, &iter, &y, &height);

  if (height == 0)
    {
      gtk_text_view_scroll_to_mark (self->view, gtk_text_buffer_get_insert (self->buffer), 0, TRUE,
                                    1, 0.4);
      /* Or the view would scroll while it is being drawn, too late for its scrollbars. It
       * asks for a resize as it scrolls, which only an allocation from the top answers. */
      gtk_widget_queue_resize (GTK_WIDGET (self->view));
      return G_SOURCE_CONTINUE;
    }

  if (y < top + height || y + 3 * height > top + page)
    gtk_adjustment_set_value (vertical, y - (int) (page * 0.4));

  if (y != self->settled_y || top != gtk_adjustment_get_value (vertical))
    {
      self->settled_y = y;
      return G_SOURCE_CONTINUE;
    }

  self->scroll_tick = 0;
  return G_SOURCE_REMOVE;
}

static void
start_scrolling (PsCodeView *self)
{
  self->settled_y = -1;
  if (self->scroll_tick == 0 && self->n_inserted > 0)
    self->scroll_tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), scroll_to_row, NULL, NULL);
}

/* A scrolled window ends its animation with a jump as it is unmapped. A text view answers that by
 * scrolling again, which GTK does not expect, so the animation is stopped just before. */
static void
stop_animation (GtkScrollable *view)
{
  GtkAdjustment *both[] = { gtk_scrollable_get_hadjustment (view),
                            gtk_scrollable_get_vadjustment (view) };

  for (guint i = 0; i < G_N_ELEMENTS (both); i++)
    gtk_adjustment_set_value (both[i], gtk_adjustment_get_value (both[i]));
}

static void
stop_scrolling (PsCodeView *self)
{
  if (self->scroll_tick != 0)
    gtk_widget_remove_tick_callback (GTK_WIDGET (self), self->scroll_tick);
  self->scroll_tick = 0;
}

void
ps_code_view_go_to (PsCodeView *self, guint32 row)
{
  GtkTextIter iter;

  self->row = row;
  self->moving = TRUE;
  gtk_text_buffer_get_iter_at_line (self->buffer, &iter, MIN (row, G_MAXINT));
  gtk_text_buffer_place_cursor (self->buffer, &iter);
  self->moving = FALSE;
  start_scrolling (self);
}

static void
on_cursor_moved (PsCodeView *self, GParamSpec *pspec, GtkTextBuffer *buffer)
{
  GtkTextIter iter;

  gtk_text_buffer_get_iter_at_mark (buffer, &iter, gtk_text_buffer_get_insert (buffer));
  if (self->moving || (guint32) gtk_text_iter_get_line (&iter) == self->row)
    return;

  stop_scrolling (self);
  self->row = gtk_text_iter_get_line (&iter);
  g_signal_emit_by_name (self, "row-changed");
}

static gboolean
insert_chunk (gpointer data)
{
  PsCodeView *self = data;
  g_autoptr (GString) text = g_string_new (NULL);
  GtkTextIter end;

  for (; self->n_inserted < self->lines->len && text->len < CHUNK_BYTES; self->n_inserted++)
    {
      if (self->n_inserted > 0)
        g_string_append_c (text, '\n');
      g_string_append (text, self->lines->pdata[self->n_inserted]);
    }

  self->moving = TRUE;
  gtk_text_buffer_get_end_iter (self->buffer, &end);
  gtk_text_buffer_insert_with_tags_by_name (self->buffer, &end, text->str, text->len, "code", NULL);
  self->moving = FALSE;

  if (self->n_inserted < self->lines->len)
    return G_SOURCE_CONTINUE;

  self->fill_source = 0;
  tag_linked_rows (self, TRUE);
  ps_code_view_go_to (self, self->row);
  return G_SOURCE_REMOVE;
}

static void
draw_gutter_as_code (GtkSourceView *view)
{
  GtkWidget *gutter = GTK_WIDGET (gtk_source_view_get_gutter (view, GTK_TEXT_WINDOW_LEFT));

  for (GtkWidget *column = gtk_widget_get_first_child (gutter); column != NULL;
       column = gtk_widget_get_next_sibling (column))
    ps_widget_draw_as_code (column);
}

void
ps_code_view_set_lines (PsCodeView *self,
                        GPtrArray *lines,
                        GtkSourceLanguage *language,
                        gboolean numbered)
{
  g_autofree char *family = NULL;

  if (lines == self->lines && self->buffer != NULL)
    return;

  g_clear_handle_id (&self->fill_source, g_source_remove);
  stop_scrolling (self);
  ps_clear_later (&self->lines, g_ptr_array_unref);
  g_array_set_size (self->linked, 0);
  self->n_inserted = self->row = 0;

  if (self->buffer != NULL)
    g_signal_handlers_disconnect_by_data (self->buffer, self);
  g_clear_object (&self->buffer);
  self->buffer = g_object_new (GTK_SOURCE_TYPE_BUFFER, "enable-undo", FALSE,
                               "highlight-matching-brackets", FALSE, "language", language, NULL);
  family = ps_dup_code_family (GTK_WIDGET (self));
  gtk_text_buffer_create_tag (self->buffer, "code", "family", family, "family-set", family != NULL,
                              NULL);
  gtk_text_buffer_create_tag (self->buffer, "linked", NULL);
  g_signal_connect_object (self->buffer, "notify::cursor-position", G_CALLBACK (on_cursor_moved),
                           self, G_CONNECT_SWAPPED);
  update_style (self);

  gtk_text_view_set_buffer (self->view, self->buffer);
  gtk_source_view_set_show_line_numbers (GTK_SOURCE_VIEW (self->view), numbered);
  draw_gutter_as_code (GTK_SOURCE_VIEW (self->view));
  gtk_adjustment_set_value (gtk_scrolled_window_get_hadjustment (self->scroller), 0);

  if (lines == NULL)
    return;

  /* Ahead of the view's own measuring, which would otherwise run to its end between chunks. */
  self->lines = g_ptr_array_ref (lines);
  if (insert_chunk (self))
    self->fill_source =
        g_idle_add_full (GTK_TEXT_VIEW_PRIORITY_VALIDATE - 1, insert_chunk, self, NULL);
}

void
ps_code_view_set_costs (PsCodeView *self, PsAnnotation *annotation, GArray *costs)
{
  ps_cost_gutter_set_costs (self->gutter, annotation, costs);
}

void
ps_code_view_show_branches (PsCodeView *self, gboolean show)
{
  ps_cost_gutter_show_branches (self->gutter, show);
}

void
ps_code_view_set_note (PsCodeView *self, const char *note)
{
  gtk_label_set_text (self->note, note != NULL ? note : "");
  gtk_widget_set_visible (GTK_WIDGET (self->note_bar), note != NULL);
}

guint32
ps_code_view_get_row (PsCodeView *self)
{
  return self->row;
}

char *
ps_code_view_describe_row (PsCodeView *self)
{
  return ps_cost_gutter_describe (self->gutter, self->row);
}

static int
compare_heat (gconstpointer a, gconstpointer b, gpointer selection)
{
  guint64 x = ps_selection_value (selection, ((const PsRowCost *) a)->total);
  guint64 y = ps_selection_value (selection, ((const PsRowCost *) b)->total);

  return (x < y) - (x > y);
}

guint32
ps_code_view_find_by_cost (PsCodeView *self, const PsSelection *selection, gboolean colder)
{
  const GArray *costs = ps_cost_gutter_get_costs (self->gutter);
  g_autoptr (GArray) ranked = NULL;
  guint rank = 0;

  if (costs == NULL || costs->len == 0)
    return PS_NONE;

  ranked = g_array_copy ((GArray *) costs);
  g_array_sort_with_data (ranked, compare_heat, (gpointer) selection);
  for (guint i = 0; i < ranked->len; i++)
    if (g_array_index (ranked, PsRowCost, i).row == self->row)
      rank = colder ? MIN (i + 1, ranked->len - 1) : MAX (i, 1) - 1;

  return g_array_index (ranked, PsRowCost, rank).row;
}

void
ps_code_view_setup (PsCodeView *self, const char *label, GtkWidget *title, GtkWidget *remedy)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
  gtk_box_append (self->heading, title);
  if (remedy != NULL)
    gtk_box_append (self->note_bar, remedy);
}

static gboolean
on_key_pressed (PsCodeView *self, guint keyval, guint keycode, GdkModifierType state)
{
  if (keyval != GDK_KEY_Return && keyval != GDK_KEY_KP_Enter)
    return FALSE;

  g_signal_emit_by_name (self, "row-activated");
  return TRUE;
}

static void
on_pressed (PsCodeView *self, int n_press, double x, double y, GtkGesture *gesture)
{
  gboolean followed = FALSE;

  if (n_press == 2)
    {
      guint32 row = self->row;

      g_signal_emit_by_name (self, "row-activated");
      followed = row != self->row;
    }

  /* Otherwise a double click selects a word, as in any text. */
  if (followed)
    gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

static gboolean
on_wheel (PsCodeView *self)
{
  stop_scrolling (self);
  return FALSE;
}

static gboolean
ps_code_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (PS_CODE_VIEW (widget)->view));
}

static void
ps_code_view_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (ps_code_view_parent_class)->map (widget);
  update_style (PS_CODE_VIEW (widget));
  start_scrolling (PS_CODE_VIEW (widget));
}

static gboolean
update_scrollbars (gpointer data)
{
  PsCodeView *self = data;

  self->scrollbar_source = 0;
  g_signal_emit_by_name (gtk_scrolled_window_get_hadjustment (self->scroller), "changed");
  g_signal_emit_by_name (gtk_scrolled_window_get_vadjustment (self->scroller), "changed");
  return G_SOURCE_REMOVE;
}

static double
sum_adjustment (GtkAdjustment *adjustment)
{
  return gtk_adjustment_get_value (adjustment) + gtk_adjustment_get_upper (adjustment);
}

/* GtkSourceView highlights and measures lines while it draws them. A scrollbar that heard of it
 * then would need a new allocation in the middle of the frame, and be left out with a warning. So
 * the scrollbars hear of it afterwards. */
static void
ps_code_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PsCodeView *self = PS_CODE_VIEW (widget);
  GtkWidget *bars[] = { gtk_scrolled_window_get_hscrollbar (self->scroller),
                        gtk_scrolled_window_get_vscrollbar (self->scroller) };
  double before[G_N_ELEMENTS (bars)];

  for (guint i = 0; i < G_N_ELEMENTS (bars); i++)
    {
      GtkAdjustment *adjustment = gtk_scrollbar_get_adjustment (GTK_SCROLLBAR (bars[i]));

      before[i] = sum_adjustment (adjustment);
      g_signal_handlers_block_matched (adjustment, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL,
                                       gtk_widget_get_first_child (bars[i]));
    }

  GTK_WIDGET_CLASS (ps_code_view_parent_class)->snapshot (widget, snapshot);

  for (guint i = 0; i < G_N_ELEMENTS (bars); i++)
    {
      GtkAdjustment *adjustment = gtk_scrollbar_get_adjustment (GTK_SCROLLBAR (bars[i]));

      g_signal_handlers_unblock_matched (adjustment, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL,
                                         gtk_widget_get_first_child (bars[i]));
      if (before[i] != sum_adjustment (adjustment) && self->scrollbar_source == 0)
        self->scrollbar_source = g_idle_add (update_scrollbars, self);
    }
}

static void
ps_code_view_dispose (GObject *object)
{
  PsCodeView *self = PS_CODE_VIEW (object);
  GtkWidget *child;

  g_clear_handle_id (&self->fill_source, g_source_remove);
  g_clear_handle_id (&self->scrollbar_source, g_source_remove);
  g_signal_handlers_disconnect_by_data (adw_style_manager_get_default (), self);
  /* GtkSourceView never frees a renderer that is left in its gutter. */
  if (self->gutter != NULL)
    gtk_source_gutter_remove (
        gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self->view), GTK_TEXT_WINDOW_LEFT),
        GTK_SOURCE_GUTTER_RENDERER (g_steal_pointer (&self->gutter)));
  while ((child = gtk_widget_get_first_child (GTK_WIDGET (self))) != NULL)
    gtk_widget_unparent (child);
  g_clear_object (&self->buffer);
  g_clear_pointer (&self->lines, g_ptr_array_unref);
  g_clear_pointer (&self->linked, g_array_unref);

  G_OBJECT_CLASS (ps_code_view_parent_class)->dispose (object);
}

static void
ps_code_view_class_init (PsCodeViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_code_view_dispose;
  widget_class->grab_focus = ps_code_view_grab_focus;
  widget_class->map = ps_code_view_map;
  widget_class->snapshot = ps_code_view_snapshot;

  g_signal_new ("row-changed", PS_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  g_signal_new ("row-activated", PS_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);

  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
  gtk_widget_class_set_css_name (widget_class, "codeview");
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/source/ps-code-view.ui");
  gtk_widget_class_bind_template_child (widget_class, PsCodeView, heading);
  gtk_widget_class_bind_template_child (widget_class, PsCodeView, note_bar);
  gtk_widget_class_bind_template_child (widget_class, PsCodeView, note);
  gtk_widget_class_bind_template_child (widget_class, PsCodeView, scroller);
  gtk_widget_class_bind_template_child (widget_class, PsCodeView, view);
}

static void
capture (PsCodeView *self, gpointer controller, const char *signal, GCallback callback)
{
  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (controller, signal, callback, self);
  gtk_widget_add_controller (GTK_WIDGET (self->view), controller);
}

static void
ps_code_view_init (PsCodeView *self)
{
  /* Translators: "Taken" and "Missed" are narrow columns that count taken and mispredicted
   * branches. */
  const char *titles[N_COLUMNS] = { _ ("Total"), _ ("Self"), _ ("Taken"), _ ("Missed") };

  gtk_widget_init_template (GTK_WIDGET (self));
  ps_scroller_keep_scrollbar (self->scroller, GTK_ORIENTATION_HORIZONTAL);
  ps_scroller_keep_scrollbar (self->scroller, GTK_ORIENTATION_VERTICAL);
  g_signal_connect (self->view, "unmap", G_CALLBACK (stop_animation), NULL);
  self->linked = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = 0; i < N_COLUMNS; i++)
    {
      self->titles[i] =
          g_object_new (GTK_TYPE_LABEL, "label", titles[i], "xalign", 1.0f, "margin-end", 6,
                        "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL);
      gtk_widget_set_direction (self->titles[i], GTK_TEXT_DIR_LTR);
      gtk_widget_add_css_class (self->titles[i], "caption-heading");
      gtk_widget_add_css_class (self->titles[i], "dim-label");
      gtk_box_append (self->heading, self->titles[i]);
    }

  gtk_widget_set_direction (GTK_WIDGET (self->heading), GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction (GTK_WIDGET (self->scroller), GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction (GTK_WIDGET (self->view), GTK_TEXT_DIR_LTR);

  self->gutter = g_object_new (PS_TYPE_COST_GUTTER, NULL);
  g_signal_connect_object (self->gutter, "resized", G_CALLBACK (update_titles), self,
                           G_CONNECT_SWAPPED);
  gtk_source_gutter_insert (
      gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self->view), GTK_TEXT_WINDOW_LEFT),
      GTK_SOURCE_GUTTER_RENDERER (self->gutter), GTK_SOURCE_VIEW_GUTTER_POSITION_LINES - 10);

  capture (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key_pressed));
  capture (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_pressed));
  capture (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
           G_CALLBACK (on_wheel));

  ps_code_view_set_lines (self, NULL, NULL, FALSE);
  g_signal_connect_swapped (adw_style_manager_get_default (), "notify::dark",
                            G_CALLBACK (update_style), self);
}
