#include "ps-binary-status.h"

#include "ps-text.h"

static GPtrArray *
copy_strings (const GPtrArray *strings)
{
  GPtrArray *copy = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; strings != NULL && i < strings->len; i++)
    g_ptr_array_add (copy, g_strdup (strings->pdata[i]));
  return copy;
}

void
ps_binary_status_copy (PsBinaryStatus *to, const PsBinaryStatus *from)
{
  *to = *from;
  to->path = g_strdup (from->path);
  to->debug_path = g_strdup (from->debug_path);
  to->tried = copy_strings (from->tried);
  to->problems = copy_strings (from->problems);
}

void
ps_binary_status_clear (PsBinaryStatus *self)
{
  g_free (self->path);
  g_free (self->debug_path);
  g_clear_pointer (&self->tried, g_ptr_array_unref);
  g_clear_pointer (&self->problems, g_ptr_array_unref);
  *self = (PsBinaryStatus){ 0 };
}

static gboolean
add_once (GPtrArray **strings, const char *text)
{
  if (*strings == NULL)
    *strings = g_ptr_array_new_with_free_func (g_free);
  if (g_ptr_array_find_with_equal_func (*strings, text, g_str_equal, NULL))
    return FALSE;

  g_ptr_array_add (*strings, g_strdup (text));
  return TRUE;
}

gboolean
ps_binary_status_add_tried (PsBinaryStatus *self, const char *place)
{
  return add_once (&self->tried, place);
}

void
ps_binary_status_add_problem (PsBinaryStatus *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *safe = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  safe = ps_text_sanitize (text, -1);
  add_once (&self->problems, safe);
}
