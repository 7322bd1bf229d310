#include "ps-kallsyms.h"

#include <string.h>

#include "ps-alloc.h"
#include "ps-list-file.h"
#include "ps-list-names.h"
#include "ps-sort.h"

#define PAGE_SIZE_MIN 4096
#define USUAL_LINE_LENGTH 40

/* A wider gap between two symbols is not code: the next one starts another part of the kernel. */
#define MAX_SYMBOL_SIZE (1 << 20)

/* Names are offsets into the text, and a name's type letter is two bytes before it. */
typedef struct
{
  guint64 address;
  guint32 name;
  guint32 module; /* zero for the kernel itself */
} Symbol;

struct _PsKallsyms
{
  char *text;
  Symbol *symbols; /* by address; data symbols too, since they end the code before them */
  guint n;
  gboolean has_code, has_zeros;
};

static const char *
get_name (const PsKallsyms *self, const Symbol *symbol)
{
  return self->text + symbol->name;
}

static gboolean
is_code (const PsKallsyms *self, const Symbol *symbol)
{
  char type = get_name (self, symbol)[-2] | 0x20;

  return type == 't' || type == 'w';
}

static gboolean
is_in_module (const PsKallsyms *self, const Symbol *symbol, const char *module)
{
  if (module == NULL || symbol->module == 0)
    return symbol->module == 0 && (module == NULL || strcmp (module, PS_KALLSYMS_ANY) == 0);

  /* BPF programs come and go at the same addresses; the recording itself names those. */
  if (strcmp (module, PS_KALLSYMS_ANY) == 0)
    return strcmp (self->text + symbol->module, "bpf") != 0;
  return strcmp (self->text + symbol->module, module) == 0;
}

static gboolean
parse_line (char *text, char *line, Symbol *symbol)
{
  char *rest;

  if (!ps_list_file_read_hex (&line, &symbol->address) || line[0] == '\0' ||
      (line[1] != ' ' && line[1] != '\t'))
    return FALSE;

  /* Absolute symbols are no places, and Arm's mapping symbols and local labels are no functions. */
  if ((line[0] | 0x20) == 'a' || line[2] == '$' || (line[2] == '.' && line[3] == 'L'))
    return FALSE;

  symbol->name = line + 2 - text;
  symbol->module = 0;
  rest = line + 2 + strcspn (line + 2, " \t");
  if (*rest != '\0')
    {
      *rest++ = '\0';
      rest += strspn (rest, " \t");
      if (*rest == '[')
        {
          rest[strcspn (rest, "]")] = '\0';
          symbol->module = rest + 1 - text;
        }
    }
  return line[2] != '\0';
}

static int
compare_addresses (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const Symbol *) a)->address, ((const Symbol *) b)->address);
}

PsKallsyms *
ps_kallsyms_new (char *text, gsize size)
{
  PsKallsyms *self = g_new0 (PsKallsyms, 1);
  gboolean sorted = TRUE;
  guint64 previous = 0;
  gsize room = size / USUAL_LINE_LENGTH + 1;
  char *at = text;
  char *line;

  g_assert (size <= PS_LIST_FILE_MAX_SIZE);

  self->text = text;
  self->symbols = ps_new_large (room, sizeof (Symbol));
  while ((line = ps_list_file_next_line (&at, text + size)) != NULL)
    {
      Symbol symbol;

      if (!parse_line (text, line, &symbol))
        continue;

      self->has_zeros |= symbol.address == 0;
      if (symbol.address == 0)
        continue;

      self->has_code |= is_code (self, &symbol);
      sorted &= symbol.address >= previous;
      previous = symbol.address;
      if (self->n == room)
        {
          room *= 2;
          self->symbols = g_renew (Symbol, self->symbols, room);
        }
      self->symbols[self->n++] = symbol;
    }

  if (!sorted)
    ps_sort (self->symbols, self->n, sizeof (Symbol), compare_addresses, NULL);
  return self;
}

void
ps_kallsyms_free (PsKallsyms *self)
{
  g_free (self->symbols);
  g_free (self->text);
  g_free (self);
}

gboolean
ps_kallsyms_has_code (const PsKallsyms *self)
{
  return self->has_code;
}

gboolean
ps_kallsyms_is_hidden (const PsKallsyms *self)
{
  return self->has_zeros && !self->has_code;
}

gboolean
ps_kallsyms_find_symbol (const PsKallsyms *self, const char *name, guint64 *address)
{
  for (guint i = 0; i < self->n; i++)
    {
      const Symbol *symbol = &self->symbols[i];

      if (symbol->module == 0 && strcmp (get_name (self, symbol), name) == 0)
        {
          *address = symbol->address;
          return TRUE;
        }
    }
  return FALSE;
}

gboolean
ps_kallsyms_find_module (const PsKallsyms *self, const char *module, guint64 *address)
{
  for (guint i = 0; i < self->n; i++)
    {
      const Symbol *symbol = &self->symbols[i];

      if (is_in_module (self, symbol, module) && is_code (self, symbol))
        {
          *address = symbol->address;
          return TRUE;
        }
    }
  return FALSE;
}

/* The linker's names for the ends of the kernel's code, after which there is none. */
static gboolean
is_end_of_code (const char *name)
{
  return strcmp (name, "_etext") == 0 || strcmp (name, "_einittext") == 0;
}

static gboolean
is_section_mark (const char *name)
{
  return strcmp (name, "_text") == 0 || strcmp (name, "_stext") == 0 ||
         strcmp (name, "_sinittext") == 0 || is_end_of_code (name) ||
         (g_str_has_prefix (name, "__") &&
          (g_str_has_suffix (name, "_start") || g_str_has_suffix (name, "_end")));
}

/* Among the names of one address, the highest rank is the one that people know the code by. */
static int
rank_alias (const PsKallsyms *self, const Symbol *symbol)
{
  const char *name = get_name (self, symbol);
  gboolean is_generic = strcmp (name, "init_module") == 0 || strcmp (name, "cleanup_module") == 0 ||
                        g_str_has_prefix (name, "__ia32_") || g_str_has_prefix (name, "__pi_");
  int binding = name[-2] == 'T' ? 2 : name[-2] == 't' ? 1 : 0;

  if (!is_code (self, symbol))
    return 0;
  if (is_section_mark (name))
    return 1;
  return (is_generic ? 100 : 200) + binding * 10 - MIN (strspn (name, "_"), 9);
}

/* The index of the first symbol above @address. */
static guint
find_next (const PsKallsyms *self, guint64 address)
{
  const Symbol *symbols = self->symbols;
  guint next = 0;

  for (guint high = self->n; next < high;)
    {
      guint middle = next + (high - next) / 2;

      if (symbols[middle].address <= address)
        next = middle + 1;
      else
        high = middle;
    }
  return next;
}

/* A kernel built without KALLSYMS_ALL lists no variables, but still has some of these. */
static gboolean
is_data_mark (const char *name)
{
  static const char *const ends[] = { "_sdata",     "_edata",     "_end",
                                      "__bss_stop", "__brk_base", "__brk_limit" };

  for (guint i = 0; i < G_N_ELEMENTS (ends); i++)
    if (strcmp (name, ends[i]) == 0)
      return TRUE;
  return is_section_mark (name) || g_str_has_prefix (name, "__start_") ||
         g_str_has_prefix (name, "__stop_") || g_str_has_prefix (name, "__end_") ||
         (g_str_has_prefix (name, "__") && g_str_has_suffix (name, "_begin"));
}

gboolean
ps_kallsyms_find_variable (const PsKallsyms *self,
                           const char *module,
                           guint64 address,
                           PsDataSymbol *variable)
{
  const Symbol *symbols = self->symbols;
  guint next = find_next (self, address);

  for (guint i = next;
       next < self->n && i > 0 && symbols[i - 1].address == symbols[next - 1].address; i--)
    {
      const Symbol *symbol = &symbols[i - 1];

      *variable = (PsDataSymbol){ symbol->address, symbols[next].address - symbol->address,
                                  get_name (self, symbol) };
      if (!is_code (self, symbol) && !is_data_mark (variable->symbol) &&
          is_in_module (self, symbol, module) &&
          is_in_module (self, &symbols[next],
                        symbol->module != 0 ? self->text + symbol->module : NULL) &&
          variable->size <= MAX_SYMBOL_SIZE)
        return TRUE;
    }
  return FALSE;
}

/* The best name for @address and the size of what it names, or NULL. */
static const Symbol *
find_code (const PsKallsyms *self, const char *module, guint64 address, guint64 *size)
{
  const Symbol *symbols = self->symbols;
  const Symbol *best = NULL;
  guint next = find_next (self, address);

  for (guint i = next; i > 0 && symbols[i - 1].address == symbols[next - 1].address; i--)
    if (is_in_module (self, &symbols[i - 1], module) &&
        (best == NULL || rank_alias (self, &symbols[i - 1]) >= rank_alias (self, best)))
      best = &symbols[i - 1];
  if (best == NULL || !is_code (self, best) || is_end_of_code (get_name (self, best)))
    return NULL;

  /* Where the last function of a part ends is not known; it gets the page after its own. */
  *size = next < self->n ? symbols[next].address - best->address : G_MAXUINT64;
  if (*size > MAX_SYMBOL_SIZE ||
      !is_in_module (self, &symbols[next], best->module != 0 ? self->text + best->module : NULL))
    *size = MIN (*size, 2 * PAGE_SIZE_MIN - best->address % PAGE_SIZE_MIN);
  return address - best->address < *size ? best : NULL;
}

/* C names have no dots, so one starts the compiler's ending for a piece or a copy, such as .cold.
 */
static guint32
intern_function (PsListNames *names, PsIdMap *bodies, const char *symbol)
{
  const char *dot = strchr (symbol + 1, '.');
  g_autofree char *name = dot != NULL ? g_strndup (symbol, dot - symbol) : NULL;
  guint32 function = ps_list_names_intern_function (names, name != NULL ? name : symbol);

  if (dot != NULL)
    return function;
  if (ps_id_map_get (bodies, function) != PS_NONE)
    return ps_list_names_add_function (names, symbol);

  ps_id_map_set (bodies, function, function);
  return function;
}

PsNames *
ps_kallsyms_resolve (
    const PsKallsyms *self, const char *module, guint64 shift, const guint64 *addresses, guint n)
{
  g_auto (PsIdMap) bodies = { 0 }; /* the functions whose main piece has been seen */
  PsNamedFrame frame = { PS_NONE, PS_NONE, 0 };
  const Symbol *symbol = NULL;
  PsListNames names;
  guint64 size = 0;

  ps_list_names_init (&names);
  for (guint i = 0; i < n; i++)
    {
      guint64 address = addresses[i] - shift;

      if (symbol == NULL || address - symbol->address >= size)
        {
          symbol = find_code (self, module, address, &size);
          if (symbol != NULL)
            frame.function = intern_function (&names, &bodies, get_name (self, symbol));
        }

      if (symbol != NULL)
        ps_list_names_add_address (&names, address, symbol->address, size, frame);
      else
        ps_names_add_unknown (names.names, address);
    }
  return ps_list_names_finish (&names);
}
