#include "config.h"

#include "ps-health-list.h"

#include <glib/gi18n.h>

#include "ps-event-choice.h"
#include "ps-format.h"
#include "ps-list-model.h"
#include "ps-properties.h"
#include "ps-text.h"
#include "ps-worker.h"

struct _PsHealthList
{
  GObject parent_instance;

  PsProfile *profile;
  GArray *items;
};

struct _PsHealthRow
{
  GObject parent_instance;

  PsHealthList *list;
  const PsHealthItem *item;
};

G_DEFINE_FINAL_TYPE (PsHealthRow, ps_health_row, G_TYPE_OBJECT)

static const char *
get_kind (PsHealthRow *self)
{
  return ps_health_kind_to_string (self->item->kind);
}

static gboolean
is_serious (PsHealthRow *self)
{
  return self->item->serious;
}

static double
get_share (PsHealthRow *self)
{
  return self->item->share;
}

const char *
ps_health_row_get_title (PsHealthRow *self)
{
  return self->item->title;
}

static const char *
get_detail (PsHealthRow *self)
{
  return self->item->detail;
}

static const char *
get_remedy (PsHealthRow *self)
{
  return self->item->remedy;
}

static const char *
get_command (PsHealthRow *self)
{
  return self->item->command;
}

static char *
dup_share_text (PsHealthRow *self)
{
  g_autofree char *share = ps_format_share (self->item->share);
  g_autofree char *event =
      self->item->event != NULL ? ps_event_name_shorten (self->item->event) : NULL;

  if (!ps_health_kind_has_share (self->item->kind))
    return NULL;
  if (event != NULL)
    /* Translators: a percentage, and the name of an event */
    return g_strdup_printf (_ ("affects %s of %s"), share, event);
  /* Translators: %s is a percentage */
  return g_strdup_printf (_ ("affects %s of the cost"), share);
}

static const PsDso *
find_dso (PsHealthRow *self)
{
  return self->item->dso != PS_NONE ? &self->list->profile->dsos[self->item->dso] : NULL;
}

const char *
ps_health_row_get_binary (PsHealthRow *self)
{
  return find_dso (self) != NULL ? find_dso (self)->name : NULL;
}

guint
ps_health_row_get_dso (PsHealthRow *self)
{
  return self->item->dso;
}

static char *
dup_places (PsHealthRow *self)
{
  const GPtrArray *tried = find_dso (self) != NULL ? find_dso (self)->status.tried : NULL;
  GString *text;

  if (tried == NULL || tried->len == 0)
    return NULL;

  text = g_string_new (NULL);
  for (guint i = 0; i < tried->len; i++)
    {
      g_string_append (text, i > 0 ? "\n" : "");
      ps_text_append_sanitized (text, tried->pdata[i], -1);
    }

  return g_string_free (text, FALSE);
}

const char *
ps_health_row_get_help_page (PsHealthRow *self)
{
  return ps_health_kind_get_help_page (self->item->kind);
}

static void
ps_health_row_finalize (GObject *object)
{
  g_object_unref (PS_HEALTH_ROW (object)->list);

  G_OBJECT_CLASS (ps_health_row_parent_class)->finalize (object);
}

static void
ps_health_row_class_init (PsHealthRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_health_row_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "kind", G_TYPE_STRING, get_kind }, { "serious", G_TYPE_BOOLEAN, is_serious },
      { "share", G_TYPE_DOUBLE, get_share },
      { "share-text", G_TYPE_STRING, dup_share_text, .dups = TRUE },
      { "title", G_TYPE_STRING, ps_health_row_get_title }, { "detail", G_TYPE_STRING, get_detail },
      { "remedy", G_TYPE_STRING, get_remedy }, { "command", G_TYPE_STRING, get_command },
      { "binary", G_TYPE_STRING, ps_health_row_get_binary },
      { "dso", G_TYPE_UINT, ps_health_row_get_dso },
      { "places", G_TYPE_STRING, dup_places, .dups = TRUE },
      { "help-page", G_TYPE_STRING, ps_health_row_get_help_page });
}

static void
ps_health_row_init (PsHealthRow *self)
{
}

static guint
count_rows (PsHealthList *self)
{
  return self->items->len;
}

static PsHealthRow *
new_row (PsHealthList *self, guint position)
{
  PsHealthRow *row = g_object_new (PS_TYPE_HEALTH_ROW, NULL);

  row->list = g_object_ref (self);
  row->item = &g_array_index (self->items, PsHealthItem, position);
  return row;
}

PS_DEFINE_LIST_TYPE (PsHealthList, ps_health_list, PS_TYPE_HEALTH_ROW, count_rows, new_row)

PsHealthList *
ps_health_list_new (PsProfile *profile, GArray *items)
{
  PsHealthList *self = g_object_new (PS_TYPE_HEALTH_LIST, NULL);

  self->profile = ps_profile_ref (profile);
  self->items = g_array_ref (items);
  return self;
}

static void
ps_health_list_finalize (GObject *object)
{
  PsHealthList *self = PS_HEALTH_LIST (object);

  g_array_unref (self->items);
  ps_release_later (self->profile, (GDestroyNotify) ps_profile_unref);

  G_OBJECT_CLASS (ps_health_list_parent_class)->finalize (object);
}

static void
ps_health_list_class_init (PsHealthListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_health_list_finalize;
}

static void
ps_health_list_init (PsHealthList *self)
{
}
