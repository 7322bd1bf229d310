#include "config.h"

#include "ps-picture.h"

#include <glib/gi18n.h>

#include "ps-format.h"

#define DEFAULT_WIDTH 1200
#define HEADING_HEIGHT 58
#define LEGEND_GAP 8

static PsFlameLayout *
lay_out (const PsExport *export, double resolution)
{
  const PsExportOptions *options = export->options;
  g_autoptr (PsFlameSource) source = NULL;
  g_autoptr (PsTree) tree = NULL;

  if (options->shown != NULL)
    return ps_flame_layout_new (options->shown->source,
                                options->shown->boxes[options->shown->zoom].node, resolution,
                                options->order);

  tree = ps_tree_new (export->selection, options->direction, options->grouping);
  source = export->by_period ? ps_flame_source_new_for_tree (tree)
                             : ps_flame_source_new_for_counts (tree);
  return ps_flame_layout_new (source, NULL, resolution, options->order);
}

static void
list_keys (PsPicture *self)
{
  const PsFlameLayout *layout = self->layout;
  gboolean inlined = FALSE;
  guint kinds = 0;

  for (guint32 i = 0; i < layout->rows[self->n_rows]; i++)
    {
      kinds |= 1u << layout->boxes[i].frame.kind;
      inlined |= layout->boxes[i].frame.inlined;
    }

  for (PsFlameKind kind = 0; kind < PS_FLAME_GROUP; kind++)
    if (kinds & 1u << kind)
      self->keys[self->n_keys++] = (PsPictureKey){ ps_flame_kind_get_label (kind),
                                                   ps_flame_color (kind, NULL, FALSE, self->dark) };

  if (inlined)
    self->keys[self->n_keys++] = (PsPictureKey){
      _ ("Inlined"),
      ps_flame_color (kinds & 1u << PS_FLAME_OWN ? PS_FLAME_OWN : PS_FLAME_LIBRARY, NULL, TRUE,
                      self->dark),
      TRUE,
    };
}

static char *
describe (const PsPicture *self, const PsExport *export)
{
  g_autofree char *cost = ps_export_describe (export->selection);
  guint32 n_cut = self->layout->n_rows - self->n_rows;
  GString *text = g_string_new (cost);

  if (self->unit != export->selection->unit)
    g_string_append_printf (text, " · %s", _ ("Widths count samples"));
  if (self->hanging)
    g_string_append_printf (text, " · %s", _ ("Callers are below what they call"));

  if (n_cut > 0)
    {
      g_autofree char *count = ps_format_count (n_cut);

      g_string_append (text, " · ");
      g_string_append_printf (
          text, ngettext ("%s deeper row is left out", "%s deeper rows are left out", n_cut),
          count);
    }

  return g_string_free (text, FALSE);
}

void
ps_picture_init (PsPicture *self, const PsExport *export, double detail, guint32 max_rows)
{
  const PsExportOptions *options = export->options;
  const PsSelection *selection = export->selection;

  *self = (PsPicture){
    .hanging = options->direction == PS_TREE_BOTTOM_UP,
    .dark = options->dark,
    .unit = export->by_period ? selection->unit : PS_UNIT_SAMPLES,
    .whole =
        ps_export_value (export, selection->spec->relative ? selection->matched : selection->total),
    .width = options->width > 0 ? (int) options->width : DEFAULT_WIDTH,
    .background = options->dark ? (PsColor){ 0.12f, 0.12f, 0.12f } : (PsColor){ 1, 1, 1 },
  };

  self->foreground = ps_flame_text_color (self->background);
  self->dim = ps_color_mix (self->foreground, self->background, 0.3f);
  self->layout = lay_out (export, (self->width - 2 * PS_PICTURE_MARGIN) * detail);
  self->n_rows = MIN (self->layout->n_rows, max_rows);
  self->legend_y = HEADING_HEIGHT + (int) self->n_rows * PS_PICTURE_ROW + LEGEND_GAP;
  self->height = self->legend_y + PS_PICTURE_ROW + LEGEND_GAP;
  self->subtitle = describe (self, export);
  list_keys (self);
}

void
ps_picture_clear (PsPicture *self)
{
  g_clear_pointer (&self->layout, ps_flame_layout_unref);
  g_clear_pointer (&self->subtitle, g_free);
}

PsPictureBounds
ps_picture_get_bounds (const PsPicture *self, guint32 box)
{
  guint32 depth = self->layout->boxes[box].depth;
  guint32 row = self->hanging ? depth : self->n_rows - 1 - depth;
  double span = self->width - 2 * PS_PICTURE_MARGIN, start, end;

  ps_flame_layout_get_extent (self->layout, box, &start, &end);
  return (PsPictureBounds){ PS_PICTURE_MARGIN + start * span,
                            HEADING_HEIGHT + (double) row * PS_PICTURE_ROW, (end - start) * span,
                            PS_PICTURE_ROW - 1 };
}
