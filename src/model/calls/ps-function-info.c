#include "config.h"

#include "ps-function-info.h"

#include "ps-properties.h"
#include "ps-rewrite.h"
#include "ps-worker.h"

#include <glib/gi18n.h>

struct _PsFunctionInfo
{
  GObject parent_instance;

  PsProfile *profile;
  const PsFunction *function;
};

G_DEFINE_FINAL_TYPE (PsFunctionInfo, ps_function_info, G_TYPE_OBJECT)

static const char *
get_file (PsFunctionInfo *self)
{
  return self->function->file != PS_NONE ? self->profile->files[self->function->file] : NULL;
}

static char *
dup_place (PsFunctionInfo *self)
{
  const char *binary = ps_function_info_get_binary (self);
  g_autofree char *file = get_file (self) != NULL ? g_path_get_basename (get_file (self)) : NULL;

  return file != NULL ? g_strdup_printf ("%s · %s:%u", binary, file, self->function->line)
                      : g_strdup (binary);
}

static void
ps_function_info_finalize (GObject *object)
{
  ps_clear_later (&PS_FUNCTION_INFO (object)->profile, ps_profile_unref);

  G_OBJECT_CLASS (ps_function_info_parent_class)->finalize (object);
}

static void
ps_function_info_class_init (PsFunctionInfoClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_function_info_finalize;

  PS_INSTALL_PROPERTIES (klass, { "name", G_TYPE_STRING, ps_function_info_get_name },
                         { "signature", G_TYPE_STRING, ps_function_info_get_signature },
                         { "binary", G_TYPE_STRING, ps_function_info_get_binary },
                         { "file", G_TYPE_STRING, get_file },
                         { "place", G_TYPE_STRING, dup_place, .dups = TRUE });
}

static void
ps_function_info_init (PsFunctionInfo *self)
{
}

PsFunctionInfo *
ps_function_info_new (PsProfile *profile, guint32 id)
{
  PsFunctionInfo *self = g_object_new (PS_TYPE_FUNCTION_INFO, NULL);

  self->profile = ps_profile_ref (profile);
  self->function = &profile->functions[id];
  return self;
}

const char *
ps_function_info_get_name (PsFunctionInfo *self)
{
  return self->function->name;
}

const char *
ps_function_info_get_signature (PsFunctionInfo *self)
{
  return self->function->signature;
}

const char *
ps_function_info_get_binary (PsFunctionInfo *self)
{
  return self->profile->dsos[self->function->dso].name;
}

const char *
ps_function_name (const PsProfile *profile, guint32 id)
{
  return profile->functions[id].name;
}

const char *
ps_function_binary (const PsProfile *profile, guint32 id)
{
  return id >= PS_N_FIXED_FUNCTIONS ? profile->dsos[profile->functions[id].dso].name : "";
}

const char *
ps_function_info_explain_no_code (PsFunctionInfo *self)
{
  if (self->function->dso == 0)
    return _ ("The selected frame is not a function of a known binary. Select another "
              "one to see its source.");
  if (ps_function_is_binary (self->profile, self->function - self->profile->functions))
    return _ ("The selected frame stands for a whole binary. Select a function to see its source.");
  return NULL;
}

guint32
ps_function_info_find_neighbor (PsFunctionInfo *self, guint64 address)
{
  for (guint32 i = 0; i < self->profile->n_locations; i++)
    {
      const PsLocation *location = &self->profile->locations[i];

      if (location->dso == self->function->dso && location->symbol_start == address)
        return self->profile->frames[location->first_frame + location->n_frames - 1].function;
    }

  return PS_NONE;
}

void
ps_function_info_transform (PsFunctionInfo *self, PsQuery *query, PsTransformKind kind)
{
  ps_query_add_transform (query, kind,
                          kind == PS_TRANSFORM_COLLAPSE_DSO ? ps_function_info_get_binary (self)
                                                            : self->function->signature);
}

/* A filter matches parts of names, so it needs anchors where this name is part of another. */
void
ps_function_info_filter (PsFunctionInfo *self, PsQuery *query, PsFilterKind kind)
{
  const PsProfile *profile = self->profile;
  const char *name = self->function->name;
  g_autofree char *escaped = g_regex_escape_string (name, -1);
  g_autofree char *pattern = g_strconcat ("^", escaped, "$", NULL);
  gboolean is_part = FALSE;

  for (guint32 i = 0; i < profile->n_functions && !is_part; i++)
    is_part = strstr (profile->functions[i].name, name) != NULL &&
              !g_str_equal (profile->functions[i].name, name);
  ps_query_add_filter (query, kind, is_part ? pattern : name, is_part);
}
