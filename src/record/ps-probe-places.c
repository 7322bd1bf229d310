#include "config.h"

#include "ps-probe-places.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib/gi18n.h>
#include <string.h>
#include <unistd.h>

#include "ps-demangle.h"
#include "ps-error.h"
#include "ps-text.h"

static gboolean
is_called (const char *symbol, const char *name)
{
  g_autofree char *plain = NULL;

  if (g_str_equal (symbol, name))
    return TRUE;
  /* These are jumped to from within the function, or called by it. */
  if (strstr (symbol, ".cold") != NULL || strstr (symbol, ".part.") != NULL)
    return FALSE;

  plain = ps_demangle (symbol, NULL);
  return g_str_equal (plain, name);
}

static void
add_place (Elf *elf, guint64 address, GArray *places)
{
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr (elf, i, &segment) != NULL; i++)
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
        address - segment.p_vaddr < segment.p_filesz)
      {
        guint64 offset = address - segment.p_vaddr + segment.p_offset;

        for (guint k = 0; k < places->len; k++)
          if (g_array_index (places, guint64, k) == offset)
            return;
        g_array_append_val (places, offset);
        return;
      }
}

static void
search_table (Elf *elf, Elf_Scn *section, guint strings, const char *name, GArray *places)
{
  Elf_Data *data = elf_getdata (section, NULL);
  GElf_Sym symbol;

  for (int i = 0; data != NULL && gelf_getsym (data, i, &symbol) != NULL; i++)
    {
      const char *text = elf_strptr (elf, strings, symbol.st_name);

      if (GELF_ST_TYPE (symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
          text != NULL && is_called (text, name))
        add_place (elf, symbol.st_value, places);
    }
}

/* Returns whether Go built the file. */
static gboolean
search (Elf *elf, const char *name, GArray *places)
{
  gboolean is_go = FALSE;
  size_t names = 0;
  GElf_Shdr header;

  elf_getshdrstrndx (elf, &names);
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    if (gelf_getshdr (section, &header) != NULL)
      {
        is_go |= g_strcmp0 (elf_strptr (elf, names, header.sh_name), ".go.buildinfo") == 0;
        if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
          search_table (elf, section, header.sh_link, name, places);
      }
  return is_go;
}

GArray *
ps_probe_find_places (const char *path, const char *name, GError **error)
{
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autofree char *file = ps_text_sanitize (path, -1);
  g_autofree char *function = ps_text_sanitize (name, -1);
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  gboolean is_go = FALSE;
  Elf *elf;

  if (fd < 0)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_NOT_FOUND, _ ("Cannot read “%s”: %s."), file,
                   g_strerror (errno));
      return NULL;
    }

  elf_version (EV_CURRENT);
  elf = elf_begin (fd, ELF_C_READ, NULL);
  if (elf != NULL && elf_kind (elf) == ELF_K_ELF)
    is_go = search (elf, name, places);
  elf_end (elf);
  close (fd);

  if (is_go)
    g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                 _ ("“%s” is a Go program, which a probe on a return would crash."), file);
  else if (places->len == 0)
    g_set_error (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                 _ ("“%s” has no symbol for a function “%s”. It may be inlined or stripped. If it "
                    "is in another binary, write FUNCTION@PATH."),
                 file, function);
  else
    return g_steal_pointer (&places);
  return NULL;
}
