#include "config.h"

#include "ps-export-dialog.h"

#include <glib/gi18n.h>

#include "ps-application.h"
#include "ps-compat.h"
#include "ps-cost-output.h"
#include "ps-export-request.h"

#define DIALOG_WIDTH 540

#define PS_TYPE_EXPORT_DIALOG (ps_export_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PsExportDialog, ps_export_dialog, PS, EXPORT_DIALOG, AdwBin)

struct _PsExportDialog
{
  AdwBin parent_instance;

  GtkWidget *accept;
  GtkListBox *list;
  GtkLabel *summary;
  GtkCheckButton *choices[PS_N_EXPORT_FORMATS];
  GtkDropDown *weights, *tables;

  PsWindow *window;   /* weak */
  PsTableView *table; /* weak */
  guint first_table;  /* the place of PS_TABLE_FUNCTIONS in `tables` */
};

G_DEFINE_FINAL_TYPE (PsExportDialog, ps_export_dialog, ADW_TYPE_BIN)

static const struct
{
  const char *title, *subtitle;
} formats[PS_N_EXPORT_FORMATS] = {
  [PS_EXPORT_SVG] = { N_ ("S_VG Flame Graph"), N_ ("Zooms and searches in any web browser") },
  [PS_EXPORT_PNG] = { N_ ("P_NG Flame Graph"), N_ ("A picture for slides and bug reports") },
  [PS_EXPORT_PPROF] = { N_ ("_pprof"), N_ ("For go tool pprof and profile stores") },
  [PS_EXPORT_SPEEDSCOPE] = { N_ ("_speedscope"), N_ ("Each thread in time order, as JSON") },
  [PS_EXPORT_FOLDED] = { N_ ("F_olded Stacks"), N_ ("Text with a line for each stack") },
  [PS_EXPORT_CSV] = { N_ ("CSV _Table"), N_ ("For spreadsheets and scripts") },
  [PS_EXPORT_TRACE_EVENT] = { N_ ("T_race Events"), N_ ("The stack chart, for Perfetto") },
};

static const struct
{
  PsExportTable table;
  const char *title;
  PsContents needs; /* those that have any come last */
} tables[] = {
  { PS_TABLE_FUNCTIONS, N_ ("Functions") },
  { PS_TABLE_TREE, N_ ("Call Graph") },
  { PS_TABLE_SAMPLES, N_ ("Samples") },
  { PS_TABLE_BRANCHES, N_ ("Branches"), PS_HAS_BRANCHES },
  { PS_TABLE_LOOPS, N_ ("Loops"), PS_HAS_BRANCHES },
};

/* The SVG and the PNG of the other views. */
static const char *const picture_titles[][2] = {
  [PS_VIEW_STACK_CHART] = { N_ ("S_VG Stack Chart"), N_ ("P_NG Stack Chart") },
  [PS_VIEW_HEAT_MAP] = { N_ ("S_VG Heat Map"), N_ ("P_NG Heat Map") },
};

static void
on_accepted (PsExportDialog *self)
{
  g_autoptr (PsWindow) window = self->window != NULL ? g_object_ref (self->window) : NULL;
  guint table = gtk_drop_down_get_selected (self->tables);
  PsExportOptions options = { 0 };
  PsTableView *shown = NULL;

  while (!gtk_check_button_get_active (self->choices[options.format]))
    options.format++;

  if (options.format == PS_EXPORT_CSV && table < self->first_table)
    shown = self->table;
  else if (options.format == PS_EXPORT_CSV)
    options.table = tables[table - self->first_table].table;
  else if (options.format == PS_EXPORT_FOLDED &&
           gtk_widget_get_visible (GTK_WIDGET (self->weights)))
    options.weight =
        gtk_drop_down_get_selected (self->weights) == 0 ? PS_WEIGHT_PERIOD : PS_WEIGHT_SAMPLES;

  ps_dialog_close (GTK_WIDGET (self));
  if (window != NULL && ps_session_get_profile (ps_window_get_session (window)) != NULL)
    ps_export_request (window, &options, shown);
}

static void
choose (GtkCheckButton *choice)
{
  gtk_check_button_set_active (choice, TRUE);
}

/* Takes @labels. Changing the option chooses its format. */
static GtkDropDown *
add_option (PsExportDialog *self, PsExportFormat format, const char *name, GtkStringList *labels)
{
  GtkWidget *option = gtk_drop_down_new (G_LIST_MODEL (labels), NULL);

  gtk_widget_set_valign (option, GTK_ALIGN_CENTER);
  gtk_widget_set_tooltip_text (option, name);
  gtk_accessible_update_property (GTK_ACCESSIBLE (option), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_signal_connect_object (option, "notify::selected", G_CALLBACK (choose), self->choices[format],
                           G_CONNECT_SWAPPED);
  adw_action_row_add_suffix (ADW_ACTION_ROW (gtk_list_box_get_row_at_index (self->list, format)),
                             option);
  return GTK_DROP_DOWN (option);
}

static void
add_options (PsExportDialog *self, const PsSelection *selection)
{
  const char *const weights[] = { _ ("By Cost"), _ ("By Samples"), NULL };
  GtkStringList *labels = gtk_string_list_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (tables); i++)
    if ((selection->profile->has & tables[i].needs) == tables[i].needs)
      gtk_string_list_append (labels, _ (tables[i].title));

  self->first_table = self->table != NULL;
  if (self->table != NULL)
    gtk_string_list_splice (labels, 0, 0, (const char *const[]){ _ ("As on Screen"), NULL });

  self->weights =
      add_option (self, PS_EXPORT_FOLDED, _ ("What stacks count"), gtk_string_list_new (weights));
  self->tables = add_option (self, PS_EXPORT_CSV, _ ("Table to export"), labels);
  gtk_widget_set_visible (GTK_WIDGET (self->weights),
                          selection->unit != PS_UNIT_SAMPLES && ps_cost_has_samples (selection));
}

static void
fit_rows (PsExportDialog *self, PsExportView view, const PsProfile *profile)
{
  if (view != PS_VIEW_FLAME_GRAPH)
    {
      g_object_set (gtk_list_box_get_row_at_index (self->list, PS_EXPORT_SVG), "title",
                    _ (picture_titles[view][0]), "subtitle", _ ("Has tooltips in any web browser"),
                    NULL);
      g_object_set (gtk_list_box_get_row_at_index (self->list, PS_EXPORT_PNG), "title",
                    _ (picture_titles[view][1]), NULL);
    }

  gtk_widget_set_visible (
      GTK_WIDGET (gtk_list_box_get_row_at_index (self->list, PS_EXPORT_TRACE_EVENT)),
      (profile->has & PS_HAS_TIMES) != 0);
}

void
ps_export_dialog_present (PsWindow *window)
{
  const PsSelection *selection = ps_session_get_selection (ps_window_get_session (window));
  g_autofree char *summary = NULL;
  PsExportDialog *self;

  if (selection->matched.samples == 0)
    {
      ps_toast (GTK_WIDGET (window), _ ("There are no samples to export"));
      return;
    }

  self = g_object_new (PS_TYPE_EXPORT_DIALOG, NULL);
  g_set_weak_pointer (&self->window, window);
  g_set_weak_pointer (&self->table, ps_export_find_table (window));
  add_options (self, selection);
  fit_rows (self, ps_export_find_view (window), selection->profile);
  choose (self->choices[self->table != NULL ? PS_EXPORT_CSV : PS_EXPORT_SVG]);

  summary = ps_export_describe (selection);
  gtk_label_set_text (self->summary, summary);
  ps_dialog_present (GTK_WIDGET (window), GTK_WIDGET (self), _ ("Export"), DIALOG_WIDTH, -1, TRUE);
  gtk_widget_grab_focus (self->accept);
}

static void
ps_export_dialog_dispose (GObject *object)
{
  PsExportDialog *self = PS_EXPORT_DIALOG (object);

  g_clear_weak_pointer (&self->window);
  g_clear_weak_pointer (&self->table);
  G_OBJECT_CLASS (ps_export_dialog_parent_class)->dispose (object);
}

static void
ps_export_dialog_class_init (PsExportDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_export_dialog_dispose;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/share/ps-export-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PsExportDialog, accept);
  gtk_widget_class_bind_template_child (widget_class, PsExportDialog, list);
  gtk_widget_class_bind_template_child (widget_class, PsExportDialog, summary);
  gtk_widget_class_bind_template_callback (widget_class, on_accepted);
  gtk_widget_class_bind_template_callback (widget_class, ps_dialog_close);
}

static void
ps_export_dialog_init (PsExportDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));

  for (guint i = 0; i < PS_N_EXPORT_FORMATS; i++)
    {
      AdwActionRow *row =
          g_object_new (ADW_TYPE_ACTION_ROW, "use-underline", TRUE, "title", _ (formats[i].title),
                        "subtitle", _ (formats[i].subtitle), NULL);

      self->choices[i] = g_object_new (GTK_TYPE_CHECK_BUTTON, "group", self->choices[0], "valign",
                                       GTK_ALIGN_CENTER, NULL);
      adw_action_row_add_prefix (row, GTK_WIDGET (self->choices[i]));
      adw_action_row_set_activatable_widget (row, GTK_WIDGET (self->choices[i]));
      gtk_list_box_append (self->list, GTK_WIDGET (row));
    }
}
