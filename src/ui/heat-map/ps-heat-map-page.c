#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-chart-text.h"
#include "ps-code-label.h"
#include "ps-feature.h"
#include "ps-format.h"
#include "ps-heat-view.h"
#include "ps-legend.h"
#include "ps-time-focus.h"
#include "ps-timeline.h"

#define MILLISECOND 1e6
#define MAX_CAUSES 3
#define NAME_CHARS 40
#define STRETCH_ROOM 1.5 /* on each side of what the stack chart is to show, in its lengths */

#define PS_TYPE_HEAT_MAP_PAGE (ps_heat_map_page_get_type ())
G_DECLARE_FINAL_TYPE (PsHeatMapPage, ps_heat_map_page, PS, HEAT_MAP_PAGE, PsPage)

struct _PsHeatMapPage
{
  PsPage parent_instance;

  GtkToggleButton *only_function;
  GtkLabel *function_name, *status;
  GtkSpinButton *period;
  GtkBox *content, *causes, *legend;
  GtkScrollbar *scrollbar;
  PsHeatView *view;

  PsQuerySpec *spec;     /* that the view shows, or is about to */
  guint32 function;      /* likewise */
  guint64 chosen_period; /* zero until the user chooses */
  PsWorker *finder;
};

G_DEFINE_FINAL_TYPE (PsHeatMapPage, ps_heat_map_page, PS_TYPE_PAGE)

static void
on_view_changed (PsHeatMapPage *self)
{
  g_autofree char *text = ps_heat_view_describe (self->view);

  gtk_label_set_text (self->status, text != NULL ? text : _ ("Point at a cell to see its cost"));
}

static void
on_scrolling_changed (PsHeatMapPage *self, GtkAdjustment *adjustment)
{
  /* It keeps its room, since this happens while sizes are being given out. */
  gtk_widget_set_opacity (GTK_WIDGET (self->scrollbar),
                          gtk_adjustment_get_upper (adjustment) >
                              gtk_adjustment_get_page_size (adjustment));
}

static void
update_legend (PsHeatMapPage *self)
{
  const PsHeatMap *map = ps_heat_view_get_map (self->view);
  const PsUnusual *unusual = ps_heat_view_get_unusual (self->view);
  PsFlameKey keys[PS_HEAT_MAX_KEYS];
  g_auto (GStrv) labels =
      map != NULL ? ps_heat_map_list_keys (map, unusual, ps_style_is_dark (), keys) : NULL;

  ps_legend_clear (self->legend);
  for (guint i = 0; labels != NULL && labels[i] != NULL; i++)
    {
      GdkRGBA color = ps_color_to_rgba (keys[i].color);

      ps_legend_add (self->legend, PS_SWATCH_FILL, &color, keys[i].label);
    }
}

/* Selects the time of the next stretch of @cause, or of any with PS_NONE. */
static void
go_to_stretch (PsHeatMapPage *self, guint32 cause, gboolean next)
{
  PsSession *session = ps_page_get_session (PS_PAGE (self));
  const PsUnusual *unusual = ps_heat_view_get_unusual (self->view);
  guint32 n = unusual != NULL ? unusual->n_stretches : 0, at = 0;
  guint64 from = 0, to = 0;

  ps_heat_view_get_cursor (self->view, &from, &to);
  while (at < n && unusual->stretches[at].box.from < (next ? to : from))
    at++;

  for (guint32 i = 0; i < n; i++)
    {
      const PsStretch *stretch = &unusual->stretches[(next ? at + i : at + n - 1 - i) % n];

      /* Delays are gone to only when asked for, or when there is nothing else. */
      if (cause != PS_NONE ? stretch->cause != cause
                           : stretch->is_preempted && unusual->n_causes > 1)
        continue;

      ps_heat_view_set_cursor (self->view, stretch->box.from);
      ps_query_set_time_range (ps_session_get_query (session), stretch->box.from, stretch->box.to,
                               NULL);
      if (!stretch->is_preempted)
        ps_session_select_function (session, unusual->causes[stretch->cause].function);
      return;
    }
}

static void
activate_step (GtkWidget *widget, const char *action, GVariant *parameter)
{
  go_to_stretch (PS_HEAT_MAP_PAGE (widget),
                 parameter != NULL ? g_variant_get_uint32 (parameter) : PS_NONE,
                 !g_str_equal (action, "heat.previous-unusual"));
}

static void
activate_line_up (GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_spin_button_set_value (PS_HEAT_MAP_PAGE (widget)->period,
                             (double) g_variant_get_uint64 (parameter) / MILLISECOND);
}

static GtkWidget *
new_cause_row (const PsUnusual *unusual, guint32 cause)
{
  g_autofree char *text = ps_unusual_format_cause (unusual, cause);
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", TRUE,
                                   "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "lines", 2,
                                   "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  GtkBox *content = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4));
  GdkRGBA color =
      ps_color_to_rgba (ps_unusual_color (unusual->causes[cause].call == 0, ps_style_is_dark ()));
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "child", content, "has-frame", FALSE, "hexpand", TRUE,
                    "tooltip-text", _ ("Select the Next Time That It Happened"), NULL);

  ps_legend_add (content, PS_SWATCH_FILL, &color, "");
  ps_widget_keep_units (label);
  gtk_box_append (content, label);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "u", cause);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "heat.next-of");
  gtk_box_append (GTK_BOX (row), button);

  if (unusual->causes[cause].period > 0)
    {
      button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Line Up"), "valign", GTK_ALIGN_CENTER,
                             "tooltip-text", _ ("Make This the Period"), NULL);
      gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "t",
                                        unusual->causes[cause].period);
      gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "heat.line-up");
      gtk_box_append (GTK_BOX (row), button);
    }

  return row;
}

static void
list_causes (PsHeatMapPage *self)
{
  const PsUnusual *unusual = ps_heat_view_get_unusual (self->view);
  guint32 n = unusual != NULL ? MIN (unusual->n_causes, MAX_CAUSES) : 0;

  ps_legend_clear (self->causes);
  for (guint32 cause = 0; cause < n; cause++)
    gtk_box_append (self->causes, new_cause_row (unusual, cause));
  gtk_widget_set_visible (GTK_WIDGET (self->causes), n > 0);
  update_legend (self);
}

static void
show_unusual (gpointer owner, gpointer result, const GError *error)
{
  ps_heat_view_set_unusual (PS_HEAT_MAP_PAGE (owner)->view, result);
  list_causes (owner);
}

/* The stack chart gets the unusual stretch at the cursor, or else the range, or else the cell. */
static void
show_chart (PsHeatMapPage *self)
{
  PsSession *session = ps_page_get_session (PS_PAGE (self));
  PsTimeFocus *focus = ps_time_focus_get (session);
  const PsQuerySpec *spec = ps_query_get_spec (ps_session_get_query (session));
  const PsUnusual *unusual = ps_heat_view_get_unusual (self->view);
  guint64 origin = ps_time_focus_get_origin (focus), from = 0, to = 0;
  gboolean has_cursor = ps_heat_view_get_cursor (self->view, &from, &to);
  const PsStretch *stretch =
      has_cursor && unusual != NULL ? ps_unusual_find (unusual, from, to) : NULL;
  double length;

  if (stretch != NULL)
    {
      const PsSelection *found_in = unusual->chart->selection;

      from = stretch->box.from;
      to = stretch->box.to;
      ps_time_focus_select (focus, found_in->samples, unusual->chart->rows[stretch->culprit.first]);
    }
  else if (!has_cursor ||
           (spec->time_end < G_MAXUINT64 && from <= spec->time_end && to > spec->time_start))
    {
      from = spec->time_start;
      to = spec->time_end;
    }

  from = MAX (from, origin);
  length = (double) (MAX (to, from) - from);
  ps_time_focus_show (focus, (double) (from - origin) - length * STRETCH_ROOM,
                      length * (1 + 2 * STRETCH_ROOM));
  gtk_widget_activate_action (GTK_WIDGET (self), "win.go-to", "s", "stack-chart");
}

static void
activate_show_chart (GtkWidget *widget, const char *action, GVariant *parameter)
{
  show_chart (PS_HEAT_MAP_PAGE (widget));
}

typedef struct
{
  PsQuerySpec *spec;
  PsSelection *selection; /* of that, if an earlier map has it */
  guint32 function;
  guint64 period;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  ps_query_spec_free (request->spec);
  ps_clear_later (&request->selection, ps_selection_unref);
  g_free (request);
}

static gpointer
run_map (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;
  PsSelection *known = request->selection != NULL ? request->selection : selection;
  g_autoptr (PsSelection) wide =
      ps_query_spec_equal (request->spec, known->spec)
          ? ps_selection_ref (known)
          : ps_selection_new_after (selection, request->spec, cancellable, error);

  return wide != NULL ? ps_heat_map_new (wide, request->function, request->period) : NULL;
}

static void on_period_changed (PsHeatMapPage *self);

static void
apply_map (gpointer owner, gpointer result, const GError *error)
{
  PsHeatMapPage *self = owner;
  PsHeatMap *map = result;

  ps_heat_view_set_map (self->view, map);
  update_legend (self);
  if (map == NULL)
    {
      ps_page_show_empty (owner, "dialog-warning-symbolic", _ ("No Heat Map"), error->message);
      return;
    }

  if (ps_page_check_samples (owner, map->selection) &&
      !(map->selection->profile->has & PS_HAS_TIMES))
    ps_page_show_empty (owner, "action-unavailable-symbolic", _ ("No Heat Map"),
                        _ ("These samples do not say when they were taken."));
  if (self->chosen_period < map->period)
    {
      g_signal_handlers_block_by_func (self->period, on_period_changed, self);
      gtk_spin_button_set_value (self->period, (double) map->period / MILLISECOND);
      g_signal_handlers_unblock_by_func (self->period, on_period_changed, self);
    }
}

static void
compute_map (PsHeatMapPage *self)
{
  static const PsJob job = { run_map, apply_map, request_free, (GDestroyNotify) ps_heat_map_unref };
  const PsHeatMap *map = ps_heat_view_get_map (self->view);
  Request request = { ps_query_spec_copy (self->spec),
                      map != NULL ? ps_selection_ref (map->selection) : NULL, self->function,
                      self->chosen_period };

  ps_page_compute (PS_PAGE (self), &job, g_memdup2 (&request, sizeof request));
}

static void
on_period_changed (PsHeatMapPage *self)
{
  self->chosen_period = (guint64) round (gtk_spin_button_get_value (self->period) * MILLISECOND);
  if (self->spec != NULL)
    compute_map (self);
}

static void
on_choice_changed (PsHeatMapPage *self)
{
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_FUNCTION);
}

static gpointer
run_unusual (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  return ps_unusual_new_with_waits (selection, cancellable, error);
}

/* A drag changes only the time range, and so costs the map nothing. */
static void
ps_heat_map_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run_unusual, show_unusual, NULL, (GDestroyNotify) ps_unusual_unref };
  PsHeatMapPage *self = PS_HEAT_MAP_PAGE (page);
  PsSession *session = ps_page_get_session (page);
  PsSelection *selection = ps_session_get_selection (session);
  PsFunctionInfo *info = ps_session_get_function_info (session);
  g_autoptr (PsQuerySpec) spec = ps_chart_widen_spec (selection, FALSE);
  gboolean is_other = self->spec == NULL || !ps_query_spec_equal (self->spec, spec);
  gboolean only = gtk_toggle_button_get_active (self->only_function);
  guint32 function = only ? ps_session_get_function (session) : PS_NONE;

  /* Dragging over time that lacks the function must not turn the map into another's. */
  if (only && self->function != PS_NONE && !is_other && (changes & PS_CHANGE_SELECTION))
    function = self->function;
  else if (info != NULL)
    {
      g_autofree char *name = ps_format_short_name (ps_function_info_get_name (info), NAME_CHARS);
      /* Translators: a function. */
      g_autofree char *label = g_strdup_printf (_ ("Only %s"), name);

      gtk_label_set_text (self->function_name, label);
    }

  if (is_other)
    {
      g_clear_pointer (&self->spec, ps_query_spec_free);
      self->spec = g_steal_pointer (&spec);
      ps_worker_submit (self->finder, &job, selection, NULL);
    }
  else if (function == self->function)
    return;

  self->function = function;
  compute_map (self);
}

static void
ps_heat_map_page_reset (PsPage *page)
{
  PsHeatMapPage *self = PS_HEAT_MAP_PAGE (page);

  g_clear_pointer (&self->spec, ps_query_spec_free);
  self->function = PS_NONE;
  self->chosen_period = 0;
  ps_worker_cancel (self->finder);
  ps_heat_view_set_map (self->view, NULL);
  show_unusual (self, NULL, NULL);
}

static void
ps_heat_map_page_add_command (PsPage *page, GPtrArray *arguments)
{
  const PsHeatMap *map = ps_heat_view_get_map (PS_HEAT_MAP_PAGE (page)->view);
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  g_ptr_array_add (arguments, g_strdup ("export"));
  g_ptr_array_add (arguments, g_strdup ("--view=heat-map"));
  g_ptr_array_add (arguments, g_strdup ("--output=heat-map.svg"));
  if (map != NULL)
    g_ptr_array_add (arguments, g_strconcat ("--period=",
                                             g_ascii_formatd (number, sizeof number, "%.12g",
                                                              (double) map->period / MILLISECOND),
                                             NULL));
  if (map != NULL && map->function != PS_NONE)
    {
      g_autoptr (PsFunctionInfo) info =
          ps_function_info_new (map->selection->profile, map->function);

      g_ptr_array_add (arguments,
                       g_strconcat ("--function=", ps_function_info_get_signature (info), NULL));
    }
}

static gboolean
ps_heat_map_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (PS_HEAT_MAP_PAGE (widget)->view));
}

static void
ps_heat_map_page_constructed (GObject *object)
{
  PsHeatMapPage *self = PS_HEAT_MAP_PAGE (object);

  G_OBJECT_CLASS (ps_heat_map_page_parent_class)->constructed (object);
  self->view = ps_heat_view_new (ps_session_get_query (ps_page_get_session (PS_PAGE (self))),
                                 gtk_scrollbar_get_adjustment (self->scrollbar));
  gtk_box_insert_child_after (self->content, GTK_WIDGET (self->view), GTK_WIDGET (self->causes));
  gtk_widget_set_direction (GTK_WIDGET (self->scrollbar), GTK_TEXT_DIR_LTR);
  g_signal_connect_swapped (self->view, "changed", G_CALLBACK (on_view_changed), self);
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (show_chart), self);
  g_signal_connect_swapped (adw_style_manager_get_default (), "notify::dark",
                            G_CALLBACK (list_causes), self);
}

static void
ps_heat_map_page_dispose (GObject *object)
{
  PsHeatMapPage *self = PS_HEAT_MAP_PAGE (object);

  if (self->finder != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->view, self);
      g_signal_handlers_disconnect_by_data (self->period, self);
      g_signal_handlers_disconnect_by_data (adw_style_manager_get_default (), self);
    }
  g_clear_pointer (&self->finder, ps_worker_free);
  g_clear_pointer (&self->spec, ps_query_spec_free);

  G_OBJECT_CLASS (ps_heat_map_page_parent_class)->dispose (object);
}

static void
ps_heat_map_page_class_init (PsHeatMapPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = ps_heat_map_page_constructed;
  G_OBJECT_CLASS (klass)->dispose = ps_heat_map_page_dispose;
  widget_class->grab_focus = ps_heat_map_page_grab_focus;
  page_class->needs = PS_HAS_TIMES;
  page_class->applies = ps_timeline_suits;
  page_class->reset = ps_heat_map_page_reset;
  page_class->update = ps_heat_map_page_update;
  page_class->add_command = ps_heat_map_page_add_command;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/heat-map/ps-heat-map-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsHeatMapPage, only_function);
  gtk_widget_class_bind_template_child (widget_class, PsHeatMapPage, function_name);
  gtk_widget_class_bind_template_child (widget_class, PsHeatMapPage, status);
  gtk_widget_class_bind_template_child (widget_class, PsHeatMapPage, period);
  gtk_widget_class_bind_template_child (widget_class, PsHeatMapPage, content);
  gtk_widget_class_bind_template_child (widget_class, PsHeatMapPage, causes);
  gtk_widget_class_bind_template_child (widget_class, PsHeatMapPage, legend);
  gtk_widget_class_bind_template_child (widget_class, PsHeatMapPage, scrollbar);
  gtk_widget_class_bind_template_callback (widget_class, on_choice_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_period_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_scrolling_changed);

  gtk_widget_class_install_action (widget_class, "heat.next-of", "u", activate_step);
  gtk_widget_class_install_action (widget_class, "heat.next-unusual", NULL, activate_step);
  gtk_widget_class_install_action (widget_class, "heat.previous-unusual", NULL, activate_step);
  gtk_widget_class_install_action (widget_class, "heat.line-up", "t", activate_line_up);
  gtk_widget_class_install_action (widget_class, "heat.show-chart", NULL, activate_show_chart);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_n, 0, "heat.next-unusual", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_n, GDK_SHIFT_MASK,
                                       "heat.previous-unusual", NULL);
}

static void
ps_heat_map_page_init (PsHeatMapPage *self)
{
  self->function = PS_NONE;
  self->finder = ps_worker_new (self);
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
on_startup (PsApplication *application)
{
  const char *group = _ ("Heat Map");

  ps_application_add_shortcut (application, group, _ ("Select time"), "<Shift>Up <Shift>Down",
                               NULL);
  ps_application_add_shortcut (application, group, _ ("Next or previous unusual stretch"),
                               "n <Shift>n", NULL);
  ps_application_add_shortcut (application, group, _ ("Show in the stack chart"), "Return", NULL);
}

static void
on_window_added (PsWindow *window)
{
  ps_window_add_page (window, "heat-map", PS_TYPE_HEAT_MAP_PAGE);
}

const PsFeature ps_feature_heat_map = { on_startup, on_window_added };
