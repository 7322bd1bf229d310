#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define PS_TYPE_BREAKPOINT (ps_breakpoint_get_type ())

/* Gives its children all of its room, and tells them when that is little. Properties:
 *
 *   narrow-below   a width, which grows with the size of text. The default is 600
 *   narrow         it is less wide than that, or than its children need while it is not narrow.
 *                  It then has the style class "narrow"
 *   wide           the opposite
 *   unstyled       leaves the style class to the breakpoints inside it
 *
 * Only what is inside it may follow these, since they change while it is being laid out. */
G_DECLARE_DERIVABLE_TYPE (PsBreakpoint, ps_breakpoint, PS, BREAKPOINT, GtkWidget)

struct _PsBreakpointClass
{
  GtkWidgetClass parent_class;

  /* Called before the children are given a new size. May be NULL. */
  void (*resize) (PsBreakpoint *self, int width, int height);
};

gboolean ps_breakpoint_is_narrow (PsBreakpoint *self);

/* @length for text of the usual size, scaled to that of @widget. */
int ps_scale_to_text (GtkWidget *widget, int length);

G_END_DECLS
