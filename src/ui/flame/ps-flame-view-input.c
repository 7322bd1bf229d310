#include "ps-flame-view-private.h"

#include "ps-code-label.h"
#include "ps-flame-text.h"

#include <string.h>

#define TOOLTIP_CHARS 64

static void
set_hovered (PsFlameView *self, guint32 box)
{
  if (box == self->hovered)
    return;

  self->hovered = box;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit_by_name (self, "changed");
}

static void
on_motion (PsFlameView *self, double x, double y)
{
  set_hovered (self, ps_flame_view_pick (self, x, y));
}

static void
on_leave (PsFlameView *self)
{
  set_hovered (self, PS_NONE);
}

static void
on_pressed (PsFlameView *self, int n_press, double x, double y, GtkGestureClick *gesture)
{
  GdkEvent *event = gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture));
  guint button = gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture));
  guint32 box = ps_flame_view_pick (self, x, y);

  gtk_widget_grab_focus (GTK_WIDGET (self));

  if (button == 8) /* the mouse's Back button */
    ps_flame_view_zoom_back (self);
  else if (box != PS_NONE && gdk_event_triggers_context_menu (event))
    {
      ps_flame_view_choose (self, box);
      gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_CLAIMED);
      g_signal_emit_by_name (self, "menu-wanted", x, y);
    }
}

/* On release, so that a touch that goes on to scroll zooms nothing. */
static void
on_released (PsFlameView *self, int n_press, double x, double y, GtkGestureClick *gesture)
{
  GdkModifierType state =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));
  guint32 box = ps_flame_view_pick (self, x, y);

  if (box == PS_NONE ||
      gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture)) != GDK_BUTTON_PRIMARY)
    return;

  if (n_press == 2 && box == self->cursor)
    {
      g_signal_emit_by_name (self, "frame-activated");
      return;
    }

  ps_flame_view_choose (self, box);
  if (!(state & GDK_CONTROL_MASK))
    ps_flame_view_zoom_to (self, ps_flame_view_get_cursor (self));
}

static guint32
find_widest_child (PsFlameView *self, guint32 parent)
{
  const PsFlameLayout *layout = self->layout;
  guint32 row = layout->boxes[parent].depth + 1, best = PS_NONE;

  if (row >= layout->n_rows)
    return PS_NONE;

  for (guint32 i = layout->rows[row]; i < layout->rows[row + 1]; i++)
    if (layout->boxes[i].parent == parent && layout->boxes[i].node != NULL &&
        (best == PS_NONE || layout->boxes[i].frame.value > layout->boxes[best].frame.value))
      best = i;

  return best != PS_NONE && ps_flame_view_is_drawn (self, best) ? best : PS_NONE;
}

static guint32
find_neighbor (PsFlameView *self, guint32 box, gboolean right)
{
  const PsFlameLayout *layout = self->layout;
  guint32 row = layout->boxes[box].depth;

  while (right ? box + 1 < layout->rows[row + 1] : box > layout->rows[row])
    {
      box = right ? box + 1 : box - 1;
      if (ps_flame_view_is_drawn (self, box))
        return box;
    }

  return PS_NONE;
}

/* Up to @steps rows away from the root, along the heaviest path, or towards it. */
static guint32
follow_path (PsFlameView *self, guint32 box, gboolean outwards, guint steps)
{
  guint32 reached = PS_NONE;

  while (steps-- > 0 && (box = outwards ? find_widest_child (self, box)
                                        : self->layout->boxes[box].parent) != PS_NONE)
    reached = box;
  return reached;
}

static gboolean
handle_move (PsFlameView *self, guint keyval)
{
  guint page = MAX (1, gtk_widget_get_height (GTK_WIDGET (self)) / self->row_height - 1);
  guint32 box;

  switch (keyval)
    {
    case GDK_KEY_Up:
    case GDK_KEY_Down:
      box = follow_path (self, self->cursor, (keyval == GDK_KEY_Down) == self->hanging, 1);
      break;
    case GDK_KEY_Page_Up:
    case GDK_KEY_Page_Down:
      box = follow_path (self, self->cursor, (keyval == GDK_KEY_Page_Down) == self->hanging, page);
      break;
    case GDK_KEY_Home:
    case GDK_KEY_End:
      box = follow_path (self, self->cursor, keyval == GDK_KEY_End, G_MAXUINT);
      break;
    case GDK_KEY_Left:
    case GDK_KEY_Right:
      box = find_neighbor (self, self->cursor, keyval == GDK_KEY_Right);
      break;
    default:
      return FALSE;
    }

  if (box != PS_NONE)
    ps_flame_view_choose (self, box);
  else
    gtk_widget_error_bell (GTK_WIDGET (self));
  return TRUE;
}

static gboolean
on_key_pressed (PsFlameView *self, guint keyval, guint keycode, GdkModifierType state)
{
  gboolean enter = keyval == GDK_KEY_Return || keyval == GDK_KEY_KP_Enter;

  if (self->layout == NULL)
    return FALSE;
  if (self->cursor == PS_NONE)
    ps_flame_view_set_cursor (self, NULL, FALSE);

  state &= gtk_accelerator_get_default_mod_mask ();
  if (keyval == GDK_KEY_Menu || (keyval == GDK_KEY_F10 && state == GDK_SHIFT_MASK))
    {
      graphene_rect_t bounds = ps_flame_view_get_bounds (self, self->cursor);

      g_signal_emit_by_name (self, "menu-wanted",
                             bounds.origin.x + MIN (bounds.size.width / 2, 60.0),
                             (double) bounds.origin.y + bounds.size.height);
    }
  else if (enter && state == GDK_CONTROL_MASK)
    g_signal_emit_by_name (self, "frame-activated");
  else if (state != 0)
    return FALSE;
  else if (enter || keyval == GDK_KEY_space)
    ps_flame_view_zoom_to (self, ps_flame_view_get_cursor (self));
  else if (keyval == GDK_KEY_BackSpace)
    ps_flame_view_zoom_back (self);
  else if (keyval == GDK_KEY_Escape && self->layout->zoom > 0)
    ps_flame_view_zoom_to (self, NULL);
  else
    return handle_move (self, keyval);

  return TRUE;
}

static void
add_tooltip_label (GtkWidget *box, const char *text, const char *style)
{
  GtkWidget *label = ps_wrapping_label_new (text);

  gtk_label_set_max_width_chars (GTK_LABEL (label), TOOLTIP_CHARS);
  gtk_widget_add_css_class (label, style);
  gtk_box_append (GTK_BOX (box), label);
}

static gboolean
on_query_tooltip (PsFlameView *self, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  guint32 box = keyboard ? self->cursor : ps_flame_view_pick (self, x, y);
  g_autofree char *text = NULL;
  g_auto (GStrv) parts = NULL;
  graphene_rect_t bounds;
  GtkWidget *content;

  if (box == PS_NONE)
    return FALSE;

  text = ps_flame_format_details (ps_flame_view_get_tree (self), self->layout->boxes[box].node);
  parts = g_strsplit (text, "\n", 2);
  content = gtk_box_new (GTK_ORIENTATION_VERTICAL, 4);
  for (guint i = 0; parts[i] != NULL; i++)
    add_tooltip_label (content, parts[i], i == 0 ? "heading" : "numeric");

  bounds = ps_flame_view_get_bounds (self, box);
  gtk_tooltip_set_custom (tooltip, content);
  gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){ bounds.origin.x, bounds.origin.y,
                                                      bounds.size.width + 1, self->row_height });
  return TRUE;
}

void
ps_flame_view_init_input (PsFlameView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkGesture *click = gtk_gesture_click_new ();

  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), 0);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_pressed), self);
  g_signal_connect_swapped (click, "released", G_CALLBACK (on_released), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key_pressed), self);
  g_signal_connect (self, "query-tooltip", G_CALLBACK (on_query_tooltip), NULL);

  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (click));
  gtk_widget_add_controller (widget, motion);
  gtk_widget_add_controller (widget, keys);
  gtk_widget_set_has_tooltip (widget, TRUE);
}
