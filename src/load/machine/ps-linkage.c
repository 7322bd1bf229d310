#include "ps-linkage.h"

#include "ps-key-table.h"

/* No process has more libraries, but a compiler at run time can make any number of mappings. */
#define MAX_MAPPINGS 4096

struct _PsLinkage
{
  const PsMachine *machine;
  const PsObjects *objects;
  PsUnwindTables *tables;
  const guint8 *hit;

  PsBinaryCode **codes;
  guint8 *opened;
  PsIdMap needs; /* by the pair of objects */
  PsKeyTable questions;
  GPtrArray *answers;
};

PsLinkage *
ps_linkage_new (const PsMachine *machine,
                const PsObjects *objects,
                PsUnwindTables *tables,
                const guint8 *hit)
{
  PsLinkage *self = g_new (PsLinkage, 1);
  guint32 n = ps_objects_get_n (objects);

  *self =
      (PsLinkage){ machine, objects, tables, hit, g_new0 (PsBinaryCode *, n), g_new0 (guint8, n) };
  self->answers = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  return self;
}

void
ps_linkage_free (PsLinkage *self)
{
  for (guint32 i = 0; i < ps_objects_get_n (self->objects); i++)
    g_clear_pointer (&self->codes[i], ps_binary_code_free);
  g_free (self->codes);
  g_free (self->opened);
  ps_id_map_clear (&self->needs);
  ps_key_table_clear (&self->questions);
  g_ptr_array_unref (self->answers);
  g_free (self);
}

PsBinaryCode *
ps_linkage_get_code (PsLinkage *self, guint32 object)
{
  if (object == PS_NONE)
    return NULL;

  if (!self->opened[object])
    {
      const PsObject *it = ps_objects_get (self->objects, object);

      if (it->kind == PS_DSO_FILE && it->binary != NULL)
        self->codes[object] = ps_binary_code_new (self->tables, it->binary);
      self->opened[object] = TRUE;
    }
  return self->codes[object];
}

/* Opening a binary may mean a download, so those that never ran and are not linked are left out. */
static gboolean
may_define (PsLinkage *self, guint32 caller, guint32 object)
{
  const PsObject *it = ps_objects_get (self->objects, object);
  guint32 needs;

  /* The vdso has names of the C library's, but nothing is bound to them. */
  if (it->kind != PS_DSO_FILE || it->path[0] == '[')
    return FALSE;
  if (self->hit[object])
    return TRUE;

  needs = ps_id_map_get (&self->needs, ps_pair (caller, object));
  if (needs == PS_NONE)
    needs = ps_id_map_intern (&self->needs, ps_pair (caller, object),
                              ps_binary_code_needs (self->codes[caller], it->name));
  return needs;
}

static void
add_definitions (PsBinaryCode *code,
                 const PsMapping *mapping,
                 const char *name,
                 GArray *definitions)
{
  const GArray *versions = ps_binary_code_get_exports (code, name);

  for (guint i = 0; i < versions->len; i++)
    {
      PsDefinition found = { mapping->object, 0, g_array_index (versions, PsCallee, i) };
      guint64 offset;

      if (ps_binary_code_get_offset (code, found.callee.address, &offset) &&
          offset - mapping->page_offset < mapping->end - mapping->start)
        {
          found.bias = mapping->start + (offset - mapping->page_offset) - found.callee.address;
          g_array_append_val (definitions, found);
        }
    }
}

static GArray *
search_space (PsLinkage *self, guint32 space, guint32 caller, const char *name)
{
  const PsMapping *mapping = ps_machine_next_code (self->machine, space, 0);
  GArray *definitions = g_array_new (FALSE, FALSE, sizeof (PsDefinition));
  gboolean saw_all = TRUE;

  for (guint n = 0; mapping != NULL && n < MAX_MAPPINGS; n++)
    {
      if (may_define (self, caller, mapping->object))
        {
          PsBinaryCode *code = ps_linkage_get_code (self, mapping->object);

          if (code != NULL)
            add_definitions (code, mapping, name, definitions);
          saw_all &= code != NULL;
        }
      mapping = ps_machine_next_code (self->machine, space, mapping->end);
    }

  for (guint i = 0; i < definitions->len; i++)
    g_array_index (definitions, PsDefinition, i).callee.is_assumed =
        !saw_all || mapping != NULL || definitions->len > 1;
  return definitions;
}

void
ps_linkage_find_definitions (
    PsLinkage *self, guint32 space, guint32 caller, const char *name, GArray *definitions)
{
  guint32 id = ps_key_table_intern (&self->questions, (PsKey){ (guintptr) name, 0, space, caller });
  const GArray *answer;

  if (id == self->answers->len)
    g_ptr_array_add (self->answers, search_space (self, space, caller, name));
  answer = self->answers->pdata[id];
  g_array_append_vals (definitions, answer->data, answer->len);
}
