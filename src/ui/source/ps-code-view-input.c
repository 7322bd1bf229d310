#include "ps-code-view-private.h"

#include "ps-compat.h"

static void
copy (GtkWidget *widget, const char *name, GVariant *parameter)
{
  PsCodeView *self = PS_CODE_VIEW (widget);
  GtkTextIter start, end;
  g_autofree char *text = NULL;

  /* With nothing selected, it is the cursor's row. */
  if (!gtk_text_buffer_get_selection_bounds (self->buffer, &start, &end))
    {
      gtk_text_iter_set_line_offset (&start, 0);
      if (!gtk_text_iter_ends_line (&end))
        gtk_text_iter_forward_to_line_end (&end);
    }

  text = gtk_text_iter_get_text (&start, &end);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
}

static void
select_all (GtkWidget *widget, const char *name, GVariant *parameter)
{
  PsCodeView *self = PS_CODE_VIEW (widget);

  self->moving = TRUE;
  g_signal_emit_by_name (self->view, "select-all", TRUE);
  self->moving = FALSE;
}

static void
follow (GtkWidget *widget, const char *name, GVariant *parameter)
{
  if (!ps_code_pane_activate (PS_CODE_VIEW (widget)->pane))
    gtk_widget_error_bell (widget);
}

/* At a point of the text view. A text view's own menu always has Cut and Paste. */
static void
show_menu (PsCodeView *self, double x, double y)
{
  graphene_point_t point;

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "code.follow",
                                 ps_code_pane_can_activate (self->pane));
  if (gtk_widget_compute_point (GTK_WIDGET (self->view), GTK_WIDGET (self),
                                &GRAPHENE_POINT_INIT (x, y), &point))
    ps_popup_menu (GTK_WIDGET (self), G_MENU_MODEL (self->menu), point.x, point.y);
}

static void
show_menu_at_cursor (PsCodeView *self)
{
  GdkRectangle cursor;
  int x, y;

  gtk_text_view_get_cursor_locations (self->view, NULL, &cursor, NULL);
  gtk_text_view_buffer_to_window_coords (self->view, GTK_TEXT_WINDOW_WIDGET, cursor.x,
                                         cursor.y + cursor.height, &x, &y);
  show_menu (self, CLAMP (x, 0, gtk_widget_get_width (GTK_WIDGET (self->view))),
             CLAMP (y, 0, gtk_widget_get_height (GTK_WIDGET (self->view))));
}

/* The menu is about the row that was pointed at, unless that would drop a selection there. */
static void
show_menu_at_pointer (PsCodeView *self, double x, double y, GtkGesture *gesture)
{
  GtkTextIter at, start, end;
  int line_y;

  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  gtk_text_view_window_to_buffer_coords (self->view, GTK_TEXT_WINDOW_WIDGET, 0, y, NULL, &line_y);
  gtk_text_view_get_line_at_y (self->view, &at, line_y, NULL);
  if (!gtk_text_buffer_get_selection_bounds (self->buffer, &start, &end) ||
      gtk_text_iter_get_line (&at) < gtk_text_iter_get_line (&start) ||
      gtk_text_iter_compare (&at, &end) > 0)
    gtk_text_buffer_place_cursor (self->buffer, &at);

  gtk_widget_grab_focus (GTK_WIDGET (self->view));
  show_menu (self, x, y);
}

static gboolean
on_key_pressed (PsCodeView *self, guint keyval, guint keycode, GdkModifierType state)
{
  state &= gtk_accelerator_get_default_mod_mask ();
  if ((keyval == GDK_KEY_Return || keyval == GDK_KEY_KP_Enter) && state == 0)
    follow (GTK_WIDGET (self), NULL, NULL);
  else if (keyval == GDK_KEY_Menu || (keyval == GDK_KEY_F10 && state == GDK_SHIFT_MASK))
    show_menu_at_cursor (self);
  else if (keyval == GDK_KEY_c && state == GDK_CONTROL_MASK)
    copy (GTK_WIDGET (self), NULL, NULL);
  else
    return FALSE;
  return TRUE;
}

/* A double click that leads nowhere selects a word, as in any text. */
static void
on_pressed (PsCodeView *self, int n_press, double x, double y, GtkGesture *gesture)
{
  if (gdk_event_triggers_context_menu (
          gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture))))
    show_menu_at_pointer (self, x, y, gesture);
  else if (n_press == 2 && ps_code_pane_activate (self->pane))
    gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

static void
capture (PsCodeView *self, gpointer controller, const char *signal, GCallback callback)
{
  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (controller, signal, callback, self);
  gtk_widget_add_controller (GTK_WIDGET (self->view), controller);
}

void
ps_code_view_install_actions (GtkWidgetClass *klass)
{
  gtk_widget_class_install_action (klass, "code.copy", NULL, copy);
  gtk_widget_class_install_action (klass, "code.select-all", NULL, select_all);
  gtk_widget_class_install_action (klass, "code.follow", NULL, follow);
}

void
ps_code_view_init_input (PsCodeView *self)
{
  capture (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key_pressed));
  capture (self, g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0, NULL), "pressed",
           G_CALLBACK (on_pressed));
  capture (self, g_object_new (GTK_TYPE_GESTURE_LONG_PRESS, "touch-only", TRUE, NULL), "pressed",
           G_CALLBACK (show_menu_at_pointer));
}
