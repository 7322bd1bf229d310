#include "config.h"

#include <glib/gi18n.h>

#include "ps-file-private.h"
#include "ps-text.h"

static void
parse_flags (PsAttr *self, guint64 flags, gboolean swap)
{
  self->inherit = ps_bit_field (flags, swap, 1, 1);
  self->exclude_user = ps_bit_field (flags, swap, 4, 1);
  self->exclude_kernel = ps_bit_field (flags, swap, 5, 1);
  self->exclude_hv = ps_bit_field (flags, swap, 6, 1);
  self->freq = ps_bit_field (flags, swap, 10, 1);
  self->precise_ip = ps_bit_field (flags, swap, 15, 2);
  self->sample_id_all = ps_bit_field (flags, swap, 18, 1);
  self->exclude_host = ps_bit_field (flags, swap, 19, 1);
  self->exclude_guest = ps_bit_field (flags, swap, 20, 1);
  self->exclude_callchain_kernel = ps_bit_field (flags, swap, 21, 1);
  self->exclude_callchain_user = ps_bit_field (flags, swap, 22, 1);
  self->use_clockid = ps_bit_field (flags, swap, 25, 1);
  self->context_switch = ps_bit_field (flags, swap, 26, 1);
  self->write_backward = ps_bit_field (flags, swap, 27, 1);
  self->defer_callchain = ps_bit_field (flags, swap, 38, 1);
}

/* An old attr ends early, and the cursor gives zero for what it lacks, as the kernel assumes. */
static void
parse (PsAttr *self, PsCursor *bytes)
{
  self->type = ps_cursor_u32 (bytes);
  ps_cursor_take (bytes, 4); /* size */
  self->config = ps_cursor_u64 (bytes);
  self->sample_period = ps_cursor_u64 (bytes);
  self->sample_type = ps_cursor_u64 (bytes);
  self->read_format = ps_cursor_u64 (bytes);
  parse_flags (self, ps_cursor_u64 (bytes), bytes->swap);
  ps_cursor_take (bytes, 4); /* wakeup_events */
  self->bp_type = ps_cursor_u32 (bytes);
  self->config1 = ps_cursor_u64 (bytes);
  self->config2 = ps_cursor_u64 (bytes);
  self->branch_sample_type = ps_cursor_u64 (bytes);
  self->sample_regs_user = ps_cursor_u64 (bytes);
  self->sample_stack_user = ps_cursor_u32 (bytes);
  self->clockid = (gint32) ps_cursor_u32 (bytes);
  self->sample_regs_intr = ps_cursor_u64 (bytes);
  ps_cursor_take (bytes, 4); /* aux_watermark */
  self->sample_max_stack = ps_cursor_u16 (bytes);
}

PsAttr *
ps_file_add_attr (PsFile *self, PsCursor bytes, GError **error)
{
  PsAttr *attr;

  if (self->table.attrs->len == PS_MAX_ATTRS)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                   _ ("“%s” has more than %u events, which is over the limit"), self->display_name,
                   PS_MAX_ATTRS);
      return NULL;
    }

  attr = g_new0 (PsAttr, 1);
  parse (attr, &bytes);
  attr->index = attr->leader = self->table.attrs->len;
  attr->name = ps_attr_make_name (attr);
  self->any_reads |= (attr->sample_type & PERF_SAMPLE_READ) != 0;
  g_ptr_array_add (self->table.attrs, attr);
  return attr;
}

gboolean
ps_file_add_id (PsFile *self, const PsAttr *attr, guint64 id, GError **error)
{
  if (self->table.attr_of_id.n == PS_MAX_IDS)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                   _ ("“%s” has more than %u event ids, which is over the limit"),
                   self->display_name, PS_MAX_IDS);
      return FALSE;
    }

  ps_id_map_set (&self->table.attr_of_id, id, attr->index);
  return TRUE;
}

/* A config and its name. Without the attr's type that is ambiguous, so only tracepoints use it. */
void
ps_file_add_event_type (PsFile *self, PsCursor entry)
{
  guint64 config = ps_cursor_u64 (&entry);
  gsize left = ps_cursor_left (&entry);
  const char *name = (const char *) ps_cursor_take (&entry, left);

  if (left > 0 && g_hash_table_size (self->tracepoint_names) < PS_MAX_ATTRS)
    g_hash_table_replace (self->tracepoint_names, g_memdup2 (&config, sizeof config),
                          g_strndup (name, MIN (left, 64)));
}

/* An empty name leaves the old one. */
void
ps_attr_set_name (PsAttr *self, const char *bytes, gssize length)
{
  if (bytes == NULL || length == 0 || bytes[0] == '\0')
    return;

  g_free (self->name);
  self->name = ps_text_sanitize (bytes, length);
}

void
ps_attr_free (PsAttr *self)
{
  g_free (self->name);
  g_free (self->pmu);
  g_free (self);
}
