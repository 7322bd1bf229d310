#include "config.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "ps-file-private.h"
#include "ps-text.h"

PsFile *
ps_file_new (const char *name)
{
  PsFile *self = g_new0 (PsFile, 1);

  self->display_name = ps_text_sanitize (name, -1);
  ps_file_info_init (&self->info);
  ps_attr_table_init (&self->table);
  self->tracepoint_names = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, g_free);
  self->updated_names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->cgroups = g_ptr_array_new_with_free_func (g_free);
  self->parts = g_array_new (FALSE, FALSE, sizeof (PsPart));
  g_array_set_clear_func (self->parts, (GDestroyNotify) ps_part_clear);
  self->segments = g_array_new (FALSE, FALSE, sizeof (PsSegment));
  self->streams = g_array_new (FALSE, FALSE, sizeof (PsStream));
  self->extents = g_array_new (FALSE, FALSE, sizeof (PsExtent));
  self->spill_fd = -1;
  g_mutex_init (&self->spill_lock);
  return self;
}

void
ps_file_free (PsFile *self)
{
  if (self == NULL)
    return;

  g_clear_pointer (&self->spill_reader, ps_chunk_reader_free);
  if (self->spill_fd >= 0)
    close (self->spill_fd);
  g_mutex_clear (&self->spill_lock);

  g_array_unref (self->extents);
  g_array_unref (self->streams);
  g_array_unref (self->segments);
  g_array_unref (self->parts);
  for (guint i = 0; i < PS_HEADER_N_SECTIONS; i++)
    g_bytes_unref (self->sections[i]);
  g_ptr_array_unref (self->cgroups);
  ps_id_map_clear (&self->cgroup_of_id);
  g_hash_table_unref (self->updated_names);
  g_hash_table_unref (self->tracepoint_names);
  ps_attr_table_clear (&self->table);
  ps_file_info_clear (&self->info);

  g_free (self->command_path);
  g_free (self->display_name);
  g_free (self);
}

void
ps_file_warn (PsFile *self, gboolean damaged, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (self->info.warnings, g_strdup_vprintf (format, arguments));
  va_end (arguments);
  self->info.damaged |= damaged;
}

static gboolean
read_records (PsFile *self,
              PsSideBandFunc side_band,
              PsPreviewFunc preview,
              gpointer data,
              const PsProgress *progress,
              GError **error)
{
  if (!ps_file_index (self, side_band, preview, data, progress, error))
    return FALSE;

  if (self->table.attrs->len == 0)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_TRUNCATED,
                   _ ("“%s” describes no events: it is cut short or damaged near its start"),
                   self->display_name);
      return FALSE;
    }

  ps_file_parse_sections (self);
  return TRUE;
}

PsFile *
ps_file_open (const char *path,
              PsSideBandFunc side_band,
              gpointer data,
              const PsProgress *progress,
              GError **error)
{
  g_autoptr (PsFile) self = ps_file_open_input (path, NULL, NULL, progress, error);

  if (self == NULL || !ps_file_read_input (self, path, side_band, NULL, data, progress, error))
    return NULL;

  return g_steal_pointer (&self);
}

PsFile *
ps_file_open_input (
    const char *path, PsWantFunc wants, int *fd, const PsProgress *progress, GError **error)
{
  g_autoptr (PsFile) self = NULL;

  g_return_val_if_fail (path != NULL, NULL);

  self = ps_file_new (g_str_equal (path, "-") ? _ ("standard input") : path);
  self->wants = wants;
  if (!ps_file_open_path (self, path, progress, error))
    return NULL;

  if (fd != NULL)
    *fd = ps_file_part (self, 0)->fd;
  return g_steal_pointer (&self);
}

gboolean
ps_file_read_input (PsFile *self,
                    const char *path,
                    PsSideBandFunc side_band,
                    PsPreviewFunc preview,
                    gpointer data,
                    const PsProgress *progress,
                    GError **error)
{
  return ps_file_read_header (self, error) && ps_file_add_siblings (self, path, error) &&
         read_records (self, side_band, preview, data, progress, error);
}

PsFile *
ps_file_open_fd (int fd,
                 const char *display_name,
                 PsSideBandFunc side_band,
                 gpointer data,
                 const PsProgress *progress,
                 GError **error)
{
  g_autoptr (PsFile) self = NULL;

  g_return_val_if_fail (fd >= 0 && display_name != NULL, NULL);

  self = ps_file_new (display_name);
  if (!ps_file_add_input (self, fd, progress, error) || !ps_file_read_header (self, error) ||
      !ps_file_add_siblings (self, NULL, error) ||
      !read_records (self, side_band, NULL, data, progress, error))
    return NULL;

  return g_steal_pointer (&self);
}

const PsFileInfo *
ps_file_get_info (const PsFile *self)
{
  return &self->info;
}

void
ps_file_get_time_range (const PsFile *self, guint64 *first, guint64 *last)
{
  *first = self->first_time;
  *last = self->last_time;
}

guint
ps_file_get_n_attrs (const PsFile *self)
{
  return self->table.attrs->len;
}

const PsAttr *
ps_file_get_attr (const PsFile *self, guint index)
{
  g_return_val_if_fail (index < self->table.attrs->len, NULL);

  return self->table.attrs->pdata[index];
}

const PsAttr *
ps_file_find_attr (const PsFile *self, guint64 id)
{
  return ps_attr_table_find (&self->table, id);
}

const PsAttrTable *
ps_file_get_attr_table (const PsFile *self)
{
  return &self->table;
}

guint
ps_file_get_n_chunks (const PsFile *self)
{
  return self->extents->len;
}

guint64
ps_file_get_n_slots (const PsFile *self)
{
  return self->n_slots;
}

void
ps_file_get_chunk_slots (const PsFile *self, guint index, guint64 *first, guint64 *n)
{
  *first = g_array_index (self->extents, PsExtent, index).first_slot;
  *n = g_array_index (self->extents, PsExtent, index).n_slots;
}

PsRecord
ps_file_record_at (const PsFile *self, const guint8 *data)
{
  return ps_record_at (data, self->swap);
}

guint32
ps_file_find_cgroup (const PsFile *self, guint64 id)
{
  guint32 index = ps_id_map_get (&self->cgroup_of_id, id);

  return index != PS_NONE ? index + 1 : 0;
}

const char *
ps_file_get_cgroup_path (const PsFile *self, guint32 number)
{
  return number > 0 ? self->cgroups->pdata[number - 1] : NULL;
}
