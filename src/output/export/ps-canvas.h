#pragma once

#include <stdio.h>

#include "ps-flame-colors.h"

G_BEGIN_DECLS

/* Pixels that become a PNG. Linking Pango and cairo would double the time that every command takes
 * to start, so ps-canvas-module.c, which alone uses them, is loaded for the first PNG. */
typedef struct _PsCanvas PsCanvas;

typedef struct
{
  PsCanvas *(*create) (int width, int height);
  void (*fill) (PsCanvas *self, PsColor color, double x, double y, double width, double height);

  /* Draws @text with its baseline at @y, unless it is wider than @room, and returns its width.
   * @font is as Pango describes them, and static. */
  int (*draw_text) (PsCanvas *self,
                    const char *font,
                    const char *text,
                    PsColor color,
                    double x,
                    double y,
                    double room);

  /* Writes the file and frees the canvas. Returns why it failed, or NULL. */
  const char *(*finish) (PsCanvas *self, FILE *out);
} PsCanvasFuncs;

extern const PsCanvasFuncs ps_canvas_funcs;

G_END_DECLS
