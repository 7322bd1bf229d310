#include "ps-file-info.h"

static void
clear_build_id_entry (gpointer data)
{
  g_free (((PsBuildIdEntry *) data)->path);
}

void
ps_file_info_init (PsFileInfo *self)
{
  *self = (PsFileInfo){ 0 };
  self->build_ids = g_array_new (FALSE, FALSE, sizeof (PsBuildIdEntry));
  g_array_set_clear_func (self->build_ids, clear_build_id_entry);
  self->warnings = g_ptr_array_new_with_free_func (g_free);
}

void
ps_file_info_clear (PsFileInfo *self)
{
  g_free (self->hostname);
  g_free (self->os_release);
  g_free (self->perf_version);
  g_free (self->machine);
  g_free (self->cpu_description);
  g_free (self->cpuid);
  g_strfreev (self->command_line);
  g_array_unref (self->build_ids);
  g_bytes_unref (self->tracing_data);
  g_ptr_array_unref (self->warnings);
}

void
ps_file_info_assign (PsFileInfo *self, const PsFileInfo *from)
{
  ps_file_info_clear (self);
  *self = *from;
  self->hostname = g_strdup (from->hostname);
  self->os_release = g_strdup (from->os_release);
  self->perf_version = g_strdup (from->perf_version);
  self->machine = g_strdup (from->machine);
  self->cpu_description = g_strdup (from->cpu_description);
  self->cpuid = g_strdup (from->cpuid);
  self->command_line = g_strdupv (from->command_line);
  g_array_ref (self->build_ids);
  g_ptr_array_ref (self->warnings);
  if (self->tracing_data != NULL)
    g_bytes_ref (self->tracing_data);
}
