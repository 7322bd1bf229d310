#include "ps-flow.h"

#include <string.h>

/* The first rule whose mnemonic matches decides. A star at its end stands for any rest. */
typedef struct
{
  const char *mnemonics;
  PsFlow flow;
} Rule;

static const Rule x86_rules[] = {
  { "jmp* ljmp*", PS_FLOW_JUMP },
  { "j* loop* xbegin*", PS_FLOW_CONDITIONAL },
  { "call* lcall*", PS_FLOW_CALL },
  { "ret* lret* iret* sysret* sysexit* ud0* ud1* ud2* hlt int3", PS_FLOW_END },
  { "nop*", PS_FLOW_PADDING },
  { NULL },
};

static const Rule aarch64_rules[] = {
  { "b br braa* brab*", PS_FLOW_JUMP }, { "b.* bc.* cbz cbnz tbz tbnz", PS_FLOW_CONDITIONAL },
  { "bl blr*", PS_FLOW_CALL },          { "ret* eret* brk udf hlt", PS_FLOW_END },
  { "nop", PS_FLOW_PADDING },           { NULL },
};

static gboolean
is_listed (const char *list, const char *word, gsize length)
{
  while (*list != '\0')
    {
      gsize size = strcspn (list, " ");
      gsize fixed = size - (list[size - 1] == '*');

      if ((fixed < size ? length >= fixed : length == fixed) && memcmp (list, word, fixed) == 0)
        return TRUE;
      list += size + (list[size] == ' ');
    }
  return FALSE;
}

gboolean
ps_flow_is_known (PsArch arch)
{
  return arch == PS_ARCH_X86_64 || arch == PS_ARCH_I386 || arch == PS_ARCH_AARCH64;
}

PsFlow
ps_flow_from_text (PsArch arch, const char *text)
{
  const char *prefixes = "rep repz repe repnz repne bnd notrack cs ds data16 addr32 rex*";
  gsize length = strcspn (text, " ");

  if (!ps_flow_is_known (arch))
    return PS_FLOW_NEXT;

  while (arch != PS_ARCH_AARCH64 && is_listed (prefixes, text, length))
    {
      text += length + strspn (text + length, " ");
      length = strcspn (text, " ");
    }

  for (const Rule *rule = arch == PS_ARCH_AARCH64 ? aarch64_rules : x86_rules;
       rule->mnemonics != NULL; rule++)
    if (is_listed (rule->mnemonics, text, length))
      return rule->flow;

  /* The GNU name of the two-byte no-op. */
  if (g_str_has_prefix (text, "xchg") &&
      (g_str_has_suffix (text, " %ax,%ax") || g_str_has_suffix (text, " ax,ax")))
    return PS_FLOW_PADDING;
  return PS_FLOW_NEXT;
}

gboolean
ps_text_indexes_table (PsArch arch, const char *text)
{
  static const char *const x86[] = { ",4)", ",8)", "*4", "*8", "4*", "8*", NULL };
  static const char *const aarch64[] = { " uxtw", " sxt", " lsl #", NULL };

  for (const char *const *mark = arch == PS_ARCH_AARCH64 ? aarch64 : x86; *mark != NULL; mark++)
    if (strstr (text, *mark) != NULL)
      return TRUE;
  return FALSE;
}

gboolean
ps_function_never_returns (const char *name)
{
  /* Go's morestack does come back, but only to start the function again. */
  return is_listed ("abort exit _exit _Exit quick_exit pthread_exit longjmp siglongjmp "
                    "__longjmp_chk __assert_fail __stack_chk_fail* __cxa_throw __cxa_rethrow "
                    "_Unwind_Resume std::terminate std::__throw_* core::panicking::* "
                    "runtime.panic* runtime.gopanic runtime.throw runtime.morestack*",
                    name, strcspn (name, "@(>"));
}
