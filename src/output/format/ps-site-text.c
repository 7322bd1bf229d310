#include "ps-site-text.h"

static gboolean
has_start (const PsLocation *location)
{
  return location->symbol_start != 0 || location->symbol_size != 0;
}

const char *
ps_site_get_name (const PsProfile *profile, guint32 site, gboolean inlines)
{
  const PsLocation *location = ps_profile_site_location (profile, site);
  const PsFunction *function =
      &profile->functions[ps_profile_site_frame (profile, site, inlines)->function];

  return function->named || has_start (location) ? function->name
                                                 : profile->dsos[location->dso].name;
}

char *
ps_site_format_offset (const PsProfile *profile, guint32 site)
{
  const PsLocation *location = ps_profile_site_location (profile, site);
  guint64 offset =
      has_start (location) ? location->address - location->symbol_start : location->offset;

  if (!has_start (location) && profile->dsos[location->dso].kind != PS_DSO_FILE)
    return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", profile->sites[site].address);
  return g_strdup_printf ("+0x%" G_GINT64_MODIFIER "x",
                          offset + (profile->sites[site].is_return ? 1 : 0));
}

char *
ps_site_format_place (const PsProfile *profile, guint32 site, gboolean inlines)
{
  const PsFrame *frame = ps_profile_site_frame (profile, site, inlines);
  g_autofree char *file = NULL;

  if (frame->file == PS_NONE || frame->line == 0)
    return ps_site_format_offset (profile, site);

  file = g_path_get_basename (profile->files[frame->file]);
  return g_strdup_printf ("%s:%u", file, frame->line);
}

char *
ps_site_describe (const PsProfile *profile, guint32 site, const PsFrame *frame)
{
  const PsDso *dso = &profile->dsos[ps_profile_site_location (profile, site)->dso];
  GString *text = g_string_new (profile->functions[frame->function].signature);

  if (frame->file != PS_NONE)
    g_string_append_printf (text, "\n%s:%u", profile->files[frame->file], frame->line);
  g_string_append_printf (text, "\n0x%" G_GINT64_MODIFIER "x  %s", profile->sites[site].address,
                          dso->path != NULL ? dso->path : dso->name);
  return g_string_free (text, FALSE);
}
