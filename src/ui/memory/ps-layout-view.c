#include "config.h"

#include "ps-layout-view.h"

#include <glib/gi18n.h>

#include "ps-data-text.h"
#include "ps-format.h"
#include "ps-properties.h"
#include "ps-tab-stop.h"

#define N_HEATS 4

struct _PsLayoutView
{
  AdwBin parent_instance;

  gboolean narrow;
  PsDataInfo *info;
  GtkToggleButton *chosen;
};

G_DEFINE_FINAL_TYPE (PsLayoutView, ps_layout_view, ADW_TYPE_BIN)

/* A grid while it is filled. Each byte has a column, after those for the offsets. */
typedef struct
{
  PsLayoutView *view;
  const PsDataDetail *detail;
  GtkGrid *grid;
  guint width, margin; /* in columns */
  int row;
} Filling;

static void
on_toggled (GtkToggleButton *button, PsLayoutView *self)
{
  gboolean active = gtk_toggle_button_get_active (button);
  GtkToggleButton *before = self->chosen;

  if (!active && button != before)
    return;

  self->chosen = active ? button : NULL;
  if (active && before != NULL)
    gtk_toggle_button_set_active (before, FALSE);
  ps_data_info_choose_slot (
      self->info,
      active ? GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (button), "slot")) : PS_NONE);
}

static GtkWidget *
new_label (const char *text, PangoEllipsizeMode ellipsize, gboolean dim)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "ellipsize", ellipsize,
                                   "max-width-chars", 1, NULL);

  gtk_widget_add_css_class (label, "caption");
  if (dim)
    gtk_widget_add_css_class (label, "dim-label");
  return label;
}

static GtkWidget *
new_button (Filling *self, guint index)
{
  const PsSlot *slot = ps_data_detail_get_slot (self->detail, index);
  const PsSelection *selection = self->detail->costs->selection;
  g_autofree char *name = ps_slot_dup_name (slot),
                  *description = ps_slot_describe (slot, selection);
  g_autoptr (GString) spoken = g_string_new (description), figures = g_string_new (NULL);
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "valign",
                                 GTK_ALIGN_CENTER, NULL);
  GtkWidget *button =
      g_object_new (GTK_TYPE_TOGGLE_BUTTON, "child", box, "tooltip-text", description, NULL);

  gtk_box_append (GTK_BOX (box), new_label (name, PANGO_ELLIPSIZE_START, slot->n_threads == 0));
  if (slot->tally.cost.samples > 0)
    {
      g_autofree char *share = ps_format_share (ps_selection_share (selection, slot->tally.cost));

      g_string_append_printf (figures, "%s · ", share);
    }
  if (slot->n_threads > 0)
    {
      g_autofree char *threads = ps_slot_dup_threads (slot);

      g_string_append (figures, threads);
      gtk_box_append (GTK_BOX (box), new_label (figures->str, PANGO_ELLIPSIZE_END, FALSE));
    }

  g_string_replace (spoken, "\n", ", ", 0);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  spoken->str, -1);
  g_object_set_data (G_OBJECT (button), "slot", GUINT_TO_POINTER (index));
  g_signal_connect_object (button, "toggled", G_CALLBACK (on_toggled), self->view, 0);
  return button;
}

static void
begin_row (Filling *self, guint64 offset)
{
  g_autofree char *text = ps_format_count (offset);
  GtkWidget *label = new_label (text, PANGO_ELLIPSIZE_START, TRUE);

  if (offset > 0 && (self->detail->origin + offset) % self->detail->costs->map->line_size == 0)
    gtk_grid_attach (self->grid, gtk_separator_new (GTK_ORIENTATION_HORIZONTAL), self->margin,
                     ++self->row, self->width, 1);

  gtk_label_set_xalign (GTK_LABEL (label), 1);
  gtk_widget_add_css_class (label, "offset");
  gtk_widget_add_css_class (label, "numeric");
  gtk_grid_attach (self->grid, label, 0, ++self->row, self->margin, 1);
}

static void
add_piece (Filling *self, GtkWidget *piece, const PsSlot *slot, guint64 offset, guint length)
{
  guint column = (self->detail->origin + offset) % self->width;
  double heat = ps_data_detail_get_heat (self->detail, slot);
  g_autofree char *style = g_strdup_printf ("heat-%d", 1 + (int) (heat * (N_HEATS - 0.001)));

  if (column == 0 || offset == 0)
    begin_row (self, offset);

  gtk_widget_add_css_class (piece, "slot");
  if (slot->n_threads > 0)
    gtk_widget_add_css_class (piece, style);
  else if (slot->kind != PS_SLOT_FIELD)
    gtk_widget_add_css_class (piece, "blank");
  gtk_grid_attach (self->grid, piece, self->margin + column, self->row, length, 1);
}

/* The end of a row, one row for all that it fills, and the start of another. The longest of those
 * is the button. */
static void
add_slot (Filling *self, guint index)
{
  const PsSlot *slot = ps_data_detail_get_slot (self->detail, index);
  g_autofree char *name = ps_slot_dup_name (slot);
  guint64 size = slot->end - slot->start;
  guint head =
      MIN (size, (self->width - (self->detail->origin + slot->start) % self->width) % self->width);
  guint tail = (size - head) % self->width;
  const guint lengths[] = { head, size - head > tail ? self->width : 0, tail };
  const guint64 offsets[] = { slot->start, slot->start + head, slot->end - tail };
  guint longest = lengths[1] > 0 ? 1 : head >= tail ? 0 : 2;

  for (guint i = 0; i < G_N_ELEMENTS (lengths); i++)
    if (lengths[i] > 0)
      add_piece (self,
                 i == longest ? new_button (self, index)
                              : g_object_new (ADW_TYPE_BIN, "child",
                                              new_label (name, PANGO_ELLIPSIZE_START, TRUE), NULL),
                 slot, offsets[i], lengths[i]);
}

static void
rebuild (PsLayoutView *self)
{
  Filling filling = { self, NULL, NULL, self->narrow ? 8 : 16 };

  self->chosen = NULL;
  adw_bin_set_child (ADW_BIN (self), NULL);
  if (self->info == NULL)
    return;

  filling.detail = ps_data_info_get_detail (self->info);
  filling.margin = ps_data_detail_get_size (filling.detail) < 1000 ? 1 : 2;
  filling.grid = g_object_new (GTK_TYPE_GRID, "column-homogeneous", TRUE, NULL);
  gtk_widget_set_direction (GTK_WIDGET (filling.grid), GTK_TEXT_DIR_LTR);

  /* A grid gives no room to columns that nothing is in. */
  gtk_grid_attach (filling.grid, adw_bin_new (), filling.margin, 0, filling.width, 1);
  for (guint i = 0; i < filling.detail->slots->len; i++)
    add_slot (&filling, i);
  adw_bin_set_child (ADW_BIN (self), g_object_new (PS_TYPE_TAB_STOP, "child", filling.grid, NULL));
}

static gboolean
is_narrow (PsLayoutView *self)
{
  return self->narrow;
}

static void
set_narrow (PsLayoutView *self, gboolean narrow)
{
  if (narrow == self->narrow)
    return;

  self->narrow = narrow;
  if (self->chosen != NULL)
    gtk_toggle_button_set_active (self->chosen, FALSE);
  rebuild (self);
}

static PsDataInfo *
get_info (PsLayoutView *self)
{
  return self->info;
}

static void
set_info (PsLayoutView *self, PsDataInfo *info)
{
  if (g_set_object (&self->info, info))
    rebuild (self);
}

static void
ps_layout_view_dispose (GObject *object)
{
  PsLayoutView *self = PS_LAYOUT_VIEW (object);

  self->chosen = NULL;
  g_clear_object (&self->info);

  G_OBJECT_CLASS (ps_layout_view_parent_class)->dispose (object);
}

static void
ps_layout_view_class_init (PsLayoutViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ps_layout_view_dispose;

  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "datalayout");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_GROUP);
  PS_INSTALL_PROPERTIES (klass, { "info", PS_TYPE_DATA_INFO, get_info, set_info, .by_hand = TRUE },
                         { "narrow", G_TYPE_BOOLEAN, is_narrow, set_narrow, .by_hand = TRUE });
}

static void
ps_layout_view_init (PsLayoutView *self)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Layout"), -1);
}
