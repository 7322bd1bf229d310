/* Wall-clock time by the state of the threads, beside whichever event the pages show. */

#include "config.h"

#include "ps-feature.h"

#include <glib/gi18n.h>

#include "ps-split-section.h"
#include "ps-waits-page.h"

#define PS_TYPE_WAITING_SECTION (ps_waiting_section_get_type ())
G_DECLARE_FINAL_TYPE (PsWaitingSection, ps_waiting_section, PS, WAITING_SECTION, PsSplitSection)

struct _PsWaitingSection
{
  PsSplitSection parent_instance;

  GtkCheckButton *as_cost;
  char *other_event; /* to go back to; NULL is the first */
};

G_DEFINE_FINAL_TYPE (PsWaitingSection, ps_waiting_section, PS_TYPE_SPLIT_SECTION)

static gboolean
is_wall_clock (const PsQuerySpec *spec)
{
  return g_strcmp0 (spec->event, PS_EVENT_WALL_CLOCK) == 0;
}

static void
on_toggled (PsWaitingSection *self)
{
  PsQuery *query = ps_session_get_query (ps_page_get_session (PS_PAGE (self)));
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (query));
  gboolean on = gtk_check_button_get_active (self->as_cost);

  if (on == is_wall_clock (spec))
    return;

  ps_query_spec_set_event (spec, on ? PS_EVENT_WALL_CLOCK : self->other_event);
  spec->by_weight = FALSE;
  ps_query_set_spec (query, spec, NULL);
}

static void
update (PsPage *page, PsChange changes)
{
  PsWaitingSection *self = PS_WAITING_SECTION (page);
  const PsQuerySpec *spec = ps_query_get_spec (ps_session_get_query (ps_page_get_session (page)));

  if (!is_wall_clock (spec) || (changes & PS_CHANGE_PROFILE))
    {
      g_free (self->other_event);
      self->other_event = is_wall_clock (spec) ? NULL : g_strdup (spec->event);
    }

  gtk_check_button_set_active (self->as_cost, is_wall_clock (spec));
  PS_PAGE_CLASS (ps_waiting_section_parent_class)->update (page, changes);
}

static void
ps_waiting_section_finalize (GObject *object)
{
  g_free (PS_WAITING_SECTION (object)->other_event);

  G_OBJECT_CLASS (ps_waiting_section_parent_class)->finalize (object);
}

static void
ps_waiting_section_class_init (PsWaitingSectionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_waiting_section_finalize;
  PS_PAGE_CLASS (klass)->needs = PS_HAS_WAITS;
  PS_PAGE_CLASS (klass)->update = update;
  PS_SPLIT_SECTION_CLASS (klass)->split = ps_split_new_by_state;
}

static void
ps_waiting_section_init (PsWaitingSection *self)
{
  self->as_cost = g_object_new (GTK_TYPE_CHECK_BUTTON, "label", _ ("Use as cost"), "tooltip-text",
                                _ ("Show Wall-Clock Time on Every Page"), NULL);
  g_signal_connect_swapped (self->as_cost, "toggled", G_CALLBACK (on_toggled), self);
  ps_split_section_setup (PS_SPLIT_SECTION (self), _ ("Wall-Clock Time"),
                          GTK_WIDGET (self->as_cost));
}

static void
window_added (PsWindow *window)
{
  ps_window_add_page (window, "waits", PS_TYPE_WAITS_PAGE);
  ps_window_add_overview_section (window, PS_TYPE_WAITING_SECTION);
  ps_window_add_details_section (window, PS_TYPE_WAITING_SECTION);
}

const PsFeature ps_feature_waiting = { .window_added = window_added };
