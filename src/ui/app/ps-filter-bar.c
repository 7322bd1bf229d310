#include "config.h"

#include "ps-filter-bar.h"

#include "ps-application.h"
#include "ps-chip-list.h"
#include "ps-properties.h"
#include "ps-window.h"
#include "ps-wrap-layout.h"

#include <glib/gi18n.h>

struct _PsFilterBar
{
  GtkBox parent_instance;

  PsSession *session;
  PsFilter typed; /* the filter that the entry edits; its text is NULL when there is none */
  gboolean syncing;
  gboolean bad_pattern;
  PsChipList *chip_list;

  GtkWidget *search_box, *entry, *chips;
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

static PsChipList *
get_chips (PsFilterBar *self)
{
  return self->chip_list;
}

static guint
count_chips (PsFilterBar *self)
{
  return self->chip_list != NULL ? g_list_model_get_n_items (G_LIST_MODEL (self->chip_list)) : 0;
}

static const char *
get_problem (PsFilterBar *self)
{
  if (self->bad_pattern)
    return _ ("Not a valid regular expression");
  return self->session != NULL ? ps_session_get_query_error (self->session) : NULL;
}

static gboolean
has_problem (PsFilterBar *self)
{
  return get_problem (self) != NULL;
}

static gboolean
shows_share (PsFilterBar *self)
{
  return !has_problem (self) && count_chips (self) > 0;
}

static void
sync_state (PsFilterBar *self)
{
  gboolean filled = count_chips (self) > 0 || gtk_widget_get_visible (self->search_box);

  ps_notify_changes (self);
  gtk_widget_set_visible (self->chips, filled);
  gtk_widget_set_visible (GTK_WIDGET (self), filled || has_problem (self));
}

static void
on_remove_chip (GtkWidget *button, PsChip *chip)
{
  PsFilterBar *self = PS_FILTER_BAR (gtk_widget_get_ancestor (button, PS_TYPE_FILTER_BAR));
  GtkWidget *box = gtk_widget_get_parent (button);

  /* The last button is about to go, and would take the keyboard focus with it. */
  if (gtk_widget_is_focus (button) && gtk_widget_get_next_sibling (box) == NULL)
    {
      if (count_chips (self) > 1)
        gtk_widget_grab_focus (gtk_widget_get_last_child (gtk_widget_get_prev_sibling (box)));
      else
        ps_window_focus_page (ps_window_for_widget (button));
    }
  ps_chip_list_remove (self->chip_list, chip);
}

static void
describe_chip (GtkWidget *box, GParamSpec *pspec, PsChip *chip)
{
  g_autofree char *label = NULL;
  g_autofree char *remove = NULL;
  gboolean is_transform;

  g_object_get (chip, "label", &label, "is-transform", &is_transform, NULL);
  /* Translators: the name of a button; %s describes a filter */
  remove = g_strdup_printf (_ ("Remove: %s"), label);
  gtk_accessible_update_property (GTK_ACCESSIBLE (gtk_widget_get_last_child (box)),
                                  GTK_ACCESSIBLE_PROPERTY_LABEL, remove, -1);
  (is_transform ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (box, "transform");
}

static GtkWidget *
new_chip (PsChip *chip)
{
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "spacing", 4, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic",
                                    "tooltip-text", _ ("Remove"), "has-frame", FALSE, NULL);

  gtk_widget_add_css_class (box, "chip");
  gtk_widget_add_css_class (label, "numeric");
  gtk_widget_add_css_class (button, "circular");
  gtk_box_append (GTK_BOX (box), label);
  gtk_box_append (GTK_BOX (box), button);

  g_object_bind_property (chip, "label", label, "label", G_BINDING_SYNC_CREATE);
  g_object_bind_property (chip, "tooltip", label, "tooltip-text", G_BINDING_SYNC_CREATE);
  g_signal_connect_object (button, "clicked", G_CALLBACK (on_remove_chip), chip, 0);
  g_signal_connect_object (chip, "notify", G_CALLBACK (describe_chip), box, G_CONNECT_SWAPPED);
  describe_chip (box, NULL, chip);
  return box;
}

static void
on_chips_changed (PsFilterBar *self, guint position, guint removed, guint added, GListModel *list)
{
  for (guint i = 0; i < removed; i++)
    gtk_box_remove (GTK_BOX (self->chips), gtk_widget_get_last_child (self->chips));
  for (guint i = 0; i < added; i++)
    {
      g_autoptr (PsChip) chip = g_list_model_get_item (list, position + i);

      gtk_box_append (GTK_BOX (self->chips), new_chip (chip));
    }
  sync_state (self);
}

static void
set_bad_pattern (PsFilterBar *self, gboolean bad)
{
  self->bad_pattern = bad;
  (bad ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (self->entry, "error");
  sync_state (self);
}

/* Empties the entry, and leaves the query as it is. */
static void
forget_typed (PsFilterBar *self)
{
  g_clear_pointer (&self->typed.text, g_free);
  set_bad_pattern (self, FALSE);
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
  set_bad_pattern (self, regex && compiled == NULL);
  if (!self->bad_pattern)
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
}

static void
on_entry_activate (PsFilterBar *self)
{
  if (self->bad_pattern)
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
  g_clear_object (&self->chip_list);
  g_free (self->typed.text);

  G_OBJECT_CLASS (ps_filter_bar_parent_class)->finalize (object);
}

static void
ps_filter_bar_class_init (PsFilterBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_filter_bar_finalize;
  PS_INSTALL_PROPERTIES (klass, { "chips", PS_TYPE_CHIP_LIST, get_chips },
                         { "problem", G_TYPE_STRING, get_problem },
                         { "has-problem", G_TYPE_BOOLEAN, has_problem },
                         { "shows-share", G_TYPE_BOOLEAN, shows_share });
  g_signal_new ("searching-changed", PS_TYPE_FILTER_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_BOOLEAN);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/app/ps-filter-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, PsFilterBar, search_box);
  gtk_widget_class_bind_template_child (widget_class, PsFilterBar, entry);
  gtk_widget_class_bind_template_child (widget_class, PsFilterBar, exclude);
  gtk_widget_class_bind_template_child (widget_class, PsFilterBar, regex);
  gtk_widget_class_bind_template_child (widget_class, PsFilterBar, chips);
  gtk_widget_class_bind_template_callback (widget_class, apply_entry);
  gtk_widget_class_bind_template_callback (widget_class, on_entry_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);
}

static void
ps_filter_bar_init (PsFilterBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_layout_manager (GTK_WIDGET (self), ps_wrap_layout_new ());
  gtk_widget_set_layout_manager (self->chips, ps_wrap_layout_new ());
}

void
ps_filter_bar_set_session (PsFilterBar *self, PsSession *session)
{
  self->session = g_object_ref (session);
  g_signal_connect_object (get_query (self), "changed", G_CALLBACK (on_query_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (session, "notify::query-error", G_CALLBACK (sync_state), self,
                           G_CONNECT_SWAPPED);
  self->chip_list = ps_chip_list_new (session);
  g_signal_connect_object (self->chip_list, "items-changed", G_CALLBACK (on_chips_changed), self,
                           G_CONNECT_SWAPPED);
  sync_state (self);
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
  sync_state (self);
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
