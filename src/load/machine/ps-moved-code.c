#include "ps-moved-code.h"

#define HUGE_PAGE (2 << 20)

static gboolean
fills_huge_pages (const PsMapping *mapping)
{
  return (mapping->start | mapping->end) % HUGE_PAGE == 0;
}

static gboolean
is_anonymous (const PsObjects *objects, const PsMapping *mapping)
{
  const PsObject *object = ps_objects_get (objects, mapping->object);

  return object->kind == PS_DSO_JIT || g_str_has_prefix (object->path, "//anon") ||
         g_str_has_prefix (object->path, "/anon_hugepage");
}

static gboolean
is_code_of_file (const PsObjects *objects, const PsMapping *mapping)
{
  return mapping != NULL && mapping->executable &&
         ps_objects_get (objects, mapping->object)->kind == PS_DSO_FILE;
}

/* Nothing is recorded when a library is unloaded, and a JIT may then get its addresses. So for a
 * library it takes whole huge pages, or memory that was filled elsewhere and moved here: that keeps
 * its first address as its offset. A program is never unloaded. */
static gboolean
is_copy_of (const PsObject *file, const PsMapping *mapping, const PsSideBand *record)
{
  return fills_huge_pages (mapping) ||
         (g_str_has_prefix (record->name, "//anon") && record->page_offset != 0 &&
          record->page_offset != record->start) ||
         (strstr (file->name, ".so") == NULL && !g_str_has_suffix (file->name, ".node") &&
          !g_str_has_suffix (file->name, ".dll"));
}

gboolean
ps_moved_code_adjust (PsMapping *mapping,
                      const PsSideBand *record,
                      const PsSpaces *spaces,
                      guint32 space,
                      const PsObjects *objects)
{
  const PsMapping whole = *mapping;
  gboolean anonymous = is_anonymous (objects, mapping);
  const PsMapping *old;

  while (anonymous && mapping->start < mapping->end &&
         is_code_of_file (objects, old = ps_spaces_find (spaces, space, mapping->start)) &&
         is_copy_of (ps_objects_get (objects, old->object), &whole, record))
    mapping->page_offset = mapping->start = old->end;

  /* Of a process that was running before it, perf lists in rising order what is there now. The
   * copy then shows as a hole next to what is left of the file's code. */
  if (record->time != 0 || !mapping->executable || mapping->start != whole.start ||
      (old = ps_spaces_find (spaces, space, mapping->start - 1)) == NULL ||
      old->end != mapping->start)
    return mapping->start < mapping->end;

  if (anonymous && fills_huge_pages (mapping) && is_code_of_file (objects, old))
    {
      mapping->object = old->object;
      mapping->page_offset = old->page_offset + (old->end - old->start);
    }
  else if (is_code_of_file (objects, mapping) && old->executable && is_anonymous (objects, old) &&
           fills_huge_pages (old) && old->end - old->start <= mapping->page_offset)
    {
      mapping->page_offset -= old->end - old->start;
      mapping->start = old->start;
    }
  return TRUE;
}
