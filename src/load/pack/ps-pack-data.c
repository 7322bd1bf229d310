/* The map of data in a pack. Of a type it keeps the layout, and not the enumerators. */

#include "ps-pack-private.h"

static void
transfer_name (PsCodec *codec, GStringChunk *strings, const char **name, gboolean needed)
{
  char *string = (char *) *name;

  ps_codec_string (codec, &string, TRUE);
  if (!ps_codec_reads (codec))
    return;

  ps_codec_require (codec, string != NULL || !needed);
  *name = string != NULL ? g_string_chunk_insert_const (strings, string) : NULL;
  g_free (string);
}

/* Reading gives @array that many zeroed entries. @least is the fewest bytes of one. */
static guint
transfer_count (PsCodec *codec, GArray *array, guint least)
{
  guint n = ps_codec_count (codec, array->len, least);

  if (ps_codec_reads (codec) && n > 0)
    memset (g_array_set_size (array, n)->data, 0, (gsize) n * g_array_get_element_size (array));
  return n;
}

static void
transfer_layout (PsCodec *codec, PsTypeLayout *layout)
{
  guint n_types = transfer_count (codec, layout->types, 3);
  guint n_members = transfer_count (codec, layout->members, 4);

  ps_codec_require (codec, n_types > 0);
  for (guint i = 0; i < n_types; i++)
    {
      PsType *it = ps_type_layout_at (layout, i);

      PS_CODEC_INDEX (codec, it->kind, PS_TYPE_KIND_STRUCT + 1);
      transfer_name (codec, layout->strings, &it->name, TRUE);
      PS_CODEC_NUMBER (codec, it->size);
      if (it->kind == PS_TYPE_KIND_ARRAY)
        {
          PS_CODEC_INDEX (codec, it->element, n_types);
          PS_CODEC_SIGNED (codec, it->lower);
          PS_CODEC_FLAG (codec, it->by_column);
        }
      if (it->kind == PS_TYPE_KIND_STRUCT)
        {
          PS_CODEC_INDEX (codec, it->first, n_members + 1);
          PS_CODEC_INDEX (codec, it->n, n_members - it->first + 1);
        }
    }

  for (guint i = 0; i < n_members; i++)
    {
      PsMember *it = &g_array_index (layout->members, PsMember, i);

      transfer_name (codec, layout->strings, &it->name, FALSE);
      PS_CODEC_INDEX (codec, it->type, n_types);
      PS_CODEC_NUMBER (codec, it->bit_offset);
      PS_CODEC_INDEX (codec, it->bit_size, G_MAXUINT16 + 1);
    }
}

static void
transfer_names (PsCodec *codec, PsProfile *profile, PsDataMap *map)
{
  for (guint i = 0, n = ps_codec_count (codec, map->layouts->len, 5); i < n && !codec->failed; i++)
    {
      if (ps_codec_reads (codec))
        g_ptr_array_add (map->layouts, ps_type_layout_new ());
      transfer_layout (codec, map->layouts->pdata[i]);
    }

  for (guint i = 0, n = transfer_count (codec, map->variables, 5); i < n; i++)
    {
      PsVariable *it = &g_array_index (map->variables, PsVariable, i);

      transfer_name (codec, profile->strings, &it->name, TRUE);
      transfer_name (codec, profile->strings, &it->place, FALSE);
      PS_CODEC_NUMBER (codec, it->size);
      PS_CODEC_OPTIONAL (codec, it->layout, map->layouts->len);
    }

  for (guint i = 0, n = transfer_count (codec, map->regions, 6); i < n; i++)
    {
      PsRegion *it = &g_array_index (map->regions, PsRegion, i);

      PS_CODEC_INDEX (codec, it->kind, PS_N_REGION_KINDS);
      transfer_name (codec, profile->strings, &it->name, TRUE);
      transfer_name (codec, profile->strings, &it->path, FALSE);
      PS_CODEC_NUMBER (codec, it->start);
      PS_CODEC_NUMBER (codec, it->end);
      ps_codec_require (codec, it->start <= it->end);
    }
}

static void
transfer_accesses (PsCodec *codec, const PsProfile *profile, PsDataMap *map)
{
  guint n = transfer_count (codec, map->accesses, 7);
  guint64 row = 0, address = 0, line = 0;

  ps_codec_require (codec, n > 0);
  PS_CODEC_INDEX (codec, map->n_lines, (guint64) n + 1);

  for (guint i = 0; i < n && !codec->failed; i++)
    {
      PsAccess *it = &g_array_index (map->accesses, PsAccess, i);

      PS_CODEC_DELTA (codec, it->row, &row);
      PS_CODEC_DELTA (codec, it->address, &address);
      PS_CODEC_DELTA (codec, it->line, &line);
      PS_CODEC_INDEX (codec, it->region, map->regions->len);
      PS_CODEC_INDEX (codec, it->kind, PS_N_ACCESS_KINDS);
      PS_CODEC_INDEX (codec, it->watched, G_MAXUINT16 + 1);
      PS_CODEC_OPTIONAL (codec, it->variable, map->variables->len);
      if (ps_codec_require (codec, it->row < profile->samples.n && it->line < map->n_lines &&
                                       (i == 0 || it[-1].row < it->row)) &&
          it->variable != PS_NONE)
        {
          PS_CODEC_NUMBER (codec, it->offset);
          ps_codec_require (codec, it->offset < ps_data_map_get_variable (map, it->variable)->size);
        }
    }
}

void
ps_pack_transfer_data (PsCodec *codec, PsProfile *profile)
{
  PsContents has = 0;
  guint line_size;

  for (guint32 i = 0; i < profile->n_events; i++)
    has |= profile->events[i].has;
  if (!(has & PS_HAS_ACCESSES))
    return;

  line_size = ps_codec_index (codec, ps_codec_reads (codec) ? 0 : profile->data->line_size,
                              PS_MAX_LINE_SIZE + 1);
  if (!ps_codec_require (codec, line_size > 0 && (line_size & (line_size - 1)) == 0))
    return;

  if (ps_codec_reads (codec))
    profile->data = ps_data_map_new (line_size);
  transfer_names (codec, profile, profile->data);
  transfer_accesses (codec, profile, profile->data);
}
