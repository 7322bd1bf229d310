/* Names a futex after the variable that holds it. perf does not record the mappings of data, but a
 * binary's data lies at a fixed distance above its code. */

#include "ps-load-private.h"

#include <gelf.h>

#include "ps-demangle.h"
#include "ps-sort.h"

/* No variable is further than this from its binary's code. */
#define MAX_DISTANCE G_GUINT64_CONSTANT (0x80000000)

typedef struct
{
  guint64 start, size;
  const char *name;
} Variable;

typedef struct
{
  Elf *code, *debug;
  GArray *variables; /* by address */
} Image;

static void
image_free (gpointer data)
{
  Image *self = data;

  elf_end (self->code);
  elf_end (self->debug);
  g_array_unref (self->variables);
  g_free (self);
}

/* Returns whether @elf has a full symbol table. */
static gboolean
add_variables (GArray *variables, Elf *elf)
{
  gboolean full = FALSE;

  for (Elf_Scn *section = NULL; elf != NULL && (section = elf_nextscn (elf, section)) != NULL;)
    {
      GElf_Shdr header;
      GElf_Sym symbol;
      Elf_Data *data;

      if (gelf_getshdr (section, &header) == NULL ||
          (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) ||
          (data = elf_getdata (section, NULL)) == NULL)
        continue;

      full |= header.sh_type == SHT_SYMTAB;
      for (int i = 1; gelf_getsym (data, i, &symbol) != NULL; i++)
        {
          Variable variable = { symbol.st_value, symbol.st_size };

          if (GELF_ST_TYPE (symbol.st_info) == STT_OBJECT && symbol.st_size > 0 &&
              symbol.st_shndx != SHN_UNDEF &&
              (variable.name = elf_strptr (elf, header.sh_link, symbol.st_name)) != NULL)
            g_array_append_val (variables, variable);
        }
    }

  return full;
}

static int
compare_variables (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const Variable *) a)->start, ((const Variable *) b)->start);
}

static Image *
image_new (PsBinary *binary)
{
  Image *self = g_new0 (Image, 1);

  self->variables = g_array_new (FALSE, FALSE, sizeof (Variable));
  self->code = ps_binary_open_elf (binary, PS_ELF_CODE);
  if (self->code != NULL && !add_variables (self->variables, self->code))
    add_variables (self->variables, self->debug = ps_binary_open_elf (binary, PS_ELF_DEBUG));
  ps_sort (self->variables->data, self->variables->len, sizeof (Variable), compare_variables, NULL);
  return self;
}

/* What @address was at link time, by the segment that @code maps. */
static gboolean
find_link_address (const Image *self, const PsMapping *code, guint64 *address)
{
  GElf_Phdr segment;

  for (int i = 0; self->code != NULL && gelf_getphdr (self->code, i, &segment) != NULL; i++)
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
        segment.p_offset < code->page_offset + (code->end - code->start) &&
        code->page_offset < segment.p_offset + segment.p_filesz)
      {
        *address += code->page_offset - code->start + segment.p_vaddr - segment.p_offset;
        return TRUE;
      }

  return FALSE;
}

static char *
name_address (const Image *self, guint64 address)
{
  const Variable *variables = (const Variable *) (gpointer) self->variables->data;
  g_autofree char *name = NULL;
  guint low = 0;

  for (guint high = self->variables->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (variables[middle].start <= address)
        low = middle + 1;
      else
        high = middle;
    }

  if (low == 0 || (address -= variables[low - 1].start) >= variables[low - 1].size)
    return NULL;

  name = ps_demangle (variables[low - 1].name, NULL);
  return address == 0 ? g_steal_pointer (&name)
                      : g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", name, address);
}

static const PsMapping *
find_code_below (const PsLoad *self, const PsLock *lock, guint64 time)
{
  PsMoment moment = ps_machine_moment (self->machine, time, G_MAXUINT64);
  guint32 space = ps_machine_get_context (self->machine, lock->pid, lock->pid, moment).code_space;
  const PsMapping *below = NULL;

  /* Halving keeps this short in a process with thousands of libraries. */
  for (guint64 low = lock->address - MIN (lock->address, MAX_DISTANCE), high = lock->address;
       low < high;)
    {
      guint64 middle = low + (high - low) / 2;
      const PsMapping *next = ps_machine_next_code (self->machine, space, middle);

      if (next != NULL && next->start <= lock->address)
        low = (below = next)->end;
      else
        high = middle;
    }

  return below;
}

void
ps_load_name_locks (PsLoad *self, const guint64 *times)
{
  PsProfile *profile = self->profile;
  g_autoptr (GHashTable) images = g_hash_table_new_full (NULL, NULL, NULL, image_free);

  for (guint32 i = 0; i < profile->n_locks && profile->detail > PS_DETAIL_NONE; i++)
    {
      PsLock *lock = &profile->locks[i];
      const PsMapping *code = lock->pid > 0 ? find_code_below (self, lock, times[i]) : NULL;
      PsBinary *binary = code != NULL ? ps_objects_get (self->objects, code->object)->binary : NULL;
      guint64 address = lock->address;
      g_autofree char *name = NULL;
      Image *image;

      if (binary == NULL)
        continue;

      if ((image = g_hash_table_lookup (images, binary)) == NULL)
        g_hash_table_insert (images, binary, image = image_new (binary));
      if (find_link_address (image, code, &address) &&
          (name = name_address (image, address)) != NULL)
        lock->name = ps_load_keep_text (self, name);
    }
}
