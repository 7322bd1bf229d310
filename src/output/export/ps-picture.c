#include "config.h"

#include "ps-picture.h"

#include <glib/gi18n.h>

#include "ps-diff-format.h"
#include "ps-format.h"
#include "ps-text.h"

#define DEFAULT_WIDTH 1200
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
  source = ps_flame_source_new (tree, export->by_period ? PS_FLAME_BY_COST : PS_FLAME_BY_SAMPLES);
  return ps_flame_layout_new (source, NULL, resolution, options->order);
}

static void
head_profile (PsPicture *self, const PsExport *export, GString *text)
{
  g_autofree char *cost = ps_export_describe (export->selection);

  self->title = g_strdup (export->title);

  g_string_append (text, cost);
  if (self->unit != export->selection->unit)
    g_string_append_printf (text, " · %s", _ ("Widths count samples"));
  if (self->hanging)
    g_string_append_printf (text, " · %s", _ ("Callers are below what they call"));
}

static void
head_comparison (PsPicture *self, PsFlameWidths widths, GString *text)
{
  g_autofree char *overall = ps_diff_format_overall (self->diff);
  GString *title = g_string_new (NULL);

  for (PsSide side = 0; side < PS_N_SIDES; side++)
    for (guint i = 0; i < self->diff->n_runs[side]; i++)
      {
        g_autofree char *name =
            g_path_get_basename (ps_diff_get_selection (self->diff, side, i)->profile->path);

        g_string_append (title, i > 0 ? ", " : side > 0 ? " → " : "");
        ps_text_append_sanitized (title, name, -1);
      }

  self->title = g_string_free (title, FALSE);
  self->whole = self->layout->boxes[0].frame.value;
  self->hanging = FALSE;
  g_string_append_printf (text, "%s · %s", g_strdelimit (overall, "\n", ' '),
                          widths == PS_FLAME_BY_BOTH ? _ ("Widths are the mean of before and after")
                          : widths == PS_FLAME_BY_BEFORE ? _ ("Widths are the costs before")
                                                         : _ ("Widths are the costs after"));
}

static void
add_heading (PsPicture *self, const PsExport *export)
{
  guint32 n_cut = self->layout->n_rows - self->n_rows;
  GString *text = g_string_new (NULL);
  PsFlameWidths widths;

  if ((self->diff = ps_flame_source_get_diff (self->layout->source, &widths)) != NULL)
    head_comparison (self, widths, text);
  else
    head_profile (self, export, text);

  if (n_cut > 0)
    {
      g_autofree char *count = ps_format_count (n_cut);

      g_string_append (text, " · ");
      g_string_append_printf (
          text, ngettext ("%s deeper row is left out", "%s deeper rows are left out", n_cut),
          count);
    }

  self->subtitle = g_string_free (text, FALSE);
}

void
ps_picture_init_page (PsPicture *self, const PsExportOptions *options)
{
  self->dark = options->dark;
  self->width = options->width > 0 ? (int) options->width : DEFAULT_WIDTH;
  self->background = ps_flame_background (options->dark);
  self->foreground = ps_flame_text_color (self->background);
  self->dim = ps_color_mix (self->foreground, self->background, 0.3f);
}

void
ps_picture_set_body_height (PsPicture *self, int height)
{
  self->legend_y = PS_PICTURE_BODY_Y + height + LEGEND_GAP;
  self->height = self->legend_y + PS_PICTURE_ROW + LEGEND_GAP;
}

void
ps_picture_init (PsPicture *self, const PsExport *export, double detail, guint32 max_rows)
{
  const PsExportOptions *options = export->options;
  const PsSelection *selection = export->selection;

  *self = (PsPicture){
    .hanging = options->direction == PS_TREE_BOTTOM_UP,
    .unit = export->by_period ? selection->unit : PS_UNIT_SAMPLES,
    .whole =
        ps_export_value (export, selection->spec->relative ? selection->matched : selection->total),
  };

  ps_picture_init_page (self, options);
  self->layout = lay_out (export, (self->width - 2 * PS_PICTURE_MARGIN) * detail);
  self->n_rows = MIN (self->layout->n_rows, max_rows);
  ps_picture_set_body_height (self, (int) self->n_rows * PS_PICTURE_ROW);
  self->n_keys = ps_flame_layout_list_keys (self->layout, self->n_rows, 0, self->dark, self->keys);
  add_heading (self, export);
}

void
ps_picture_clear (PsPicture *self)
{
  g_clear_pointer (&self->layout, ps_flame_layout_unref);
  g_clear_pointer (&self->shapes, g_array_unref);
  g_clear_pointer (&self->labels, g_strfreev);
  g_clear_pointer (&self->title, g_free);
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
                            PS_PICTURE_BODY_Y + (double) row * PS_PICTURE_ROW, (end - start) * span,
                            PS_PICTURE_ROW - 1 };
}

char *
ps_picture_describe_box (const PsPicture *self, guint32 box)
{
  const PsTreeNode *node = self->layout->boxes[box].node;
  guint64 value = self->layout->boxes[box].frame.value;
  g_autofree char *share = NULL;
  g_autofree char *amount = NULL;

  if (self->diff != NULL && node != NULL)
    {
      const PsDelta *delta = ps_diff_node_delta (node);

      amount = ps_diff_format_delta (self->diff, delta);
      return delta == &ps_diff_node (node)->self ? g_strdup_printf (_ ("Self: %s"), amount)
                                                 : g_steal_pointer (&amount);
    }

  share = ps_format_share ((double) value / (double) MAX (self->whole, 1));
  if (self->diff != NULL)
    return g_steal_pointer (&share);

  amount = ps_format_value (value, self->unit);
  return g_strdup_printf (C_ ("share and cost", "%s (%s)"), share, amount);
}

char *
ps_picture_shorten (const char *mark, const char *name, guint max_chars)
{
  const char *start = mark != NULL ? mark : "";
  g_autofree char *rest =
      ps_format_short_name (name, max_chars - MIN (g_utf8_strlen (start, -1), max_chars));

  return g_strconcat (start, rest, NULL);
}
