#include "ps-unit.h"

#include <dwarf.h>

#include "ps-die-walk.h"
#include "ps-id-map.h"

/* A function's body, or an inlined copy, that holds an address that was asked about. */
typedef struct
{
  const PsSubprogram *origin;
  guint32 parent; /* PS_NONE for a body */
  guint32 n_frames;
  guint depth; /* in the walk */
  const char *call_file;
  guint32 call_line;
} Scope;

typedef struct
{
  PsUnitQuery *unit;
  const guint8 *section_end;
  GArray *scopes;
  guint32 *innermost;   /* for each address, its Scope or PS_NONE */
  const char **callees; /* for each address */
  guint n_covered;
  gboolean damaged;

  PsLineTable *table;
  PsSourceFrame *places; /* for each address, its own file and line */
  guint next;            /* the first address that is not before the last row */
} Reader;

static Scope *
get_scope (Reader *self, guint32 index)
{
  return &g_array_index (self->scopes, Scope, index);
}

/* Moves the addresses that @die holds from scope @parent to the one that is added next. */
static guint
claim (Reader *self, Dwarf_Die *die, guint32 parent)
{
  const PsUnitQuery *unit = self->unit;
  Dwarf_Addr base = 0, start, end;
  ptrdiff_t at = 0;
  guint n = 0;

  while ((at = unit->split != NULL
                   ? ps_split_unit_ranges (unit->split, die, at, &base, &start, &end)
                   : dwarf_ranges (die, at, &base, &start, &end)) > 0)
    for (guint i = ps_addresses_from (&unit->addresses, start);
         i < unit->addresses.n && unit->addresses.values[i] < end; i++)
      if (self->innermost[i] == parent && ps_dwarf_image_is_live (unit->image, start))
        {
          self->innermost[i] = self->scopes->len;
          n++;
        }

  self->damaged |= at < 0;
  return n;
}

static guint32
add_scope (Reader *self, Dwarf_Die *die, guint32 parent, guint depth)
{
  Scope scope = { ps_subprograms_get (self->unit->origins, die), parent, 1, depth };
  Dwarf_Attribute attribute;
  Dwarf_Word line = 0;

  if (parent != PS_NONE)
    scope.n_frames += get_scope (self, parent)->n_frames;
  if (parent != PS_NONE && self->unit->with_lines)
    {
      dwarf_formudata (dwarf_attr (die, DW_AT_call_line, &attribute), &line);
      scope.call_line = line;
      scope.call_file = ps_subprograms_get_file (self->unit->origins,
                                                 dwarf_attr (die, DW_AT_call_file, &attribute));
    }

  g_array_append_val (self->scopes, scope);
  return self->scopes->len - 1;
}

static void
read_call (Reader *self, Dwarf_Die *die, gboolean is_gnu)
{
  const PsAddresses *addresses = &self->unit->addresses;
  Dwarf_Attribute attribute;
  Dwarf_Addr end;
  Dwarf_Die callee;
  guint i;

  if (dwarf_formaddr (dwarf_attr (die, is_gnu ? DW_AT_low_pc : DW_AT_call_return_pc, &attribute),
                      &end) != 0)
    return;

  i = ps_addresses_from (addresses, end - 1);
  if (i < addresses->n && addresses->values[i] == end - 1 &&
      ps_dwarf_image_follow (
          self->unit->image,
          dwarf_attr (die, is_gnu ? DW_AT_abstract_origin : DW_AT_call_origin, &attribute),
          &callee))
    self->callees[i] = ps_subprograms_get_symbol (self->unit->origins, &callee);
}

static void
read_body (Reader *self, Dwarf_Die *die)
{
  guint32 current = add_scope (self, die, PS_NONE, 0);
  gboolean descend = TRUE;
  PsDieWalk walk;

  ps_die_walk_start (&walk, die, self->section_end);
  while (ps_die_walk_next (&walk, descend))
    {
      int tag = dwarf_tag (&walk.die);

      while (get_scope (self, current)->depth >= walk.depth)
        current = get_scope (self, current)->parent;

      /* The ranges of a block are not always those of all that is in it. */
      descend = tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
      if (tag == DW_TAG_inlined_subroutine && claim (self, &walk.die, current) > 0)
        {
          current = add_scope (self, &walk.die, current, walk.depth);
          descend = TRUE;
        }
      else if (self->unit->with_callees && (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site))
        read_call (self, &walk.die, tag == DW_TAG_GNU_call_site);
    }
  self->damaged |= walk.damaged;
}

/* How far down to look for bodies. Most of a C++ unit is types, which seldom hold any. */
typedef enum
{
  REACH_TOP,
  REACH_NAMESPACES,
  REACH_ALL,
} Reach;

static void
find_bodies (Reader *self, Dwarf_Die *root, Reach reach)
{
  gboolean descend = TRUE;
  PsDieWalk walk;

  ps_die_walk_start (&walk, root, self->section_end);
  while (self->n_covered < self->unit->addresses.n && ps_die_walk_next (&walk, descend))
    {
      int tag = dwarf_tag (&walk.die);
      guint n;

      descend = reach == REACH_ALL ||
                (reach == REACH_NAMESPACES && (tag == DW_TAG_namespace || tag == DW_TAG_module));
      if (tag == DW_TAG_subprogram &&
          (dwarf_hasattr (&walk.die, DW_AT_low_pc) || dwarf_hasattr (&walk.die, DW_AT_ranges)) &&
          (n = claim (self, &walk.die, PS_NONE)) > 0)
        {
          self->n_covered += n;
          read_body (self, &walk.die);
        }
    }
  self->damaged |= walk.damaged;
}

static void
on_row (guint64 start, guint64 end, guint64 file, guint32 line, gpointer data)
{
  Reader *self = data;
  const PsAddresses *addresses = &self->unit->addresses;
  guint i = self->next;

  if ((i > 0 && addresses->values[i - 1] >= start) ||
      (i < addresses->n && addresses->values[i] < start))
    i = ps_addresses_from (addresses, start);

  for (; i < addresses->n && addresses->values[i] < end; i++)
    if (self->places[i].file == NULL)
      self->places[i] = (PsSourceFrame){ NULL, ps_line_table_get_file (self->table, file), line };
  self->next = i;
}

static guint
write_frames (Reader *self, guint index, PsSourceFrame *frames)
{
  PsSourceFrame frame = self->places[index];
  guint n = 0;

  for (guint32 at = self->innermost[index]; at != PS_NONE; at = get_scope (self, at)->parent)
    {
      const Scope *scope = get_scope (self, at);

      /* An inlined function whose name is lost is counted with its caller. */
      frame.origin = scope->origin;
      if (scope->origin != NULL || scope->parent == PS_NONE)
        frames[n++] = frame;
      frame = (PsSourceFrame){ NULL, scope->call_file, scope->call_line };
    }

  if (n == 0)
    frames[n++] = frame;
  return n;
}

PsSourceFrame *
ps_unit_resolve (PsUnitQuery *self, gboolean *damaged)
{
  guint n = self->addresses.n;
  PsCursor info =
      ps_dwarf_image_cursor (self->split != NULL ? self->split->image : self->image, PS_DWARF_INFO);
  Dwarf_Die root = self->split != NULL ? self->split->die : self->die;
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (Scope));
  g_autofree guint32 *innermost = g_new (guint32, n);
  g_autofree PsSourceFrame *places = g_new0 (PsSourceFrame, n);
  g_autofree const char **callees = g_new0 (const char *, n);
  Reader reader = { self, info.data + info.size, scopes, innermost, callees, .places = places };
  Dwarf_Attribute attribute;
  const char *producer = dwarf_formstring (dwarf_attr (&root, DW_AT_producer, &attribute));
  PsSourceFrame *frames;
  gsize n_frames = 0;

  /* GCC puts bodies at the top, but for those of local classes and nested functions. */
  memset (innermost, 0xff, sizeof (guint32) * n);
  find_bodies (&reader, &root,
               producer != NULL && g_str_has_prefix (producer, "GNU C") ? REACH_TOP
                                                                        : REACH_NAMESPACES);
  find_bodies (&reader, &root, REACH_ALL);

  if (self->with_lines &&
      (reader.table = ps_subprograms_get_line_table (self->origins, self->die.cu)) != NULL)
    ps_line_table_for_each_row (reader.table, on_row, &reader);

  for (guint i = 0; i < n; i++)
    n_frames += innermost[i] != PS_NONE ? get_scope (&reader, innermost[i])->n_frames : 1;
  frames = g_new (PsSourceFrame, n_frames);

  n_frames = 0;
  for (guint i = 0; i < n; i++)
    {
      self->stacks[i] = (PsSourceStack){ frames + n_frames,
                                         write_frames (&reader, i, frames + n_frames), callees[i] };
      n_frames += self->stacks[i].n_frames;
    }

  *damaged = reader.damaged;
  return frames;
}
