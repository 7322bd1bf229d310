#include "config.h"

#include "ps-heat-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-chart-text.h"
#include "ps-frame-view.h"
#include "ps-worker.h"

#define MARGIN 8
#define LEAST_COLUMN_WIDTH 4
#define MOST_COLUMN_WIDTH 160
#define LEAST_HEIGHT 100
#define ROOMY_CELL 6
#define DRAG_PIXELS 4
#define PIXELS_PER_NOTCH 60

G_DEFINE_FINAL_TYPE (PsHeatView, ps_heat_view, GTK_TYPE_WIDGET)

static void
redraw (PsHeatView *self)
{
  g_clear_pointer (&self->picture, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

graphene_rect_t
ps_heat_view_get_bounds (PsHeatView *self, guint32 cell, gboolean whole)
{
  guint32 column = cell / self->map->n_rows, row = cell % self->map->n_rows;
  double row_height = (double) self->area.size.height / self->map->n_rows;
  double x = self->area.origin.x - round (gtk_adjustment_get_value (self->adjustment));
  double left = round (column * self->column_width),
         right = round ((column + 1) * self->column_width);
  double top = round (row * row_height), bottom = round ((row + 1) * row_height);

  return GRAPHENE_RECT_INIT (x + left, self->area.origin.y + top,
                             right - left - (!whole && self->column_width >= ROOMY_CELL),
                             bottom - top - (!whole && row_height >= ROOMY_CELL));
}

/* The nearest cell, or PS_NONE for a point outside all of them unless @nearest. */
static guint32
pick (PsHeatView *self, double x, double y, gboolean nearest)
{
  const PsHeatMap *map = self->map;
  double column, row;
  guint32 cell;

  if (map == NULL ||
      (!nearest && !graphene_rect_contains_point (&self->area, &GRAPHENE_POINT_INIT (x, y))))
    return PS_NONE;

  column =
      (x - self->area.origin.x + gtk_adjustment_get_value (self->adjustment)) / self->column_width;
  row = (y - self->area.origin.y) / self->area.size.height * map->n_rows;
  cell = (guint32) CLAMP (column, 0, map->n_columns) * map->n_rows +
         (guint32) CLAMP (row, 0, map->n_rows - 1);
  return cell < map->n_cells ? cell : nearest ? map->n_cells - 1 : PS_NONE;
}

static void
lay_out (PsHeatView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (PangoLayout) sample = gtk_widget_create_pango_layout (widget, "+8888 ms");
  guint32 n_columns = self->map != NULL ? self->map->n_columns : 1;
  int label_width, label_height;
  double width;

  pango_layout_get_pixel_size (sample, &label_width, &label_height);
  width = MAX (gtk_widget_get_width (widget) - label_width - 2 * MARGIN, 1);
  self->area =
      GRAPHENE_RECT_INIT (label_width + MARGIN, label_height + MARGIN, width,
                          MAX (gtk_widget_get_height (widget) - label_height - 2 * MARGIN, 1));
  self->column_width = CLAMP (width / n_columns, LEAST_COLUMN_WIDTH, MOST_COLUMN_WIDTH);
  gtk_adjustment_configure (self->adjustment, gtk_adjustment_get_value (self->adjustment), 0,
                            MAX (floor (n_columns * self->column_width), width), width / 10,
                            width * 0.9, width);
  redraw (self);
}

static char *
describe_cell (PsHeatView *self, guint32 cell)
{
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;

  if (cell == PS_NONE)
    return NULL;

  text = ps_heat_map_format_cell (self->map, self->unusual, cell);
  lines = g_strsplit (text, "\n", -1);
  return g_strjoinv (" · ", lines);
}

char *
ps_heat_view_describe (PsHeatView *self)
{
  return describe_cell (self, self->hovered != PS_NONE ? self->hovered : self->cursor);
}

/* Screen readers speak the new name of the widget that has the focus. */
static void
announce (PsHeatView *self)
{
  g_autofree char *text = describe_cell (self, self->cursor);

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  text != NULL ? text : _ ("Heat map"), -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit_by_name (self, "changed");
}

static void
move_cursor (PsHeatView *self, guint32 cell, gboolean extend)
{
  const PsHeatMap *map = self->map;
  guint32 column = cell / map->n_rows;

  self->cursor = cell;
  self->hovered = PS_NONE;
  if (!extend || self->anchor == PS_NONE)
    self->anchor = cell;
  if (extend)
    {
      guint32 end = MAX (cell, self->anchor) + 1;

      /* A range includes its end, and only the last cell has that. */
      ps_query_set_time_range (
          self->query, map->origin + ps_heat_map_get_start (map, MIN (cell, self->anchor)),
          map->origin + ps_heat_map_get_start (map, end) - (end < map->n_cells), "heat-map");
    }

  gtk_adjustment_clamp_page (self->adjustment, column * self->column_width,
                             (column + 1) * self->column_width);
  announce (self);
}

gboolean
ps_heat_view_get_cursor (PsHeatView *self, guint64 *from, guint64 *to)
{
  if (self->cursor == PS_NONE)
    return FALSE;

  *from = self->map->origin + ps_heat_map_get_start (self->map, self->cursor);
  *to = self->map->origin + ps_heat_map_get_start (self->map, self->cursor + 1);
  return TRUE;
}

void
ps_heat_view_set_cursor (PsHeatView *self, guint64 time)
{
  if (self->map != NULL)
    move_cursor (self, ps_heat_map_find (self->map, time), FALSE);
}

static void
update_marks (PsHeatView *self)
{
  guint32 n_cells = self->map != NULL ? self->map->n_cells : 0, n_marked = 0;

  g_free (self->marks);
  self->marks = self->map != NULL ? ps_heat_map_mark (self->map, self->unusual) : NULL;
  for (guint32 cell = 0; cell < n_cells; cell++)
    n_marked += self->marks[cell] != PS_MARK_NONE;
  self->is_crowded = n_marked > n_cells / 4;
  lay_out (self);
  announce (self);
}

void
ps_heat_view_set_map (PsHeatView *self, PsHeatMap *map)
{
  guint64 from, to;
  gboolean keeps_cursor = map != NULL && ps_heat_view_get_cursor (self, &from, &to);

  ps_clear_later (&self->map, ps_heat_map_unref);
  self->map = map;
  self->hovered = PS_NONE;
  self->cursor = self->anchor =
      keeps_cursor ? ps_heat_map_find (map, from + (to - from) / 2) : PS_NONE;
  update_marks (self);
}

void
ps_heat_view_set_unusual (PsHeatView *self, PsUnusual *unusual)
{
  ps_clear_later (&self->unusual, ps_unusual_unref);
  self->unusual = unusual;
  update_marks (self);
}

PsHeatMap *
ps_heat_view_get_map (PsHeatView *self)
{
  return self->map;
}

PsUnusual *
ps_heat_view_get_unusual (PsHeatView *self)
{
  return self->unusual;
}

static void
on_motion (PsHeatView *self, double x, double y)
{
  guint32 cell = pick (self, x, y, FALSE);

  if (cell == self->hovered)
    return;

  self->hovered = cell;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit_by_name (self, "changed");
}

static void
on_leave (PsHeatView *self)
{
  on_motion (self, -1, -1);
}

static void
on_pressed (PsHeatView *self, int n_press, double x, double y, GtkGesture *gesture)
{
  guint32 cell = pick (self, x, y, FALSE);
  GdkModifierType state =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (cell == PS_NONE)
    self->anchor = PS_NONE;
  else if (n_press == 2)
    g_signal_emit_by_name (self, "activate");
  else
    move_cursor (self, cell, state & GDK_SHIFT_MASK);
}

static void
on_drag_update (PsHeatView *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double x, y;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  if (self->map != NULL && (hypot (dx, dy) >= DRAG_PIXELS || self->cursor != self->anchor))
    move_cursor (self, pick (self, x + dx, y + dy, TRUE), TRUE);
}

static void
end_gesture (PsHeatView *self)
{
  ps_query_end_gesture (self->query);
}

static gboolean
on_scroll (PsHeatView *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  double pace = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL
                    ? PIXELS_PER_NOTCH
                    : 1;

  gtk_adjustment_set_value (self->adjustment,
                            gtk_adjustment_get_value (self->adjustment) + (dx + dy) * pace);
  return TRUE;
}

static gboolean
on_key_pressed (PsHeatView *self, guint keyval, guint keycode, GdkModifierType state)
{
  gint64 cell = self->cursor != PS_NONE ? self->cursor : 0, column, page;

  if (self->map == NULL || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return FALSE;

  column = self->map->n_rows;
  page = column * (gint64) MAX (self->area.size.width / self->column_width, 1);
  switch (keyval)
    {
    case GDK_KEY_Up:
    case GDK_KEY_Down:
      cell += keyval == GDK_KEY_Up ? -1 : 1;
      break;
    case GDK_KEY_Left:
    case GDK_KEY_Right:
      cell += keyval == GDK_KEY_Left ? -column : column;
      break;
    case GDK_KEY_Page_Up:
    case GDK_KEY_Page_Down:
      cell += keyval == GDK_KEY_Page_Up ? -page : page;
      break;
    case GDK_KEY_Home:
    case GDK_KEY_End:
      cell = keyval == GDK_KEY_Home ? 0 : G_MAXUINT32;
      break;
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
      g_signal_emit_by_name (self, "activate");
      return TRUE;
    case GDK_KEY_Escape:
      ps_query_set_time_range (self->query, 0, G_MAXUINT64, NULL);
      return TRUE;
    default:
      return FALSE;
    }

  if (!(state & GDK_SHIFT_MASK))
    end_gesture (self);
  move_cursor (self, CLAMP (cell, 0, self->map->n_cells - 1), state & GDK_SHIFT_MASK);
  return TRUE;
}

static gboolean
on_query_tooltip (PsHeatView *self, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  guint32 cell = keyboard ? self->cursor : pick (self, x, y, FALSE);
  g_autofree char *text = NULL;
  graphene_rect_t bounds;

  if (cell == PS_NONE)
    return FALSE;

  text = ps_heat_map_format_cell (self->map, self->unusual, cell);
  bounds = ps_heat_view_get_bounds (self, cell, TRUE);
  ps_tooltip_set_details (tooltip, text);
  gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){ bounds.origin.x, bounds.origin.y,
                                                      bounds.size.width, bounds.size.height });
  return TRUE;
}

static void
ps_heat_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  lay_out (PS_HEAT_VIEW (widget));
}

static void
ps_heat_view_css_changed (GtkWidget *widget, GtkCssStyleChange *change)
{
  GTK_WIDGET_CLASS (ps_heat_view_parent_class)->css_changed (widget, change);
  redraw (PS_HEAT_VIEW (widget));
}

static void
ps_heat_view_finalize (GObject *object)
{
  PsHeatView *self = PS_HEAT_VIEW (object);

  ps_clear_later (&self->map, ps_heat_map_unref);
  ps_clear_later (&self->unusual, ps_unusual_unref);
  g_clear_pointer (&self->picture, gsk_render_node_unref);
  g_free (self->marks);
  g_object_unref (self->adjustment);
  g_object_unref (self->query);

  G_OBJECT_CLASS (ps_heat_view_parent_class)->finalize (object);
}

static void
ps_heat_view_class_init (PsHeatViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_heat_view_finalize;
  widget_class->css_changed = ps_heat_view_css_changed;
  widget_class->size_allocate = ps_heat_view_size_allocate;
  widget_class->snapshot = ps_heat_view_snapshot;

  g_signal_new ("changed", PS_TYPE_HEAT_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
  g_signal_new ("activate", PS_TYPE_HEAT_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
  gtk_widget_class_set_css_name (widget_class, "heatview");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_TREE);
}

static gpointer
listen_to (PsHeatView *self, gpointer controller, const char *signal, GCallback callback)
{
  g_signal_connect_swapped (controller, signal, callback, self);
  if (gtk_event_controller_get_widget (controller) == NULL)
    gtk_widget_add_controller (GTK_WIDGET (self), controller);
  return controller;
}

static void
ps_heat_view_init (PsHeatView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  gpointer motion =
      listen_to (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));
  gpointer drag =
      listen_to (self, gtk_gesture_drag_new (), "drag-update", G_CALLBACK (on_drag_update));

  listen_to (self, motion, "leave", G_CALLBACK (on_leave));
  listen_to (self, drag, "drag-end", G_CALLBACK (end_gesture));
  listen_to (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_pressed));
  listen_to (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key_pressed));
  listen_to (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
             "scroll", G_CALLBACK (on_scroll));
  g_signal_connect (self, "query-tooltip", G_CALLBACK (on_query_tooltip), NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (redraw),
                           self, G_CONNECT_SWAPPED);

  self->cursor = self->hovered = self->anchor = PS_NONE;
  g_object_set (self, "focusable", TRUE, "has-tooltip", TRUE, "vexpand", TRUE, "height-request",
                LEAST_HEIGHT, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
  gtk_widget_set_direction (widget, GTK_TEXT_DIR_LTR);
  gtk_accessible_update_property (
      GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
      _ ("Heat map. The arrow keys move and with Shift select time, N goes "
         "to the next unusual stretch, and Enter shows the stack chart."),
      -1);
}

PsHeatView *
ps_heat_view_new (PsQuery *query, GtkAdjustment *adjustment)
{
  PsHeatView *self = g_object_new (PS_TYPE_HEAT_VIEW, NULL);

  self->query = g_object_ref (query);
  self->adjustment = g_object_ref (adjustment);
  g_signal_connect_object (query, "changed", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (adjustment, "value-changed", G_CALLBACK (redraw), self,
                           G_CONNECT_SWAPPED);
  return self;
}
