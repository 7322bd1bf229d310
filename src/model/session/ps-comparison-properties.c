#include "config.h"

#include "ps-comparison-private.h"

#include <glib/gi18n.h>

#include "ps-diff-format.h"
#include "ps-properties.h"
#include "ps-text.h"

#define MOST_NOISE 1000

static GType ps_diff_get_type (void);

G_DEFINE_BOXED_TYPE (PsDiff, ps_diff, ps_diff_ref, ps_diff_unref)

/* @text is ignored unless it is one of @words. Returns whether that changed @choice. */
static gboolean
choose_word (guint *choice, const char *text, const char *const *words)
{
  for (guint i = 0; words[i] != NULL; i++)
    if (g_strcmp0 (words[i], text) == 0 && *choice != i)
      {
        *choice = i;
        return TRUE;
      }
  return FALSE;
}

#define DEFINE_WORDS(member, then, ...)                                                            \
  static const char *const member##_words[] = { __VA_ARGS__, NULL };                               \
  static const char *get_##member (PsComparison *self)                                             \
  {                                                                                                \
    return member##_words[self->choices.member];                                                   \
  }                                                                                                \
  static void set_##member (PsComparison *self, const char *text)                                  \
  {                                                                                                \
    if (choose_word (&self->choices.member, text, member##_words))                                 \
      then (self);                                                                                 \
  }

#define DEFINE_OPTION(type, member, most)                                                          \
  static type get_##member (PsComparison *self) { return self->choices.member; }                   \
  static void set_##member (PsComparison *self, type value)                                        \
  {                                                                                                \
    self->choices.member = MIN (value, most);                                                      \
    ps_comparison_outdate (self);                                                                  \
  }

DEFINE_WORDS (view, ps_notify_changes, "functions", "call-graph", "flame-graph")
DEFINE_WORDS (shares, ps_comparison_outdate, "cost", "share")
DEFINE_WORDS (total, ps_notify_changes, "self", "total")
DEFINE_WORDS (direction, ps_notify_changes, "top-down", "bottom-up")
DEFINE_WORDS (widths, ps_notify_changes, "before", "after", "both")
DEFINE_OPTION (guint, noise, MOST_NOISE)
DEFINE_OPTION (gboolean, reverse, TRUE)
DEFINE_OPTION (gboolean, ignore_binaries, TRUE)

/* Sets @path to one of the recordings of a side. */
static guint
count_side (PsComparison *self, gboolean with_open, const char **path)
{
  guint n = with_open || ps_comparison_is_of_sides (self);

  *path = self->session != NULL ? ps_session_get_path (self->session) : NULL;
  for (guint i = 0; i < self->recordings->len; i++)
    {
      const PsCompared *compared = &g_array_index (self->recordings, PsCompared, i);

      if (compared->with_open == with_open)
        {
          *path = compared->path;
          n++;
        }
    }

  return n;
}

static const char *
get_state (PsComparison *self)
{
  const char *path;

  if (ps_comparison_find_loading (self) != NULL)
    return "loading";
  return count_side (self, FALSE, &path) > 0 ? "comparison" : "empty";
}

static char *
dup_name (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  return ps_text_sanitize (name, -1);
}

static char *
dup_loading_title (PsComparison *self)
{
  const PsCompared *loading = ps_comparison_find_loading (self);
  g_autofree char *name = loading != NULL ? dup_name (loading->path) : NULL;

  return name != NULL ? g_strdup_printf (_ ("Reading “%s”…"), name) : NULL;
}

static const char *
get_loading_message (PsComparison *self)
{
  const PsCompared *loading = ps_comparison_find_loading (self);

  return loading != NULL && loading->task != NULL ? ps_load_task_get_message (loading->task) : NULL;
}

static double
get_loading_fraction (PsComparison *self)
{
  double done = 0;

  for (guint i = 0; i < self->recordings->len; i++)
    {
      const PsCompared *compared = &g_array_index (self->recordings, PsCompared, i);

      done += compared->task != NULL ? CLAMP (ps_load_task_get_fraction (compared->task), 0, 1) : 1;
    }

  return done / MAX (self->recordings->len, 1);
}

static char *
describe_side (PsComparison *self, gboolean with_open)
{
  const char *path;
  guint n = count_side (self, with_open, &path);

  return n == 1 && path != NULL ? dup_name (path)
                                : g_strdup_printf (ngettext ("%u run", "%u runs", n), n);
}

static char *
dup_sides (PsComparison *self)
{
  g_autofree char *before = describe_side (self, self->choices.reverse);
  g_autofree char *after = describe_side (self, !self->choices.reverse);

  /* Translators: the recordings before and after a change. */
  return g_strdup_printf (C_ ("comparison", "%s → %s"), before, after);
}

static const char *
get_outcome (PsComparison *self)
{
  return self->refusal != NULL || (self->diff != NULL && self->diff->n_functions == 0) ? "refusal"
                                                                                       : "views";
}

static const char *
get_refusal_icon (PsComparison *self)
{
  return self->refusal != NULL ? "action-unavailable-symbolic" : "edit-find-symbolic";
}

static const char *
get_refusal_title (PsComparison *self)
{
  return self->refusal != NULL ? _ ("Cannot Compare") : _ ("No Matching Samples");
}

static char *
dup_refusal_markup (PsComparison *self)
{
  g_autofree char *text = ps_text_sanitize (
      self->refusal != NULL ? self->refusal : _ ("Remove a filter, or undo the last change."), -1);

  return g_markup_escape_text (text, -1);
}

static gboolean
shows_totals (PsComparison *self)
{
  return self->choices.view == PS_COMPARE_FUNCTIONS && self->choices.total;
}

static char *
dup_findings (PsComparison *self)
{
  return self->diff != NULL ? ps_diff_format_findings (self->diff, shows_totals (self)) : NULL;
}

static char *
dup_overall (PsComparison *self)
{
  return self->diff != NULL ? ps_diff_format_overall (self->diff) : NULL;
}

static char *
dup_method (PsComparison *self)
{
  return self->diff != NULL ? ps_diff_format_method (self->diff, shows_totals (self)) : NULL;
}

static gboolean
has_notes (PsComparison *self)
{
  return self->diff != NULL && self->diff->notes->len > 0;
}

static char *
dup_notes (PsComparison *self)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; self->diff != NULL && i < self->diff->notes->len; i++)
    {
      g_string_append (text, i > 0 ? " " : "");
      ps_text_append_sanitized (text, g_array_index (self->diff->notes, PsDiffNote, i).text, -1);
    }

  return g_string_free (text, FALSE);
}

void
ps_comparison_install_properties (PsComparisonClass *klass)
{
  PS_INSTALL_PROPERTIES (
      klass, { "view", G_TYPE_STRING, get_view, set_view },
      { "basis", G_TYPE_STRING, get_shares, set_shares },
      { "costs", G_TYPE_STRING, get_total, set_total },
      { "direction", G_TYPE_STRING, get_direction, set_direction },
      { "widths", G_TYPE_STRING, get_widths, set_widths },
      { "noise", G_TYPE_UINT, get_noise, set_noise },
      { "reverse", G_TYPE_BOOLEAN, get_reverse, set_reverse },
      { "ignore-binaries", G_TYPE_BOOLEAN, get_ignore_binaries, set_ignore_binaries },
      { "state", G_TYPE_STRING, get_state },
      { "loading-title", G_TYPE_STRING, dup_loading_title, .dups = TRUE },
      { "loading-message", G_TYPE_STRING, get_loading_message },
      { "loading-fraction", G_TYPE_DOUBLE, get_loading_fraction },
      { "sides", G_TYPE_STRING, dup_sides, .dups = TRUE },
      { "diff", ps_diff_get_type (), ps_comparison_get_diff },
      { "outcome", G_TYPE_STRING, get_outcome },
      { "refusal-icon", G_TYPE_STRING, get_refusal_icon },
      { "refusal-title", G_TYPE_STRING, get_refusal_title },
      { "refusal-markup", G_TYPE_STRING, dup_refusal_markup, .dups = TRUE },
      { "findings", G_TYPE_STRING, dup_findings, .dups = TRUE },
      { "overall", G_TYPE_STRING, dup_overall, .dups = TRUE },
      { "method", G_TYPE_STRING, dup_method, .dups = TRUE },
      { "has-notes", G_TYPE_BOOLEAN, has_notes },
      { "notes", G_TYPE_STRING, dup_notes, .dups = TRUE });
}
