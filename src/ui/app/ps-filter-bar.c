#include "config.h"

#include "ps-filter-bar.h"

#include "ps-application.h"
#include "ps-format.h"
#include "ps-window.h"
#include "ps-wrap-layout.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_NAME_CHARS 32

typedef enum
{
  CHIP_FILTER,
  CHIP_FILTER_KIND, /* all threads, all processes or all CPUs */
  CHIP_TIME,
  CHIP_TRANSFORM,
} ChipKind;

typedef struct
{
  ChipKind kind;
  guint index; /* into the spec, or a PsFilterKind */
  GtkWidget *box, *label, *button;
} Chip;

struct _PsFilterBar
{
  GtkBox parent_instance;

  PsSession *session;
  PsFilter typed; /* the filter that the entry edits; its text is NULL when there is none */
  gboolean syncing;
  char *bad_pattern;

  GArray *chip_list; /* Chip. They are kept, since a drag changes one many times a second. */
  guint n_chips;

  GtkWidget *search_box, *entry, *chips, *problem, *share;
  GtkToggleButton *exclude, *regex;
};

G_DEFINE_FINAL_TYPE (PsFilterBar, ps_filter_bar, GTK_TYPE_BOX)

static PsQuery *
get_query (PsFilterBar *self)
{
  return ps_session_get_query (self->session);
}

static guint
find_typed (PsFilterBar *self, const PsQuerySpec *spec)
{
  for (guint i = spec->filters->len; self->typed.text != NULL && i-- > 0;)
    {
      const PsFilter *filter = &g_array_index (spec->filters, PsFilter, i);

      if (filter->kind == self->typed.kind && filter->regex == self->typed.regex &&
          g_str_equal (filter->text, self->typed.text))
        return i;
    }
  return PS_NONE;
}

static void
sync_share (PsFilterBar *self)
{
  const PsSelection *selection = ps_session_get_selection (self->session);
  const char *error = ps_session_get_query_error (self->session);
  const char *problem = self->bad_pattern != NULL ? self->bad_pattern
                        : error != NULL           ? error
                                                  : NULL;

  gtk_label_set_text (GTK_LABEL (self->problem), problem != NULL ? problem : "");
  gtk_widget_set_tooltip_text (self->problem, problem);
  gtk_widget_set_visible (self->problem, problem != NULL);
  gtk_widget_set_visible (self->share, problem == NULL && self->n_chips > 0);
  gtk_widget_set_visible (GTK_WIDGET (self), self->n_chips > 0 || problem != NULL ||
                                                 gtk_widget_get_visible (self->search_box));

  if (selection != NULL)
    {
      guint64 total = ps_selection_value (selection, selection->total);
      guint64 kept = ps_selection_value (selection, selection->matched);
      g_autofree char *share = ps_format_share (total > 0 ? (double) kept / total : 0);
      g_autofree char *label = NULL;

      if (selection->spec->relative)
        /* Translators: %s is a percentage, which the pages show as the whole */
        label = g_strdup_printf (_ ("Relative to %s of all cost"), share);
      else
        /* Translators: %s is a percentage */
        label = g_strdup_printf (_ ("%s of all cost"), share);
      gtk_menu_button_set_label (GTK_MENU_BUTTON (self->share), label);
    }
}

static void
on_remove_chip (GtkWidget *button, PsFilterBar *self)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (get_query (self)));

  for (guint i = 0; i < self->n_chips; i++)
    {
      const Chip *chip = &g_array_index (self->chip_list, Chip, i);

      if (chip->button != button)
        continue;

      if (chip->kind == CHIP_FILTER)
        g_array_remove_index (spec->filters, chip->index);
      else if (chip->kind == CHIP_FILTER_KIND)
        ps_query_spec_remove_filters (spec, chip->index);
      else if (chip->kind == CHIP_TRANSFORM)
        g_array_remove_index (spec->transforms, chip->index);
      else
        {
          spec->time_start = 0;
          spec->time_end = G_MAXUINT64;
        }
    }

  /* The last button is about to be hidden, and would take the keyboard focus with it. */
  if (gtk_widget_is_focus (button) &&
      button == g_array_index (self->chip_list, Chip, self->n_chips - 1).button)
    {
      if (self->n_chips > 1)
        gtk_widget_grab_focus (g_array_index (self->chip_list, Chip, self->n_chips - 2).button);
      else
        ps_window_focus_page (ps_window_for_widget (button));
    }
  ps_query_set_spec (get_query (self), spec, NULL);
}

/* Takes @text. */
static void
add_chip (PsFilterBar *self, ChipKind kind, guint index, char *text, const char *tooltip)
{
  /* Translators: the name of a button; %s describes a filter */
  g_autofree char *remove = g_strdup_printf (_ ("Remove: %s"), text);
  Chip *chip;

  if (self->n_chips == self->chip_list->len)
    {
      Chip made = { .box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4),
                    .label = gtk_label_new (NULL),
                    .button = gtk_button_new_from_icon_name ("window-close-symbolic") };

      gtk_label_set_ellipsize (GTK_LABEL (made.label), PANGO_ELLIPSIZE_MIDDLE);
      gtk_widget_add_css_class (made.box, "chip");
      gtk_widget_add_css_class (made.label, "numeric");
      gtk_widget_add_css_class (made.button, "flat");
      gtk_widget_add_css_class (made.button, "circular");
      gtk_widget_set_tooltip_text (made.button, _ ("Remove"));
      g_signal_connect (made.button, "clicked", G_CALLBACK (on_remove_chip), self);
      gtk_box_append (GTK_BOX (made.box), made.label);
      gtk_box_append (GTK_BOX (made.box), made.button);
      gtk_widget_set_valign (made.box, GTK_ALIGN_CENTER);
      gtk_box_append (GTK_BOX (self->chips), made.box);
      g_array_append_val (self->chip_list, made);
    }

  chip = &g_array_index (self->chip_list, Chip, self->n_chips++);
  chip->kind = kind;
  chip->index = index;
  gtk_label_set_text (GTK_LABEL (chip->label), text);
  gtk_widget_set_tooltip_text (chip->label, tooltip);
  gtk_accessible_update_property (GTK_ACCESSIBLE (chip->button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  remove, -1);
  if (kind == CHIP_TRANSFORM)
    gtk_widget_add_css_class (chip->box, "transform");
  else
    gtk_widget_remove_css_class (chip->box, "transform");
  g_free (text);
}

static const char *
find_thread_name (const PsProfile *profile, const PsFilter *filter)
{
  for (guint32 i = profile != NULL ? profile->n_threads : 0; i-- > 0;)
    {
      const PsThread *thread = &profile->threads[i];

      if (filter->kind == PS_FILTER_TID && thread->tid == filter->number)
        return thread->comm;
      if (filter->kind == PS_FILTER_PID && thread->pid == filter->number)
        return thread->process;
    }
  return "?";
}

static char *
describe_filter (const PsProfile *profile, const PsFilter *filter)
{
  g_autofree char *text =
      filter->text != NULL ? ps_format_short_name (filter->text, MAX_NAME_CHARS) : NULL;

  switch (filter->kind)
    {
    case PS_FILTER_KEEP:
      return g_strdup_printf (filter->regex ? _ ("Matches “%s”") : _ ("Contains “%s”"), text);
    case PS_FILTER_EXCLUDE:
      return g_strdup_printf (filter->regex ? _ ("Does not match “%s”") : _ ("Without “%s”"), text);
    case PS_FILTER_COMM:
      return g_strdup_printf (_ ("Command %s"), text);
    case PS_FILTER_DSO:
      return g_strdup_printf (_ ("Binary %s"), text);
    case PS_FILTER_PID:
      return g_strdup_printf (_ ("Process %s (%d)"), find_thread_name (profile, filter),
                              filter->number);
    case PS_FILTER_TID:
      return g_strdup_printf (_ ("Thread %s (%d)"), find_thread_name (profile, filter),
                              filter->number);
    case PS_FILTER_CPU:
    default:
      return g_strdup_printf (_ ("CPU %d"), filter->number);
    }
}

static char *
describe_many (PsFilterKind kind, guint n)
{
  if (kind == PS_FILTER_PID)
    return g_strdup_printf (ngettext ("%u process", "%u processes", n), n);
  if (kind == PS_FILTER_TID)
    return g_strdup_printf (ngettext ("%u thread", "%u threads", n), n);
  return g_strdup_printf (ngettext ("%u CPU", "%u CPUs", n), n);
}

static char *
describe_transform (const PsTransform *transform)
{
  g_autofree char *name =
      transform->target != NULL ? ps_format_short_name (transform->target, MAX_NAME_CHARS) : NULL;

  switch (transform->kind)
    {
    case PS_TRANSFORM_FOCUS:
      return g_strdup_printf (_ ("Focus on %s"), name);
    case PS_TRANSFORM_MERGE:
      return g_strdup_printf (_ ("Merge %s"), name);
    case PS_TRANSFORM_COLLAPSE:
    case PS_TRANSFORM_COLLAPSE_DSO:
      return g_strdup_printf (_ ("Collapse %s"), name);
    case PS_TRANSFORM_COLLAPSE_RECURSION:
      return name != NULL ? g_strdup_printf (_ ("Collapse recursion of %s"), name)
                          : g_strdup (_ ("Collapse all recursion"));
    case PS_TRANSFORM_MERGE_TEMPLATES:
    default:
      return g_strdup (_ ("Merge template instances"));
    }
}

static char *
describe_time (const PsProfile *profile, const PsQuerySpec *spec)
{
  guint64 first = profile->totals.first_time, last = profile->totals.last_time;
  double start = (CLAMP (spec->time_start, first, last) - first) / 1e9;
  double end = (CLAMP (spec->time_end, first, last) - first) / 1e9;
  int digits = end > start ? CLAMP (2 - (int) floor (log10 (end - start)), 1, 9) : 3;

  /* Translators: a range of time in seconds */
  return g_strdup_printf (_ ("%.*f–%.*f s"), digits, start, digits, end);
}

static void
sync_chips (PsFilterBar *self)
{
  const PsProfile *profile = ps_session_get_profile (self->session);
  const PsQuerySpec *spec = ps_query_get_spec (get_query (self));
  guint counts[PS_FILTER_CPU + 1] = { 0 };

  self->n_chips = 0;
  for (guint i = 0; i < spec->filters->len; i++)
    counts[g_array_index (spec->filters, PsFilter, i).kind]++;

  for (guint i = 0; i < spec->filters->len; i++)
    {
      const PsFilter *filter = &g_array_index (spec->filters, PsFilter, i);

      if (filter->kind < PS_FILTER_PID || counts[filter->kind] <= 2)
        add_chip (self, CHIP_FILTER, i, describe_filter (profile, filter), filter->text);
    }
  for (PsFilterKind kind = PS_FILTER_PID; kind <= PS_FILTER_CPU; kind++)
    if (counts[kind] > 2)
      add_chip (self, CHIP_FILTER_KIND, kind, describe_many (kind, counts[kind]), NULL);

  if (profile != NULL && (spec->time_start != 0 || spec->time_end != G_MAXUINT64))
    add_chip (self, CHIP_TIME, 0, describe_time (profile, spec), _ ("Time since the first sample"));

  for (guint i = 0; i < spec->transforms->len; i++)
    {
      const PsTransform *transform = &g_array_index (spec->transforms, PsTransform, i);

      add_chip (self, CHIP_TRANSFORM, i, describe_transform (transform), transform->target);
    }

  for (guint i = 0; i < self->chip_list->len; i++)
    gtk_widget_set_visible (g_array_index (self->chip_list, Chip, i).box, i < self->n_chips);
  sync_share (self);
}

static void
set_bad_pattern (PsFilterBar *self, const char *message)
{
  g_free (self->bad_pattern);
  self->bad_pattern = g_strdup (message);
  if (message != NULL)
    gtk_widget_add_css_class (self->entry, "error");
  else
    gtk_widget_remove_css_class (self->entry, "error");
}

/* Empties the entry, and leaves the query as it is. */
static void
forget_typed (PsFilterBar *self)
{
  g_clear_pointer (&self->typed.text, g_free);
  set_bad_pattern (self, NULL);
  self->syncing = TRUE;
  gtk_editable_set_text (GTK_EDITABLE (self->entry), "");
  self->syncing = FALSE;
}

static void
on_query_changed (PsFilterBar *self)
{
  if (self->typed.text != NULL &&
      find_typed (self, ps_query_get_spec (get_query (self))) == PS_NONE)
    forget_typed (self);
  sync_chips (self);
}

static void
on_session_changed (PsFilterBar *self, guint changes)
{
  if (changes & PS_CHANGE_PROFILE)
    sync_chips (self);
  else if (changes & PS_CHANGE_SELECTION)
    sync_share (self);
}

static void
apply_entry (PsFilterBar *self)
{
  const char *text = gtk_editable_get_text (GTK_EDITABLE (self->entry));
  gboolean regex = gtk_toggle_button_get_active (self->regex);
  g_autoptr (PsQuerySpec) spec = NULL;
  g_autoptr (GRegex) compiled = NULL;
  guint index;

  if (self->syncing)
    return;

  /* Half a pattern is usual while typing; the last whole one stays in force. */
  compiled = regex ? g_regex_new (text, 0, 0, NULL) : NULL;
  set_bad_pattern (self, regex && compiled == NULL ? _ ("Not a valid regular expression") : NULL);
  if (self->bad_pattern == NULL)
    {
      spec = ps_query_spec_copy (ps_query_get_spec (get_query (self)));
      index = find_typed (self, spec);
      if (index != PS_NONE)
        g_array_remove_index (spec->filters, index);

      g_free (self->typed.text);
      self->typed = (PsFilter){
        gtk_toggle_button_get_active (self->exclude) ? PS_FILTER_EXCLUDE : PS_FILTER_KEEP,
        text[0] != '\0' ? g_strdup (text) : NULL,
        regex,
      };
      if (self->typed.text != NULL)
        ps_query_spec_add_text (spec, self->typed.kind, text, regex);
      ps_query_set_spec (get_query (self), spec, "typing");
    }
  sync_share (self);
}

static void
on_entry_activate (PsFilterBar *self)
{
  if (self->bad_pattern != NULL)
    gtk_widget_error_bell (self->entry);
  else if (self->typed.text == NULL)
    ps_filter_bar_set_searching (self, FALSE);
  else
    {
      forget_typed (self);
      ps_query_end_gesture (get_query (self));
    }
}

static void
on_stop_search (PsFilterBar *self)
{
  ps_filter_bar_set_searching (self, FALSE);
}

static void
ps_filter_bar_finalize (GObject *object)
{
  PsFilterBar *self = PS_FILTER_BAR (object);

  g_clear_object (&self->session);
  g_array_unref (self->chip_list);
  g_free (self->typed.text);
  g_free (self->bad_pattern);

  G_OBJECT_CLASS (ps_filter_bar_parent_class)->finalize (object);
}

static void
ps_filter_bar_class_init (PsFilterBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_filter_bar_finalize;
  g_signal_new ("searching-changed", PS_TYPE_FILTER_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_BOOLEAN);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/app/ps-filter-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, PsFilterBar, search_box);
  gtk_widget_class_bind_template_child (widget_class, PsFilterBar, entry);
  gtk_widget_class_bind_template_child (widget_class, PsFilterBar, exclude);
  gtk_widget_class_bind_template_child (widget_class, PsFilterBar, regex);
  gtk_widget_class_bind_template_child (widget_class, PsFilterBar, chips);
  gtk_widget_class_bind_template_child (widget_class, PsFilterBar, problem);
  gtk_widget_class_bind_template_child (widget_class, PsFilterBar, share);
  gtk_widget_class_bind_template_callback (widget_class, apply_entry);
  gtk_widget_class_bind_template_callback (widget_class, on_entry_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);
}

static void
ps_filter_bar_init (PsFilterBar *self)
{
  self->chip_list = g_array_new (FALSE, FALSE, sizeof (Chip));
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_layout_manager (self->chips, ps_wrap_layout_new ());
}

void
ps_filter_bar_set_session (PsFilterBar *self, PsSession *session)
{
  self->session = g_object_ref (session);
  g_signal_connect_object (get_query (self), "changed", G_CALLBACK (on_query_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (session, "changed", G_CALLBACK (on_session_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (session, "notify", G_CALLBACK (sync_share), self, G_CONNECT_SWAPPED);
}

void
ps_filter_bar_set_searching (PsFilterBar *self, gboolean searching)
{
  if (!searching)
    {
      gtk_editable_set_text (GTK_EDITABLE (self->entry), "");
      ps_query_end_gesture (get_query (self));
    }

  gtk_widget_set_visible (self->search_box, searching);
  sync_share (self);
  if (searching)
    gtk_widget_grab_focus (self->entry);
  g_signal_emit_by_name (self, "searching-changed", searching);
}

void
ps_filter_bar_set_text (PsFilterBar *self, const char *text)
{
  self->syncing = TRUE;
  gtk_toggle_button_set_active (self->exclude, FALSE);
  gtk_toggle_button_set_active (self->regex, FALSE);
  gtk_editable_set_text (GTK_EDITABLE (self->entry), text);
  self->syncing = FALSE;

  apply_entry (self);
  ps_query_end_gesture (get_query (self));
  ps_filter_bar_set_searching (self, text[0] != '\0');
  gtk_editable_set_position (GTK_EDITABLE (self->entry), -1);
}
