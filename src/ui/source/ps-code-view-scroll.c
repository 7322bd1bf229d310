#include "ps-code-view-private.h"

#include "ps-scrollbars.h"

/* A text view measures the lines that it scrolls to. But it puts off scrolling until the size of
 * some text changes, or its idle has measured all of it, which slow frames leave no time for. */
static void
measure_row (PsCodeView *self, GtkTextIter start)
{
  GtkTextTag *tag = gtk_text_buffer_create_tag (self->buffer, NULL, "scale", 1.0, NULL);
  GtkTextIter end = start;

  gtk_text_view_scroll_to_mark (self->view, gtk_text_buffer_get_insert (self->buffer), 0, TRUE, 1,
                                0.4);
  if (!gtk_text_iter_forward_char (&end))
    gtk_text_iter_backward_char (&start);
  gtk_text_buffer_apply_tag (self->buffer, tag, &start, &end);
  gtk_text_tag_table_remove (gtk_text_buffer_get_tag_table (self->buffer), tag);

  /* Or the view would scroll while it is being drawn, too late for its scrollbars. It asks for a
   * resize as it scrolls, which only an allocation from the top answers. */
  gtk_widget_queue_resize (GTK_WIDGET (self->view));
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

  gtk_text_buffer_get_iter_at_line (self->buffer, &iter, ps_code_pane_get_row (self->pane));
  gtk_text_view_get_line_yrange (self->view, &iter, &y, &height);

  if (height == 0)
    {
      measure_row (self, iter);
      return G_SOURCE_CONTINUE;
    }

  if (y < top + height || y + 3 * height > top + page || page != self->settled_page)
    gtk_adjustment_set_value (vertical, y - (int) (page * 0.4));
  self->settled_page = page;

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
  if (self->pinned && self->scroll_tick == 0 && self->n_inserted > 0)
    self->scroll_tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), scroll_to_row, NULL, NULL);
}

void
ps_code_view_pin (PsCodeView *self)
{
  self->pinned = TRUE;
  start_scrolling (self);
}

void
ps_code_view_unpin (PsCodeView *self)
{
  if (self->scroll_tick != 0)
    gtk_widget_remove_tick_callback (GTK_WIDGET (self), self->scroll_tick);
  self->scroll_tick = 0;
  self->pinned = FALSE;
}

static gboolean
on_event (PsCodeView *self, GdkEvent *event)
{
  GdkEventType type = gdk_event_get_event_type (event);

  if (type == GDK_SCROLL || type == GDK_BUTTON_PRESS || type == GDK_TOUCH_BEGIN ||
      type == GDK_KEY_PRESS)
    ps_code_view_unpin (self);
  return FALSE;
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
void
ps_code_view_snapshot_with (PsCodeView *self, GtkSnapshot *snapshot, GtkWidgetClass *parent)
{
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

  parent->snapshot (GTK_WIDGET (self), snapshot);

  for (guint i = 0; i < G_N_ELEMENTS (bars); i++)
    {
      GtkAdjustment *adjustment = gtk_scrollbar_get_adjustment (GTK_SCROLLBAR (bars[i]));

      g_signal_handlers_unblock_matched (adjustment, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL,
                                         gtk_widget_get_first_child (bars[i]));
      if (before[i] != sum_adjustment (adjustment) && self->scrollbar_source == 0)
        self->scrollbar_source = g_idle_add (update_scrollbars, self);
    }
}

void
ps_code_view_init_scrolling (PsCodeView *self)
{
  GtkEventController *events = gtk_event_controller_legacy_new ();

  ps_scroller_keep_scrollbar (self->scroller, GTK_ORIENTATION_HORIZONTAL);
  ps_scroller_keep_scrollbar (self->scroller, GTK_ORIENTATION_VERTICAL);
  g_signal_connect (self->view, "unmap", G_CALLBACK (stop_animation), NULL);
  g_signal_connect (self, "map", G_CALLBACK (start_scrolling), NULL);
  g_signal_connect_object (gtk_scrolled_window_get_vadjustment (self->scroller), "changed",
                           G_CALLBACK (start_scrolling), self, G_CONNECT_SWAPPED);

  gtk_event_controller_set_propagation_phase (events, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (events, "event", G_CALLBACK (on_event), self);
  gtk_widget_add_controller (GTK_WIDGET (self->scroller), events);
}
