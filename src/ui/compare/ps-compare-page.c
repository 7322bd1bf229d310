#include "config.h"

#include "ps-compare-page.h"

#include <glib/gi18n.h>

#include "ps-compare-sides.h"
#include "ps-compare-table.h"
#include "ps-feature.h"
#include "ps-flame-page.h"

struct _PsComparePage
{
  PsPage parent_instance;

  PsComparison *comparison;
  GtkStack *stack, *results, *views, *view_options;
  GtkBox *sides;
};

G_DEFINE_FINAL_TYPE (PsComparePage, ps_compare_page, PS_TYPE_PAGE)

static void
ps_compare_page_update (PsPage *page, PsChange changes)
{
  if (changes & PS_CHANGE_SELECTION)
    ps_comparison_update (PS_COMPARE_PAGE (page)->comparison);
}

static void
show_sides (PsPage *page)
{
  PsComparePage *self = PS_COMPARE_PAGE (page);
  const char *path = ps_session_get_path (ps_page_get_session (page));

  if (path != NULL)
    ps_compare_sides_fill (self->sides, self->comparison, path);
}

static void
ps_compare_page_reset (PsPage *page)
{
  ps_comparison_drop_diff (PS_COMPARE_PAGE (page)->comparison);
  show_sides (page);
}

static void
on_outdated (PsPage *page)
{
  show_sides (page);
  ps_page_invalidate (page, PS_CHANGE_SELECTION);
}

static void
on_failed (GtkWidget *page, const char *message)
{
  ps_alert (page, _ ("Cannot Read the Recording"), message);
}

static void
on_view_changed (PsPage *page, GParamSpec *pspec, GtkStack *views)
{
  GtkWidget *view = gtk_stack_get_visible_child (views);

  ps_page_set_table (page, view != NULL ? ps_page_get_table (PS_PAGE (view)) : NULL);
}

static void
add_paths (GPtrArray *arguments, const GArray *recordings, gboolean with_open)
{
  for (guint i = 0; i < recordings->len; i++)
    {
      const PsCompared *compared = &g_array_index (recordings, PsCompared, i);

      if (compared->with_open == with_open)
        g_ptr_array_add (arguments, g_strdup (compared->path));
    }
}

/* Those of the open pack, if the comparison is of its recordings and no others. */
static const PsEnclosures *
get_compared_enclosures (PsPage *page, const GArray *recordings)
{
  const PsProfile *profile = ps_session_get_profile (ps_page_get_session (page));

  for (guint i = 0; i < recordings->len; i++)
    if (!g_array_index (recordings, PsCompared, i).enclosed)
      return NULL;
  return recordings->len > 0 && profile->enclosures != NULL &&
                 profile->enclosures->runs->len == recordings->len
             ? profile->enclosures
             : NULL;
}

static void
ps_compare_page_add_command (PsPage *page, GPtrArray *arguments)
{
  PsComparison *comparison = PS_COMPARE_PAGE (page)->comparison;
  const PsCompareChoices *choices = ps_comparison_get_choices (comparison);
  const GArray *recordings = ps_comparison_get_recordings (comparison);
  const PsEnclosures *packed = get_compared_enclosures (page, recordings);
  gboolean bottom_up =
      choices->view == PS_COMPARE_CALL_GRAPH && choices->direction == PS_TREE_BOTTOM_UP;
  const char *words[] = {
    "diff",
    choices->view == PS_COMPARE_FUNCTIONS ? NULL
    : bottom_up                           ? "--bottom-up"
                                          : "--tree",
    choices->view == PS_COMPARE_FUNCTIONS && choices->total ? "--children" : NULL,
    choices->shares ? "--share" : NULL,
    choices->ignore_binaries ? "--ignore-binaries" : NULL,
    choices->reverse != (packed != NULL && packed->is_before) ? "--reverse" : NULL,
  };

  if (ps_comparison_get_diff (comparison) == NULL)
    {
      g_ptr_array_add (arguments, g_strdup ("report"));
      return;
    }

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (words[i] != NULL)
      g_ptr_array_add (arguments, g_strdup (words[i]));
  if (choices->noise != (guint) (PS_DIFF_DEFAULT_NOISE * 100))
    g_ptr_array_add (arguments, g_strdup_printf ("--noise=%u", choices->noise));

  if (packed != NULL)
    return;

  add_paths (arguments, recordings, FALSE);
  if (recordings->len > 1)
    g_ptr_array_add (arguments, g_strdup ("vs"));
  add_paths (arguments, recordings, TRUE);
}

static gboolean
ps_compare_page_grab_focus (GtkWidget *widget)
{
  GtkWidget *view = gtk_stack_get_visible_child (PS_COMPARE_PAGE (widget)->views);

  return gtk_widget_get_mapped (view)
             ? gtk_widget_grab_focus (view)
             : GTK_WIDGET_CLASS (ps_compare_page_parent_class)->grab_focus (widget);
}

/* A template would bind a stack before it has its children. */
static void
bind_stack (PsComparePage *self, const char *property, GtkStack *stack)
{
  g_object_bind_property (self->comparison, property, stack, "visible-child-name",
                          G_BINDING_SYNC_CREATE);
}

static void
ps_compare_page_constructed (GObject *object)
{
  PsComparePage *self = PS_COMPARE_PAGE (object);
  PsSession *session = ps_page_get_session (PS_PAGE (self));
  PsComparison *comparison = self->comparison;

  G_OBJECT_CLASS (ps_compare_page_parent_class)->constructed (object);

  ps_comparison_set_session (comparison, session);
  gtk_stack_add_named (self->views, GTK_WIDGET (ps_compare_table_new (session, comparison, FALSE)),
                       "functions");
  gtk_stack_add_named (self->views, GTK_WIDGET (ps_compare_table_new (session, comparison, TRUE)),
                       "call-graph");
  gtk_stack_add_named (self->views, GTK_WIDGET (ps_flame_page_new_comparing (session, comparison)),
                       "flame-graph");

  bind_stack (self, "state", self->stack);
  bind_stack (self, "outcome", self->results);
  bind_stack (self, "view", self->views);
  bind_stack (self, "view", self->view_options);
}

static void
ps_compare_page_class_init (PsComparePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = ps_compare_page_constructed;
  widget_class->grab_focus = ps_compare_page_grab_focus;
  page_class->needs = PS_HAS_SAMPLES;
  page_class->reset = ps_compare_page_reset;
  page_class->update = ps_compare_page_update;
  page_class->add_command = ps_compare_page_add_command;

  g_type_ensure (PS_TYPE_COMPARISON);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/compare/ps-compare-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, comparison);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, stack);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, results);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, views);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, view_options);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, sides);
  gtk_widget_class_bind_template_callback (widget_class, on_outdated);
  gtk_widget_class_bind_template_callback (widget_class, on_failed);
  gtk_widget_class_bind_template_callback (widget_class, on_view_changed);
}

static void
ps_compare_page_init (PsComparePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

PsComparison *
ps_compare_page_get_comparison (PsComparePage *self)
{
  return self->comparison;
}
