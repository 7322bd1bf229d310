#include "config.h"

#include "ps-disassembler.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <string.h>
#include <unistd.h>

#include "ps-child.h"
#include "ps-code-excerpt.h"
#include "ps-labels.h"
#include "ps-sort.h"
#include "ps-text.h"

/* objdump is handed an open file, so it reads the very bytes whose build id was checked, and no
 * path from a recording reaches its arguments. */
#define CHILD_FD 3
#define CHILD_PATH "/proc/self/fd/3"

#define MNEMONIC_WIDTH 7
#define SWITCH_REACH 6 /* instructions from the look-up in a table to the jump */

typedef struct
{
  PsDisassembly *result;
  const PsElfFile *file;
  const char *machine; /* NULL when it is not in the table */
  GPtrArray *programs; /* best first */
  PsSyntax syntax;
  int excerpt;       /* or -1, when objdump reads the whole file and gives the labels */
  GArray *unlabeled; /* PsKeyed: the address that an instruction's text ends in, and its index */
  GCancellable *cancellable;
} Run;

static const struct
{
  guint16 elf_machine;
  const char *name;
  const char *triplets[3];
} machines[] = {
  { EM_X86_64, "x86_64", { "x86_64-linux-gnu" } },
  { EM_386, "i686", { "i686-linux-gnu", "x86_64-linux-gnu" } },
  { EM_AARCH64, "aarch64", { "aarch64-linux-gnu" } },
  { EM_ARM, "arm", { "arm-linux-gnueabihf", "arm-linux-gnueabi", "arm-linux-gnu" } },
  { EM_PPC64, "ppc64", { "powerpc64le-linux-gnu", "powerpc64-linux-gnu" } },
  { EM_PPC, "ppc", { "powerpc-linux-gnu", "powerpc64-linux-gnu" } },
  { EM_S390, "s390x", { "s390x-linux-gnu" } },
  { EM_RISCV, "riscv64", { "riscv64-linux-gnu" } },
  { EM_MIPS, "mips", { "mips64el-linux-gnuabi64", "mipsel-linux-gnu", "mips-linux-gnu" } },
  { 258 /* EM_LOONGARCH */, "loongarch64", { "loongarch64-linux-gnu" } },
};

static void
add_if_installed (Run *self, const char *name)
{
  char *path = g_find_program_in_path (name);

  if (path != NULL)
    g_ptr_array_add (self->programs, path);
}

static void
find_programs (Run *self, const char *objdump)
{
  for (guint i = 0; i < G_N_ELEMENTS (machines); i++)
    {
      if (machines[i].elf_machine != self->file->header.e_machine)
        continue;

      self->machine = machines[i].name;
      for (guint k = 0; k < G_N_ELEMENTS (machines[i].triplets) && machines[i].triplets[k]; k++)
        {
          g_autofree char *name = g_strconcat (machines[i].triplets[k], "-objdump", NULL);

          add_if_installed (self, name);
        }
    }

  add_if_installed (self, "objdump");
  add_if_installed (self, "llvm-objdump");

  if (objdump != NULL && *objdump != '\0')
    {
      g_ptr_array_set_size (self->programs, 0);
      g_ptr_array_add (self->programs, g_strdup (objdump));
    }
}

/* The programs pad with tabs and spaces in their own ways. This lines the operands up. */
static void
tidy_instruction (GString *out, const char *text)
{
  g_auto (GStrv) words = g_strsplit_set (text, " \t\r", -1);
  guint n = 0;

  g_string_truncate (out, 0);
  for (char **word = words; *word != NULL; word++)
    {
      if (**word == '\0')
        continue;

      while (n == 1 && out->len < MNEMONIC_WIDTH)
        g_string_append_c (out, ' ');
      if (n++ > 0)
        g_string_append_c (out, ' ');
      ps_text_append_sanitized (out, *word, -1);
    }
}

/* Where the hexadecimal number that ends at @end starts, or NULL when that word is something else.
 */
static const char *
find_number (const char *text, const char *end)
{
  const char *digits = end;

  while (digits > text && g_ascii_isxdigit (digits[-1]))
    digits--;
  if (digits == end)
    return NULL;
  if (digits - text >= 2 && memcmp (digits - 2, "0x", 2) == 0)
    digits -= 2;
  return digits > text && (digits[-1] == ' ' || digits[-1] == ',') ? digits : NULL;
}

/* With symbols, both objdumps end a direct jump with "ADDRESS <symbol>". The same after a comment
 * sign is the address of data. */
static guint64
find_labeled_target (const char *text)
{
  const char *label = strstr (text, " <");
  const char *number = label != NULL ? find_number (text, label) : NULL;

  return number != NULL && g_strstr_len (text, label - text, "# ") == NULL
             ? g_ascii_strtoull (number, NULL, 16)
             : 0;
}

/* Without symbols, an address reads "0x1234". This takes it off the end of a jump or a comment. */
static void
take_address (Run *self, PsDecoded *instruction, GString *text)
{
  gboolean is_jump = instruction->flow == PS_FLOW_CALL || ps_flow_is_jump (instruction->flow);
  const char *end = strstr (text->str, " <");
  const char *number;
  PsKeyed address = { .id = self->result->instructions->len };
  gboolean is_comment;

  if (end != NULL || (is_jump && (end = strstr (text->str, " //")) != NULL))
    g_string_truncate (text, end - text->str);

  number = find_number (text->str, text->str + text->len);
  if (number == NULL || !g_str_has_prefix (number, "0x"))
    return;

  is_comment = number - text->str > 2 && number[-2] == '#';
  if (!is_jump && !is_comment && !g_str_has_prefix (text->str, "adr"))
    return;

  address.key = g_ascii_strtoull (number, NULL, 16);
  if (is_jump && !is_comment)
    instruction->target = address.key;
  g_array_append_val (self->unlabeled, address);
  g_string_truncate (text, number - text->str);
}

static void
add_instruction (Run *self, guint64 address, GString *text)
{
  PsDecoded instruction = { address, .flow = ps_flow_from_text (self->result->arch, text->str) };

  if (self->excerpt >= 0)
    take_address (self, &instruction, text);
  else
    instruction.target = find_labeled_target (text->str);

  instruction.text = g_string_chunk_insert (self->result->strings, text->str);
  g_array_append_val (self->result->instructions, instruction);
}

static gboolean
parse_listing (Run *self, GBytes *output, PsCodeRange range)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gsize size;
  const char *bytes = g_bytes_get_data (output, &size);
  guint64 next = range.start;

  for (gsize at = 0; at < size;)
    {
      const char *newline = memchr (bytes + at, '\n', size - at);
      gsize length = newline != NULL ? (gsize) (newline - bytes) - at : size - at;
      g_autofree char *line = g_strndup (bytes + at, length);
      char *colon;
      guint64 address = g_ascii_strtoull (line, &colon, 16);

      at += length + 1;
      if (colon == line || *colon != ':' || address < next || address - range.start >= range.size)
        continue;

      tidy_instruction (text, colon + 1);
      if (text->len == 0)
        continue;

      add_instruction (self, address, text);
      next = address + 1;
    }

  return next != range.start;
}

static void
add_labels (Run *self, PsBinary *binary)
{
  PsKeyed *uses = (PsKeyed *) self->unlabeled->data;
  g_autofree guint64 *addresses = g_new (guint64, self->unlabeled->len + 1);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GPtrArray) labels = NULL;
  guint n = 0;

  ps_sort_keyed (uses, self->unlabeled->len);
  for (guint i = 0; i < self->unlabeled->len; i++)
    if (n == 0 || addresses[n - 1] != uses[i].key)
      addresses[n++] = uses[i].key;
  labels = ps_labels_find (binary, addresses, n);

  for (guint i = 0, k = 0; i < self->unlabeled->len; i++)
    {
      PsDecoded *instruction = &g_array_index (self->result->instructions, PsDecoded, uses[i].id);
      const char *label;

      k += addresses[k] != uses[i].key;
      /* adrp gives only the page of what is meant. */
      label = g_str_has_prefix (instruction->text, "adrp") ? NULL : labels->pdata[k];
      g_string_printf (text, "%s%" G_GINT64_MODIFIER "x", instruction->text, addresses[k]);
      if (label != NULL)
        g_string_append_printf (text, " <%s>", label);
      instruction->text = g_string_chunk_insert (self->result->strings, text->str);

      if (label != NULL && instruction->flow == PS_FLOW_CALL && ps_function_never_returns (label))
        instruction->flow = PS_FLOW_END;
    }
}

/* An indirect jump is otherwise a tail call. */
static void
find_switches (PsDisassembly *self)
{
  PsDecoded *all = (PsDecoded *) self->instructions->data;

  for (guint i = 0; i < self->instructions->len; i++)
    for (guint back = 0;
         all[i].flow == PS_FLOW_JUMP && all[i].target == 0 && back <= MIN (i, SWITCH_REACH) &&
         (back == 0 || all[i - back].flow <= PS_FLOW_PADDING);
         back++)
      if (ps_text_indexes_table (self->arch, all[i - back].text))
        all[i].flow = PS_FLOW_SWITCH;
}

static GSubprocess *
spawn (Run *self, const char *program, PsCodeRange range, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autofree char *start =
      g_strdup_printf ("--start-address=0x%" G_GINT64_MODIFIER "x", range.start);
  g_autofree char *stop =
      g_strdup_printf ("--stop-address=0x%" G_GINT64_MODIFIER "x", range.start + range.size);
  gboolean intel = self->syntax == PS_SYNTAX_INTEL && ps_arch_has_two_syntaxes (self->result->arch);
  /* Every section of a kernel module starts at zero, and its addresses are those of .text. */
  const char *section = self->file->header.e_type == ET_REL ? "--section=.text" : "-d";
  const char *argv[] = { program, "-d", "-z",    "-C",       "--no-show-raw-insn",
                         start,   stop, section, CHILD_PATH, intel ? "-Mintel" : NULL,
                         NULL };

  g_subprocess_launcher_setenv (launcher, "LC_ALL", "C", TRUE);
  g_subprocess_launcher_setenv (launcher, "DEBUGINFOD_URLS", "", TRUE);
  g_subprocess_launcher_take_fd (launcher,
                                 self->excerpt >= 0
                                     ? fcntl (self->excerpt, F_DUPFD_CLOEXEC, CHILD_FD + 1)
                                     : ps_elf_file_dup_fd (self->file, CHILD_FD + 1),
                                 CHILD_FD);
  return g_subprocess_launcher_spawnv (launcher, argv, error);
}

static gboolean
run_program (Run *self, const char *program, PsCodeRange range, GError **error)
{
  g_autofree char *shown = ps_text_sanitize (program, -1);
  g_autofree char *complaint = NULL;
  g_autofree char *reason = NULL;
  g_autoptr (GBytes) output = NULL;
  g_autoptr (GBytes) errors = NULL;
  g_autoptr (GError) spawn_error = NULL;
  g_autoptr (GSubprocess) child = spawn (self, program, range, &spawn_error);

  if (child == NULL)
    {
      reason = ps_text_sanitize (spawn_error->message, -1);
      g_set_error (error, PS_ERROR, PS_ERROR_NOT_FOUND, _ ("objdump could not be started: %s"),
                   reason);
      return FALSE;
    }

  if (!ps_child_wait (child, 0, self->cancellable, &output, &errors, error))
    return FALSE;

  if (g_subprocess_get_successful (child) && parse_listing (self, output, range))
    return TRUE;

  if (g_bytes_get_size (errors) == 0)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_FAILED,
                   _ ("“%s” gave no instructions for this function."), shown);
      return FALSE;
    }

  complaint = g_strndup (g_bytes_get_data (errors, NULL), MIN (g_bytes_get_size (errors), 300));
  g_strstrip (complaint);
  reason = ps_text_sanitize (complaint, strcspn (complaint, "\n"));

  if (self->machine != NULL && ps_arch_from_name (self->machine) != ps_arch_of_host ())
    g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                 /* Translators: a program, an architecture such as aarch64, and a message. */
                 _ ("“%s” cannot disassemble this %s binary (%s). Install binutils for that "
                    "architecture, or LLVM."),
                 shown, self->machine, reason);
  else
    g_set_error (error, PS_ERROR, PS_ERROR_FAILED, _ ("“%s” failed: %s"), shown, reason);
  return FALSE;
}

/* A program that fails is not tried again. */
static gboolean
run_any_program (Run *self, PsCodeRange range, GError **error)
{
  for (; self->programs->len > 1; g_ptr_array_remove_index (self->programs, 0))
    if (run_program (self, self->programs->pdata[0], range, NULL))
      return TRUE;
    else if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
      return FALSE;

  return run_program (self, self->programs->pdata[0], range, error);
}

static gboolean
run_ranges (Run *self, const PsCodeRange *ranges, guint n, GError **error)
{
  gboolean done = TRUE;

  /* Elsewhere the symbols and attributes of the file decide how its bytes are read. */
  if (n > 0 && ps_flow_is_known (self->result->arch))
    self->excerpt = ps_code_excerpt_new (self->file, ranges, n);

  if (self->excerpt < 0)
    {
      for (guint i = 0; i < n && done; i++)
        done = run_any_program (self, ranges[i], error);
      return done;
    }

  done = run_any_program (
      self,
      (PsCodeRange){ ranges[0].start, ranges[n - 1].start + ranges[n - 1].size - ranges[0].start },
      error);
  close (self->excerpt);
  return done;
}

PsDisassembly *
ps_disassemble (PsBinary *binary,
                const GArray *ranges,
                PsSyntax syntax,
                const char *objdump,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (PsElfFile) file = ps_binary_ref_file (binary, PS_ELF_CODE);
  g_autoptr (GPtrArray) programs = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) unlabeled = g_array_new (FALSE, FALSE, sizeof (PsKeyed));
  g_autoptr (PsDisassembly) result = g_new0 (PsDisassembly, 1);
  Run self = { result, file, NULL, programs, syntax, -1, unlabeled, cancellable };

  result->instructions = g_array_new (FALSE, FALSE, sizeof (PsDecoded));
  result->strings = g_string_chunk_new (16384);

  if (file == NULL || !ps_elf_file_has_code (file))
    {
      if (ps_binary_get_status (binary)->state == PS_BINARY_MISMATCHED)
        g_set_error_literal (
            error, PS_ERROR, PS_ERROR_CHANGED,
            _ ("The binary is no longer the build that was recorded, so it is not disassembled."));
      else
        g_set_error_literal (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                             _ ("The binary was not found, so it cannot be disassembled."));
      return NULL;
    }

  find_programs (&self, objdump != NULL ? objdump : g_getenv ("PERFSCOPE_OBJDUMP"));
  if (programs->len == 0)
    {
      g_set_error_literal (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                           _ ("objdump is not installed. Install binutils or LLVM to see the "
                              "instructions."));
      return NULL;
    }

  result->arch = self.machine != NULL ? ps_arch_from_name (self.machine) : PS_ARCH_UNKNOWN;
  if (!run_ranges (&self, (const PsCodeRange *) ranges->data, ranges->len, error))
    return NULL;

  find_switches (result);
  add_labels (&self, binary);
  return g_steal_pointer (&result);
}

void
ps_disassembly_free (PsDisassembly *self)
{
  g_array_unref (self->instructions);
  g_string_chunk_free (self->strings);
  g_free (self);
}
