#include "config.h"

#include "ps-cli.h"

#include <glib/gi18n.h>
#include <math.h>
#include <sys/ioctl.h>

#include "ps-enclosures.h"
#include "ps-format.h"
#include "ps-event-names.h"
#include "ps-health.h"
#include "ps-parallel.h"
#include "ps-query-options.h"
#include "ps-rewrite.h"
#include "ps-script.h"
#include "ps-shell.h"
#include "ps-text.h"

#define MOST_DOUBTS 3

void
ps_cli_warn (const char *format, ...)
{
  g_autofree char *message = NULL;
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  text = ps_text_sanitize (message, -1);
  fprintf (stderr, "perfscope-cli: %s\n", text);
}

gboolean
ps_cli_refuse (GError **error, const char *message)
{
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, message);
  return FALSE;
}

gboolean
ps_cli_parse_percent (const char *option, const char *value, double *share, GError **error)
{
  char *end;

  *share = g_ascii_strtod (value, &end) / 100;
  if (end != value && (*end == '\0' || g_str_equal (end, "%")) && isfinite (*share) && *share >= 0)
    return TRUE;

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("%s takes a percentage such as 5 or 2.5, not “%s”"), option, value);
  return FALSE;
}

static void
warn_of_delay (const char *message, gpointer data)
{
  ps_cli_warn ("%s", message);
}

const PsProgress ps_cli_progress = { .warn = warn_of_delay };

guint
ps_cli_get_width (const PsCli *self)
{
  struct winsize size;

  return ioctl (fileno (self->out), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

/* A path that the user gave and that leads nowhere would otherwise just give no names. */
static gboolean
check_path (const char *path, GFileTest test, GError **error)
{
  if (path == NULL || g_file_test (path, test))
    return TRUE;

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               test == G_FILE_TEST_IS_DIR ? _ ("There is no folder “%s”")
                                          : _ ("There is no file “%s”"),
               path);
  return FALSE;
}

static gboolean
check_symbol_options (const PsSymbolOptions *options, GError **error)
{
  for (char **folder = options->search_dirs; folder != NULL && *folder != NULL; folder++)
    if (!check_path (*folder, G_FILE_TEST_EXISTS, error))
      return FALSE;

  return check_path (options->sysroot, G_FILE_TEST_IS_DIR, error) &&
         check_path (options->kallsyms, G_FILE_TEST_EXISTS, error) &&
         check_path (options->vmlinux, G_FILE_TEST_EXISTS, error);
}

static PsProfile *
load (PsCli *self, const char *const *paths, PsDetail detail, GError **error)
{
  PsCatalogOptions catalogs = { .paths = (const char *const *) self->events_files,
                                .cpu = self->cpuid };
  PsProfile *profile;

  /* Filters look at names, and My Code at the files that functions are declared in. */
  if (self->spec->my_code)
    detail = PS_DETAIL_LINES;
  else if (self->spec->filters->len > 0 || self->spec->transforms->len > 0 ||
           self->spec->hide_unresolved)
    detail = MAX (detail, PS_DETAIL_INLINES);
  if (!self->spec->inlines && detail == PS_DETAIL_INLINES)
    detail = PS_DETAIL_SYMBOLS;

  if (!check_symbol_options (&self->symbols, error))
    return NULL;

  profile = ps_profile_load_several (paths, &self->symbols, detail, &ps_cli_progress, error);
  if (profile != NULL && !ps_profile_apply_catalog (profile, &catalogs, NULL, error))
    g_clear_pointer (&profile, ps_profile_unref);

  for (guint i = 0; profile != NULL && !self->quiet && i < profile->warnings->len; i++)
    ps_cli_warn ("%s", (const char *) profile->warnings->pdata[i]);
  return profile;
}

PsProfile *
ps_cli_load (PsCli *self, const char *path, PsDetail detail, GError **error)
{
  return load (self, (const char *const[]){ path, NULL }, detail, error);
}

PsProfile *
ps_cli_load_inputs (PsCli *self, PsDetail detail, GError **error)
{
  return load (self, (const char *const *) self->inputs, detail, error);
}

static void
warn_of (const GArray *items)
{
  guint n = 0;

  for (guint i = 0; i < items->len; i++)
    {
      const PsHealthItem *item = &g_array_index (items, PsHealthItem, i);
      g_autofree char *share = ps_format_share (item->share);

      if (!item->serious || item->kind == PS_HEALTH_DAMAGED || ++n > MOST_DOUBTS)
        continue;

      if (!ps_health_kind_has_share (item->kind))
        ps_cli_warn ("%s", item->title);
      else if (item->event != NULL)
        /* Translators: a problem, a share and an event */
        ps_cli_warn (_ ("%s (%s of %s)"), item->title, share, item->event);
      else
        ps_cli_warn (_ ("%s (%s of the cost)"), item->title, share);
    }

  if (n > 0)
    ps_cli_warn ("%s", _ ("The command “info” has the details and what to do."));
}

void
ps_cli_warn_of_doubts (const PsProfile *profile)
{
  g_autoptr (GArray) items = ps_health_check (profile);

  warn_of (items);
}

void
ps_cli_mention_saved_query (const PsCli *self, const PsProfile *profile)
{
  g_auto (GStrv) asked = NULL;
  g_autofree char *saved = NULL;

  if (self->quiet || profile->enclosures == NULL || *profile->enclosures->query == NULL)
    return;

  asked = ps_query_options_from_spec (self->spec);
  saved = ps_shell_join ((const char *const *) profile->enclosures->query);
  if (!g_strv_equal ((const char *const *) asked, (const char *const *) profile->enclosures->query))
    ps_cli_warn (_ ("For what the pack’s sender saw, give the options %s"), saved);
}

typedef struct
{
  PsProfile *profile;
  const PsQuerySpec *spec;
  GError **error;
  PsSelection *selection;
  GArray *health;
} Selecting;

static void
select_or_check (guint index, guint worker, gpointer data)
{
  Selecting *self = data;

  if (index == 0)
    self->selection = ps_selection_new (self->profile, self->spec, NULL, self->error);
  else
    self->health = ps_health_check (self->profile);
}

PsSelection *
ps_cli_select (PsCli *self, PsDetail detail, GError **error)
{
  g_autoptr (PsProfile) profile =
      ps_cli_load_inputs (self, self->header_only ? PS_DETAIL_NONE : detail, error);
  Selecting both = { profile, self->spec, error };
  g_autoptr (GArray) health = NULL;

  if (profile == NULL)
    return NULL;

  if (self->all_by_default && (profile->has & PS_HAS_SEPARATE_EVENTS))
    ps_query_spec_set_event (self->spec, NULL);
  ps_parallel_for (profile->detail > PS_DETAIL_NONE && !self->quiet ? 2 : 1, select_or_check,
                   &both);
  health = both.health;
  if (both.selection == NULL)
    return NULL;

  for (guint i = 0; i < self->spec->transforms->len; i++)
    {
      const PsTransform *transform = &g_array_index (self->spec->transforms, PsTransform, i);

      if (!ps_rewrite_has_target (profile, transform))
        ps_cli_warn (_ ("Nothing in the recording is named “%s”."), transform->target);
    }

  if (!self->quiet && profile->enclosures != NULL && profile->enclosures->runs->len > 0)
    ps_cli_warn ("%s",
                 _ ("This is one recording of a comparison, which the command “diff” shows."));
  ps_cli_mention_saved_query (self, profile);

  if (health != NULL)
    warn_of (health);
  if (self->header || self->header_only)
    ps_script_write_header (profile, self->out);
  return both.selection;
}
