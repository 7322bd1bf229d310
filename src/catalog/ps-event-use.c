#include "ps-event-use.h"

#include <string.h>

#include "ps-catalog-private.h"
#include "ps-shell.h"

#define NAME_CHARS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-"

static gboolean
is_one_of (const char *text, const char *const *words)
{
  return text != NULL && g_strv_contains (words, text);
}

static gboolean
consists_of (const char *text, const char *characters)
{
  return *text != '\0' && text[strspn (text, characters)] == '\0';
}

void
ps_event_use_free (PsEventUse *self)
{
  g_free (self->name);
  g_free (self->spec);
  g_free (self->pmu);
  g_free (self->modifiers);
  g_free (self);
}

gboolean
ps_event_use_equal (gconstpointer a, gconstpointer b)
{
  return g_str_equal (((const PsEventUse *) a)->spec, ((const PsEventUse *) b)->spec);
}

static char *
add_modifiers (const char *spec, const char *modifiers)
{
  return g_strconcat (spec, *modifiers == '\0' || g_str_has_suffix (spec, "/") ? "" : ":",
                      modifiers, NULL);
}

/* The catalog's period is left out: in a spec it would override perf's -F and -c. */
static char *
spell_terms (const char *pmu, const char *terms, const char *name)
{
  g_autoptr (GArray) parsed = ps_terms_parse (terms);
  GString *spec = g_string_new (pmu);
  char separator = '/';

  for (guint i = 0; i < parsed->len; i++)
    {
      const PsTerm *term = &g_array_index (parsed, PsTerm, i);

      if (g_str_equal (term->name, "period"))
        continue;
      g_string_append_printf (spec, "%c%s=%s", separator, term->name, term->text);
      separator = ',';
    }

  if (name != NULL && g_ascii_isalpha (*name) && consists_of (name, NAME_CHARS))
    g_string_append_printf (spec, "%cname=%s", separator, name);
  return g_string_free (g_string_append_c (spec, '/'), FALSE);
}

/* @name and @more, which has further terms, may be empty. */
static char *
dup_spec (const PsEventUse *self, const PsCatalog *catalog, const char *name, const char *more)
{
  const PsPmuEvent *event = self->event;
  gboolean encoded = event != NULL && event->kind == PS_PMU_EVENT_TERMS && !event->incomplete;
  gboolean on_core = g_strcmp0 (self->pmu, PS_CORE_PMU) == 0;
  char *generic = event != NULL && event->kind == PS_PMU_EVENT_GENERIC
                      ? ps_generic_event_dup_name (event->type, event->config[0])
                      : NULL;

  if (generic != NULL)
    return generic;

  /* The core PMU is not called "cpu" there, and has as many names as there are kinds of core. */
  if (encoded && on_core && catalog->kind == PS_CPU_ARM64 && self->has_config)
    return g_strdup_printf ("r%" G_GINT64_MODIFIER "x", self->config[0]);

  if (encoded && consists_of (self->pmu, NAME_CHARS))
    {
      g_autofree char *terms = g_strconcat (event->terms, ",", more, NULL);

      return spell_terms (self->pmu, terms, *more == '\0' ? name : NULL);
    }

  if (*more != '\0' || (self->pmu != NULL && !on_core && consists_of (self->pmu, NAME_CHARS) &&
                        (event == NULL || (event->kind == PS_PMU_EVENT_NAMED &&
                                           g_str_equal (event->entry.topic, "kernel PMU")))))
    return g_strdup_printf ("%s/%s%s%s/", self->pmu, name,
                            *name != '\0' && *more != '\0' ? "," : "", more);
  return g_strdup (name);
}

static PsEventUse *
new_use (const PsCatalog *catalog,
         const PsPmuEvent *event,
         const char *pmu,
         const char *name,
         const char *more,
         const char *modifiers)
{
  static const char *const of_threads[] = { "hardware", "software", "tracepoint", "sdt", NULL };
  static const char *const counted_only[] = { "tool", "msr", "cpum_cf", NULL };
  static const char *const tools[] = { "duration_time", "user_time", "system_time", NULL };
  PsEventUse *self = g_new0 (PsEventUse, 1);
  const GArray *layout = pmu != NULL ? ps_catalog_get_layout (catalog, pmu) : NULL;
  g_autofree char *terms = g_strconcat (event != NULL ? event->terms : "", ",", more, NULL);
  g_autofree char *spec = NULL;
  g_autofree char *title = NULL;

  self->event = event;
  self->pmu = g_strdup (pmu);
  self->modifiers = g_strdup (modifiers);
  self->must_be_precise = event != NULL && event->precise == PS_PRECISE_MUST;
  self->system_wide = pmu != NULL && !ps_pmu_is_core (pmu) && !is_one_of (pmu, of_threads) &&
                      !is_one_of (pmu, counted_only);
  self->can_sample =
      !self->system_wide && !is_one_of (pmu, counted_only) && !is_one_of (name, tools);

  if (layout != NULL &&
      (event != NULL ? event->kind == PS_PMU_EVENT_TERMS && !event->incomplete : *name == '\0'))
    self->has_config = ps_layout_encode (layout, terms, self->config);

  spec = dup_spec (self, catalog, name, more);
  self->spec = add_modifiers (spec, modifiers);

  title =
      event != NULL ? g_strconcat (name, *more != '\0' ? "," : "", more, NULL) : g_strdup (spec);
  self->name = add_modifiers (title, modifiers);
  return self;
}

PsEventUse *
ps_event_use_new (const PsCatalog *catalog, const PsPmuEvent *event)
{
  return new_use (catalog, event, event->entry.pmu, event->entry.name, "", "");
}

PsEventUse *
ps_event_use_parse (const PsCatalog *catalog, const char *home_pmu, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, "/", 3);
  g_autofree char *name = NULL;
  const char *pmu = NULL, *more = "", *modifiers = "";
  const PsPmuEvent *event;

  if (g_strv_length (parts) >= 2)
    {
      gsize length = strcspn (parts[1], ",=");

      pmu = parts[0];
      name = g_strndup (parts[1], parts[1][length] == '=' ? 0 : length);
      more = parts[1] + strlen (name);
      more += *more == ',';
      if (g_str_has_prefix (more, "name=") && strchr (more, ',') == NULL)
        more = "";
      if (parts[2] != NULL)
        modifiers = parts[2] + (*parts[2] == ':');
    }
  else
    {
      char *colon;

      name = g_strdup (text);
      colon = strrchr (name, ':');
      if (colon != NULL && consists_of (colon + 1, "ukhIGHpPSDWeR"))
        {
          *colon = '\0';
          modifiers = colon + 1;
        }
    }

  event = ps_catalog_find_event (catalog, pmu != NULL ? pmu : home_pmu, name);
  if (event == NULL && (pmu == NULL || g_str_equal (pmu, PS_CORE_PMU)))
    event = ps_catalog_find_event (catalog, NULL, name);

  /* Formulas have this name for the time-stamp counter. */
  if (pmu == NULL && event == NULL && g_ascii_strcasecmp (name, "TSC") == 0)
    return new_use (catalog, NULL, "msr", "tsc", "", modifiers);

  if (event == NULL || (event->kind != PS_PMU_EVENT_TERMS && *more != '\0'))
    return new_use (catalog, NULL, pmu, name, more, modifiers);

  /* "imc_0" is one device of the catalog's "uncore_imc". */
  if (pmu == NULL || !g_ascii_isdigit (pmu[strlen (pmu) - (*pmu != '\0')]))
    pmu = event->entry.pmu;
  return new_use (catalog, event, pmu, event->entry.name, more, modifiers);
}

char *
ps_event_use_dup_sampling_spec (const PsEventUse *self)
{
  if (!self->must_be_precise || strpbrk (self->modifiers, "pP") != NULL)
    return g_strdup (self->spec);
  return *self->modifiers != '\0' ? g_strconcat (self->spec, "pp", NULL)
                                  : add_modifiers (self->spec, "pp");
}

char *
ps_event_uses_to_command (const GPtrArray *uses, PsPerfTool tool, guint *n_left_out)
{
  g_autoptr (GString) events = g_string_new (NULL);
  gboolean system_wide = FALSE;

  *n_left_out = 0;

  for (guint i = 0; i < uses->len; i++)
    {
      const PsEventUse *use = uses->pdata[i];
      g_autofree char *spec = NULL;
      g_autofree char *quoted = NULL;

      if (tool == PS_PERF_RECORD && !use->can_sample)
        {
          (*n_left_out)++;
          continue;
        }

      spec = tool == PS_PERF_RECORD ? ps_event_use_dup_sampling_spec (use) : g_strdup (use->spec);
      quoted = ps_shell_quote (spec);
      g_string_append_printf (events, " -e %s", quoted);
      system_wide |= use->system_wide;
    }

  if (events->len == 0)
    return NULL;
  if (tool != PS_PERF_RECORD)
    return g_strconcat ("perf stat", system_wide ? " -a" : "", events->str, " --", NULL);

  /* Some kernels refuse -g to an ordinary user unless it leaves out their own frames. Whoever may
   * record the whole system may have those too. */
  return g_strconcat ("perf record -g", system_wide ? " -a" : " --user-callchains", events->str,
                      " --", NULL);
}
