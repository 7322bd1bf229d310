#include "config.h"

#include "ps-hex-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-code-label.h"
#include "ps-compat.h"
#include "ps-hex.h"

#define MIN_PER_LINE 8
#define MAX_PER_LINE 32
#define MARGIN 12
#define LEADING 2
#define RADIUS 3
#define NATURAL_LINES 8

struct _PsHexView
{
  GtkWidget parent_instance;

  GBytes *bytes;
  const guint8 *data;
  gsize size;
  PsHexLayout layout;
  double char_width;
  int line_height;

  /* The selection runs from one to the other, both included. */
  gsize anchor, cursor;
  gboolean has_selection;
  gboolean reveal_pending; /* the selection was made before the size was known */

  gboolean drag_in_text;
  double drag_x, drag_y;
  guint drag_tick;

  GtkAdjustment *adjustments[2]; /* by GtkOrientation */
  GtkScrollablePolicy policies[2];
};

enum
{
  PROP_0,
  PROP_HADJUSTMENT,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

static guint selection_changed_signal, menu_requested_signal;

G_DEFINE_FINAL_TYPE_WITH_CODE (PsHexView,
                               ps_hex_view,
                               GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

/* Geometry */

/* Measured each time, since the font follows the theme and the text scale. */
static void
measure_font (PsHexView *self)
{
  g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (GTK_WIDGET (self), "00000000");
  int width, height;

  pango_layout_get_size (text, &width, &height);
  self->char_width = MAX ((double) width / PANGO_SCALE / 8, 1);
  self->line_height = PANGO_PIXELS_CEIL (height) + LEADING;
}

static int
width_for (PsHexView *self, guint bytes_per_line)
{
  PsHexLayout layout = ps_hex_layout (self->size, bytes_per_line);

  return (int) ceil (ps_hex_layout_text_column (&layout, bytes_per_line) * self->char_width) +
         2 * MARGIN;
}

static gsize
count_lines (PsHexView *self)
{
  return (self->size + self->layout.bytes_per_line - 1) / self->layout.bytes_per_line;
}

static double
scrolled (PsHexView *self, GtkOrientation orientation)
{
  return floor (gtk_adjustment_get_value (self->adjustments[orientation]));
}

static double
column_x (PsHexView *self, double column)
{
  return MARGIN + column * self->char_width - scrolled (self, GTK_ORIENTATION_HORIZONTAL);
}

static double
line_y (PsHexView *self, gsize line)
{
  return MARGIN / 2.0 + (double) line * self->line_height -
         scrolled (self, GTK_ORIENTATION_VERTICAL);
}

static gsize
byte_at (PsHexView *self, double x, double y, gboolean in_text)
{
  const PsHexLayout *layout = &self->layout;
  double column = (x - column_x (self, 0)) / self->char_width;
  double line = floor ((y - line_y (self, 0)) / self->line_height);
  double index = in_text ? column - ps_hex_layout_text_column (layout, 0)
                         : (column + 0.5 - ps_hex_layout_digits_column (layout, 0)) / 3;
  double offset = line * layout->bytes_per_line + CLAMP (index, 0, layout->bytes_per_line - 1);

  return (gsize) CLAMP (offset, 0, self->size - 1);
}

/* Brings the cursor into sight, and the anchor too when there is room. */
static void
reveal (PsHexView *self, gsize first, gsize then)
{
  const gsize offsets[] = { first, then };

  self->reveal_pending = gtk_widget_get_height (GTK_WIDGET (self)) == 0;

  for (guint i = 0; i < 2 && !self->reveal_pending; i++)
    {
      gsize line = offsets[i] / self->layout.bytes_per_line;
      double top = (double) line * self->line_height;

      gtk_adjustment_clamp_page (self->adjustments[GTK_ORIENTATION_VERTICAL], top,
                                 top + self->line_height + MARGIN);
    }
}

static void
ps_hex_view_measure (GtkWidget *widget,
                     GtkOrientation orientation,
                     int for_size,
                     int *minimum,
                     int *natural,
                     int *minimum_baseline,
                     int *natural_baseline)
{
  PsHexView *self = PS_HEX_VIEW (widget);
  gboolean horizontal = orientation == GTK_ORIENTATION_HORIZONTAL;

  measure_font (self);
  *minimum = horizontal ? width_for (self, MIN_PER_LINE) : self->line_height + MARGIN;
  *natural = horizontal ? *minimum : NATURAL_LINES * self->line_height + MARGIN;
}

static void
configure (GtkAdjustment *adjustment, double value, double content, double page, double step)
{
  gtk_adjustment_configure (adjustment, CLAMP (value, 0, MAX (content - page, 0)), 0,
                            MAX (content, page), step, page * 0.9, page);
}

static void
ps_hex_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PsHexView *self = PS_HEX_VIEW (widget);
  GtkAdjustment *across = self->adjustments[GTK_ORIENTATION_HORIZONTAL];
  GtkAdjustment *down = self->adjustments[GTK_ORIENTATION_VERTICAL];
  guint per_line = MAX_PER_LINE;
  double top;

  measure_font (self);
  while (per_line > MIN_PER_LINE && width_for (self, per_line) > width)
    per_line /= 2;

  /* The same bytes stay at the top when the lines get another length. */
  top = gtk_adjustment_get_value (down) * self->layout.bytes_per_line / per_line;
  self->layout = ps_hex_layout (self->size, per_line);

  configure (across, gtk_adjustment_get_value (across), width_for (self, per_line), width,
             self->char_width);
  configure (down, top, (double) count_lines (self) * self->line_height + MARGIN, height,
             self->line_height);

  if (self->reveal_pending)
    reveal (self, self->anchor, self->cursor);
}

/* Drawing */

static graphene_rect_t
range_bounds (PsHexView *self, gsize line, guint first, guint last, gboolean in_text)
{
  double start = in_text ? ps_hex_layout_text_column (&self->layout, first)
                         : ps_hex_layout_digits_column (&self->layout, first) - 0.4;
  double end = in_text ? ps_hex_layout_text_column (&self->layout, last) + 1
                       : ps_hex_layout_digits_column (&self->layout, last) + 2.4;
  double left = floor (column_x (self, start));

  return GRAPHENE_RECT_INIT (left, line_y (self, line), ceil (column_x (self, end)) - left,
                             self->line_height);
}

/* An underline marks the selection too, so that it does not depend on colour. */
static void
draw_selection (PsHexView *self, GtkSnapshot *snapshot, gsize line, const GdkRGBA *accent)
{
  guint per_line = self->layout.bytes_per_line;
  gsize first = MAX (MIN (self->anchor, self->cursor), line * per_line);
  gsize last = MIN (MAX (self->anchor, self->cursor), line * per_line + per_line - 1);
  GdkRGBA fill = { accent->red, accent->green, accent->blue, 0.3f };

  for (gboolean in_text = FALSE; in_text <= TRUE && self->has_selection && first <= last; in_text++)
    {
      graphene_rect_t bounds =
          range_bounds (self, line, first % per_line, last % per_line, in_text);
      GskRoundedRect shape;

      gtk_snapshot_push_rounded_clip (snapshot,
                                      gsk_rounded_rect_init_from_rect (&shape, &bounds, RADIUS));
      gtk_snapshot_append_color (snapshot, &fill, &bounds);
      bounds.origin.y += bounds.size.height - 1;
      gtk_snapshot_append_color (snapshot, accent, &bounds);
      gtk_snapshot_pop (snapshot);
    }
}

static void
draw_cursor (PsHexView *self, GtkSnapshot *snapshot, const GdkRGBA *accent)
{
  const float widths[] = { 2, 2, 2, 2 };
  const GdkRGBA colors[] = { *accent, *accent, *accent, *accent };
  graphene_rect_t bounds;
  GskRoundedRect shape;

  ps_hex_view_get_byte_bounds (self, self->cursor, &bounds);
  gtk_snapshot_append_border (snapshot, gsk_rounded_rect_init_from_rect (&shape, &bounds, RADIUS),
                              widths, colors);
}

static void
draw_text (GtkSnapshot *snapshot, PangoLayout *text, double x, double y, const GdkRGBA *color)
{
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (x, y));
  gtk_snapshot_append_layout (snapshot, text, color);
  gtk_snapshot_restore (snapshot);
}

/* Splits a line in two: offsets, zeros and the dots for unprintable bytes go to @faint. Drawing
 * each of them over the other keeps every character in its column. */
static void
split_line (PsHexView *self, gsize offset, GString *strong, GString *faint)
{
  guint n = MIN (self->size - offset, self->layout.bytes_per_line);

  g_string_truncate (faint, 0);
  ps_hex_layout_append_line (&self->layout, faint, self->data, self->size, offset);
  memset (g_string_set_size (strong, faint->len)->str, ' ', faint->len);

  for (guint i = 0; i < n; i++)
    {
      guint digits = ps_hex_layout_digits_column (&self->layout, i);
      guint columns[] = { digits, digits + 1, ps_hex_layout_text_column (&self->layout, i) };
      guint8 byte = self->data[offset + i];

      for (guint c = 0; c < (byte == 0 ? 0U : g_ascii_isprint (byte) ? 3U : 2U); c++)
        {
          strong->str[columns[c]] = faint->str[columns[c]];
          faint->str[columns[c]] = ' ';
        }
    }
}

static void
ps_hex_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PsHexView *self = PS_HEX_VIEW (widget);
  g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (widget, NULL);
  g_autoptr (GString) strong = g_string_new (NULL);
  g_autoptr (GString) faint = g_string_new (NULL);
  int height = gtk_widget_get_height (widget);
  GdkRGBA color, dim, accent;

  ps_widget_get_color (widget, &color);
  ps_widget_get_accent (widget, &accent);
  dim = color;
  dim.alpha *= adw_style_manager_get_high_contrast (adw_style_manager_get_default ()) ? 0.9f : 0.6f;

  if (self->size == 0)
    return;

  for (gsize line = byte_at (self, 0, 0, FALSE) / self->layout.bytes_per_line;
       line < count_lines (self) && line_y (self, line) < height; line++)
    {
      double y = line_y (self, line) + LEADING / 2.0;

      draw_selection (self, snapshot, line, &accent);
      split_line (self, line * self->layout.bytes_per_line, strong, faint);
      pango_layout_set_text (text, faint->str, -1);
      draw_text (snapshot, text, column_x (self, 0), y, &dim);
      pango_layout_set_text (text, strong->str, -1);
      draw_text (snapshot, text, column_x (self, 0), y, &color);
    }

  if (gtk_widget_has_visible_focus (widget))
    draw_cursor (self, snapshot, &accent);
}

/* Selecting */

static void
describe (PsHexView *self)
{
  gsize start;
  guint length = ps_hex_view_get_selection (self, &start);
  guint size = self->size;
  g_autofree char *text =
      length > 0 ? g_strdup_printf (ngettext ("%u byte of %u selected, from offset %u",
                                              "%u bytes of %u selected, from offset %u", length),
                                    length, size, (guint) start)
                 : g_strdup_printf (ngettext ("%u byte. Select with the arrow keys.",
                                              "%u bytes. Select with the arrow keys.", size),
                                    size);

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                  -1);
}

static void
set_selection (PsHexView *self, gboolean any, gsize anchor, gsize cursor, gboolean by_user)
{
  self->has_selection = any;
  self->anchor = anchor;
  self->cursor = cursor;
  describe (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit (self, selection_changed_signal, 0, by_user);
}

static void
move_cursor (PsHexView *self, gsize to, gboolean extend)
{
  gsize anchor = extend && self->has_selection ? self->anchor : to;

  if (!self->has_selection || anchor != self->anchor || to != self->cursor)
    set_selection (self, TRUE, anchor, to, TRUE);
}

static void
request_menu_at_cursor (PsHexView *self)
{
  graphene_rect_t bounds;

  reveal (self, self->cursor, self->cursor);
  ps_hex_view_get_byte_bounds (self, self->cursor, &bounds);
  g_signal_emit (self, menu_requested_signal, 0, (double) bounds.origin.x,
                 (double) (bounds.origin.y + bounds.size.height));
}

static gboolean
on_key_pressed (PsHexView *self, guint key, guint code, GdkModifierType modifiers)
{
  gboolean shift = (modifiers & GDK_SHIFT_MASK) != 0, control = (modifiers & GDK_CONTROL_MASK) != 0;
  gssize per_line = self->layout.bytes_per_line, last = (gssize) self->size - 1;
  gssize page = MAX (gtk_widget_get_height (GTK_WIDGET (self)) / self->line_height - 1, 1);
  gssize at = self->cursor, step = self->has_selection ? 1 : 0;

  if (self->size == 0 || (modifiers & GDK_ALT_MASK) != 0)
    return FALSE;

  if (key == GDK_KEY_Left || key == GDK_KEY_KP_Left)
    at -= step;
  else if (key == GDK_KEY_Right || key == GDK_KEY_KP_Right)
    at += step;
  else if (key == GDK_KEY_Up || key == GDK_KEY_KP_Up)
    at -= at >= per_line ? step * per_line : 0;
  else if (key == GDK_KEY_Down || key == GDK_KEY_KP_Down)
    at += step * per_line;
  else if (key == GDK_KEY_Page_Up || key == GDK_KEY_KP_Page_Up)
    at = MAX (at - page * per_line, at % per_line);
  else if (key == GDK_KEY_Page_Down || key == GDK_KEY_KP_Page_Down)
    at += page * per_line;
  else if (key == GDK_KEY_Home || key == GDK_KEY_KP_Home)
    at = control ? 0 : at - at % per_line;
  else if (key == GDK_KEY_End || key == GDK_KEY_KP_End)
    at = control ? last : at - at % per_line + per_line - 1;
  else
    {
      if (control && gdk_keyval_to_lower (key) == GDK_KEY_a)
        set_selection (self, !shift, 0, shift ? 0 : last, TRUE);
      else if (key == GDK_KEY_Escape && self->has_selection)
        set_selection (self, FALSE, self->cursor, self->cursor, TRUE);
      else if (key == GDK_KEY_Menu || (shift && key == GDK_KEY_F10))
        request_menu_at_cursor (self);
      else
        return FALSE;
      return TRUE;
    }

  /* Shift with a first key selects from the cursor on. */
  if (shift && !self->has_selection)
    move_cursor (self, self->cursor, FALSE);
  move_cursor (self, CLAMP (at, 0, last), shift);
  reveal (self, self->cursor, self->cursor);
  return TRUE;
}

static void
follow_pointer (PsHexView *self)
{
  if (self->size > 0)
    move_cursor (self, byte_at (self, self->drag_x, self->drag_y, self->drag_in_text), TRUE);
}

/* A drag past an edge scrolls, the faster the further it is. */
static gboolean
on_drag_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  PsHexView *self = PS_HEX_VIEW (widget);
  GtkAdjustment *down = self->adjustments[GTK_ORIENTATION_VERTICAL];
  double beyond = self->drag_y - CLAMP (self->drag_y, 0, gtk_widget_get_height (widget));

  if (beyond != 0)
    {
      gtk_adjustment_set_value (down, gtk_adjustment_get_value (down) + beyond / 2);
      follow_pointer (self);
    }
  return G_SOURCE_CONTINUE;
}

static void
on_drag_end (PsHexView *self)
{
  if (self->drag_tick != 0)
    gtk_widget_remove_tick_callback (GTK_WIDGET (self), self->drag_tick);
  self->drag_tick = 0;
}

static gboolean
is_in_text (PsHexView *self, double x)
{
  return x >= column_x (self, ps_hex_layout_text_column (&self->layout, 0) - 1);
}

static void
on_drag_begin (PsHexView *self, double x, double y, GtkEventController *gesture)
{
  GdkModifierType modifiers = gtk_event_controller_get_current_event_state (gesture);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (self->size == 0)
    return;

  on_drag_end (self);
  self->drag_in_text = is_in_text (self, x);
  self->drag_x = x;
  self->drag_y = y;
  self->drag_tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), on_drag_tick, NULL, NULL);
  move_cursor (self, byte_at (self, x, y, self->drag_in_text), (modifiers & GDK_SHIFT_MASK) != 0);
}

static void
on_drag_update (PsHexView *self, double dx, double dy, GtkGestureDrag *gesture)
{
  gtk_gesture_drag_get_start_point (gesture, &self->drag_x, &self->drag_y);
  self->drag_x += dx;
  self->drag_y += dy;
  follow_pointer (self);
}

static void
on_secondary_pressed (PsHexView *self, int n_presses, double x, double y)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  g_signal_emit (self, menu_requested_signal, 0, x, y);
}

/* The object */

static void
set_adjustment (PsHexView *self, GtkOrientation orientation, GtkAdjustment *adjustment)
{
  GtkAdjustment **slot = &self->adjustments[orientation];

  if (*slot != NULL)
    g_signal_handlers_disconnect_by_data (*slot, self);
  if (adjustment == NULL)
    adjustment = gtk_adjustment_new (0, 0, 0, 0, 0, 0);

  g_object_ref_sink (adjustment);
  g_clear_object (slot);
  *slot = adjustment;
  g_signal_connect_object (adjustment, "value-changed", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static void
ps_hex_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  PsHexView *self = PS_HEX_VIEW (object);

  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    g_value_set_object (value, self->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum (value, self->policies[id - PROP_HSCROLL_POLICY]);
}

static void
ps_hex_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  PsHexView *self = PS_HEX_VIEW (object);

  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    set_adjustment (self, id - PROP_HADJUSTMENT, g_value_get_object (value));
  else
    self->policies[id - PROP_HSCROLL_POLICY] = g_value_get_enum (value);
}

static void
ps_hex_view_finalize (GObject *object)
{
  PsHexView *self = PS_HEX_VIEW (object);

  g_clear_pointer (&self->bytes, g_bytes_unref);
  g_clear_object (&self->adjustments[GTK_ORIENTATION_HORIZONTAL]);
  g_clear_object (&self->adjustments[GTK_ORIENTATION_VERTICAL]);

  G_OBJECT_CLASS (ps_hex_view_parent_class)->finalize (object);
}

static void
ps_hex_view_class_init (PsHexViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = ps_hex_view_get_property;
  object_class->set_property = ps_hex_view_set_property;
  object_class->finalize = ps_hex_view_finalize;
  widget_class->measure = ps_hex_view_measure;
  widget_class->size_allocate = ps_hex_view_size_allocate;
  widget_class->snapshot = ps_hex_view_snapshot;

  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");

  selection_changed_signal = g_signal_new ("selection-changed", PS_TYPE_HEX_VIEW, G_SIGNAL_RUN_LAST,
                                           0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
  menu_requested_signal =
      g_signal_new ("menu-requested", PS_TYPE_HEX_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 2, G_TYPE_DOUBLE, G_TYPE_DOUBLE);

  gtk_widget_class_set_css_name (widget_class, "hexview");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GRID);
}

static void
ps_hex_view_init (PsHexView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkGesture *drag = gtk_gesture_drag_new ();
  GtkGesture *secondary = gtk_gesture_click_new ();

  self->layout = ps_hex_layout (0, MIN_PER_LINE);
  self->char_width = self->line_height = 1;
  set_adjustment (self, GTK_ORIENTATION_HORIZONTAL, NULL);
  set_adjustment (self, GTK_ORIENTATION_VERTICAL, NULL);

  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
  ps_widget_draw_as_code (widget);
  gtk_widget_set_cursor_from_name (widget, "text");
  gtk_widget_add_css_class (widget, "monospace");
  describe (self);

  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (secondary), GDK_BUTTON_SECONDARY);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key_pressed), self);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect_swapped (secondary, "pressed", G_CALLBACK (on_secondary_pressed), self);
  g_signal_connect (self, "state-flags-changed", G_CALLBACK (gtk_widget_queue_draw), NULL);
  gtk_widget_add_controller (widget, keys);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (drag));
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (secondary));
}

void
ps_hex_view_set_bytes (PsHexView *self, GBytes *bytes)
{
  G_GNUC_UNUSED g_autoptr (GBytes) old = self->bytes;

  self->bytes = bytes != NULL ? g_bytes_ref (bytes) : g_bytes_new (NULL, 0);
  self->data = g_bytes_get_data (self->bytes, &self->size);
  self->layout = ps_hex_layout (self->size, self->layout.bytes_per_line);
  self->reveal_pending = FALSE;
  gtk_widget_set_focusable (GTK_WIDGET (self), self->size > 0);
  set_selection (self, FALSE, 0, 0, FALSE);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

const guint8 *
ps_hex_view_get_data (PsHexView *self, gsize *size)
{
  *size = self->size;
  return self->data;
}

void
ps_hex_view_select (PsHexView *self, gsize start, gsize length, gboolean by_user)
{
  if (length == 0 || start >= self->size)
    {
      set_selection (self, FALSE, self->cursor, self->cursor, by_user);
      return;
    }

  set_selection (self, TRUE, start + MIN (length, self->size - start) - 1, start, by_user);

  /* What shows the selection may be about to take room from us. */
  self->reveal_pending = TRUE;
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

gsize
ps_hex_view_get_selection (PsHexView *self, gsize *start)
{
  *start = MIN (self->anchor, self->cursor);
  return self->has_selection ? MAX (self->anchor, self->cursor) - *start + 1 : 0;
}

guint
ps_hex_view_get_bytes_per_line (PsHexView *self)
{
  return self->layout.bytes_per_line;
}

void
ps_hex_view_get_byte_bounds (PsHexView *self, gsize offset, graphene_rect_t *bounds)
{
  guint per_line = self->layout.bytes_per_line;

  *bounds = range_bounds (self, offset / per_line, offset % per_line, offset % per_line, FALSE);
}
