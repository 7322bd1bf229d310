#include "ps-frame-view-private.h"

#include "ps-code-label.h"

#define TOOLTIP_CHARS 64
#define BACK_BUTTON 8

#define CLASS PS_FRAME_VIEW_GET_CLASS (self)

/* Returns whether a frame is there. */
static gboolean
hover (PsFrameView *self, double x, double y)
{
  graphene_rect_t bounds;

  if (CLASS->hover (self, x, y))
    {
      gtk_widget_queue_draw (GTK_WIDGET (self));
      g_signal_emit_by_name (self, "changed");
    }
  return CLASS->get_bounds (self, PS_SPOT_HOVERED, &bounds);
}

static void
on_motion (PsFrameView *self, double x, double y)
{
  hover (self, x, y);
}

static void
on_leave (PsFrameView *self)
{
  hover (self, -1, -1);
}

void
ps_frame_view_emit_chosen (PsFrameView *self)
{
  graphene_rect_t bounds;

  CLASS->hover (self, -1, -1);
  /* A frame that is in sight stays put, or it would move from under a click. */
  ps_frame_view_update (self,
                        CLASS->get_bounds (self, PS_SPOT_CURSOR, &bounds) &&
                            (bounds.origin.y < 0 || bounds.origin.y + bounds.size.height >
                                                        gtk_widget_get_height (GTK_WIDGET (self))));
  g_signal_emit_by_name (self, "frame-chosen");
}

void
ps_frame_view_move (PsFrameView *self, PsMove move, guint steps)
{
  if (CLASS->get_height (self) > 0 && CLASS->move (self, move, steps))
    ps_frame_view_emit_chosen (self);
  else
    gtk_widget_error_bell (GTK_WIDGET (self));
}

gboolean
ps_frame_view_zoom (PsFrameView *self, PsZoom zoom)
{
  if (!CLASS->can_zoom (self, zoom))
    return FALSE;

  CLASS->zoom (self, zoom);
  return TRUE;
}

static void
on_pressed (PsFrameView *self, int n_press, double x, double y, GtkGestureClick *gesture)
{
  GdkEvent *event = gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture));

  gtk_widget_grab_focus (GTK_WIDGET (self));

  if (gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture)) == BACK_BUTTON)
    ps_frame_view_zoom (self, PS_ZOOM_BACK);
  else if (gdk_event_triggers_context_menu (event) && hover (self, x, y))
    {
      CLASS->choose_hovered (self);
      ps_frame_view_emit_chosen (self);
      gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_CLAIMED);
      g_signal_emit_by_name (self, "menu-wanted", x, y);
    }
}

/* On release, so that a touch that goes on to scroll zooms nothing. */
static void
on_released (PsFrameView *self, int n_press, double x, double y, GtkGestureClick *gesture)
{
  GdkModifierType state =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));
  gboolean is_double;

  if (gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture)) != GDK_BUTTON_PRIMARY ||
      !hover (self, x, y))
    return;

  is_double = !CLASS->choose_hovered (self) && n_press == 2;
  ps_frame_view_emit_chosen (self);
  if (CLASS->click_zooms && is_double)
    g_signal_emit_by_name (self, "frame-activated");
  else if (CLASS->click_zooms ? !(state & GDK_CONTROL_MASK) : is_double)
    ps_frame_view_zoom (self, PS_ZOOM_TO_CURSOR);
}

static gboolean
handle_move (PsFrameView *self, guint keyval)
{
  PsFrameViewPrivate *priv = ps_frame_view_get_private (self);
  guint page = MAX (1, gtk_widget_get_height (GTK_WIDGET (self)) / priv->row_height - 1);
  PsMove up = priv->hanging ? PS_MOVE_TO_ROOT : PS_MOVE_FROM_ROOT;
  PsMove down = priv->hanging ? PS_MOVE_FROM_ROOT : PS_MOVE_TO_ROOT;
  const struct
  {
    guint keyval;
    PsMove move;
    guint steps;
  } keys[] = {
    { GDK_KEY_Up, up, 1 },
    { GDK_KEY_Down, down, 1 },
    { GDK_KEY_Page_Up, up, page },
    { GDK_KEY_Page_Down, down, page },
    { GDK_KEY_Home, PS_MOVE_TO_ROOT, G_MAXUINT },
    { GDK_KEY_End, PS_MOVE_FROM_ROOT, G_MAXUINT },
    { GDK_KEY_Left, PS_MOVE_LEFT, 1 },
    { GDK_KEY_Right, PS_MOVE_RIGHT, 1 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    if (keys[i].keyval == keyval)
      {
        ps_frame_view_move (self, keys[i].move, keys[i].steps);
        return TRUE;
      }
  return FALSE;
}

static gboolean
on_key_pressed (PsFrameView *self, guint keyval, guint keycode, GdkModifierType state)
{
  gboolean enter = keyval == GDK_KEY_Return || keyval == GDK_KEY_KP_Enter;
  graphene_rect_t bounds;

  state &= gtk_accelerator_get_default_mod_mask ();
  if (keyval == GDK_KEY_Menu || (keyval == GDK_KEY_F10 && state == GDK_SHIFT_MASK))
    {
      if (CLASS->get_bounds (self, PS_SPOT_CURSOR, &bounds))
        g_signal_emit_by_name (self, "menu-wanted",
                               bounds.origin.x + MIN (bounds.size.width / 2, 60.0),
                               (double) bounds.origin.y + bounds.size.height);
    }
  else if (enter && state == GDK_CONTROL_MASK)
    g_signal_emit_by_name (self, "frame-activated");
  else if (state != 0)
    return FALSE;
  else if (enter || keyval == GDK_KEY_space)
    ps_frame_view_zoom (self, PS_ZOOM_TO_CURSOR);
  else if (keyval == GDK_KEY_BackSpace)
    ps_frame_view_zoom (self, PS_ZOOM_BACK);
  else if (keyval == GDK_KEY_Escape)
    return ps_frame_view_zoom (self, PS_ZOOM_ALL);
  else
    return handle_move (self, keyval);

  return TRUE;
}

void
ps_tooltip_set_details (GtkTooltip *tooltip, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, "\n", 2);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 4);

  for (guint i = 0; parts[i] != NULL; i++)
    {
      GtkWidget *label = ps_wrapping_label_new (parts[i]);

      gtk_label_set_max_width_chars (GTK_LABEL (label), TOOLTIP_CHARS);
      gtk_widget_add_css_class (label, i == 0 ? "heading" : "numeric");
      gtk_box_append (GTK_BOX (box), label);
    }

  gtk_tooltip_set_custom (tooltip, box);
}

static gboolean
on_query_tooltip (PsFrameView *self, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  PsSpot spot = keyboard ? PS_SPOT_CURSOR : PS_SPOT_HOVERED;
  g_autofree char *text = NULL;
  graphene_rect_t bounds;

  if (!CLASS->get_bounds (self, spot, &bounds))
    return FALSE;

  text = CLASS->describe (self, spot, TRUE);
  ps_tooltip_set_details (tooltip, text);
  gtk_tooltip_set_tip_area (tooltip,
                            &(GdkRectangle){ bounds.origin.x, bounds.origin.y,
                                             bounds.size.width + 1, bounds.size.height + 1 });
  return TRUE;
}

void
ps_frame_view_init_input (PsFrameView *self)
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
