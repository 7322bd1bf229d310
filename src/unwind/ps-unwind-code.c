#include "ps-unwind-code.h"

#include "ps-instruction.h"

#define A64_IS_RET(word) (((word) &0xfffff000) == 0xd65f0000)
#define A64_IS_FP_FROM_SP(word) (((word) &0xff8003ff) == 0x910003fd) /* add x29, sp, #n */
#define A64_IS_SUB_SP(word) (((word) &0xff8003ff) == 0xd10003ff)
#define A64_IS_PUSH_PAIR(word) (((word) &0xfbc003e0) == 0xa98003e0) /* stp a, b, [sp, #n]! */
#define A64_IS_PUSH(word) (((word) &0xfbe00fe0) == 0xf8000fe0)      /* str a, [sp, #n]! */
#define A64_STORES_PAIR(word) (((word) &0xfe400000) == 0xa8000000)
#define A64_STORES(word) (((word) &0xfec00000) == 0xf8000000)
#define A64_LINK 30
#define A64_MOV_X8_SIGRETURN 0xd2801168
#define A64_SVC 0xd4000001

#define HAS(code, distance, bytes) has_bytes (code, distance, bytes, sizeof (bytes) - 1)

static const guint8 *
peek (PsCursor code, gssize distance, gsize size)
{
  ps_cursor_seek (&code, code.at + distance);
  return ps_cursor_take (&code, size);
}

static gboolean
has_bytes (PsCursor code, gssize distance, const char *bytes, gsize size)
{
  const guint8 *found = peek (code, distance, size);

  return found != NULL && memcmp (found, bytes, size) == 0;
}

/* Instructions are little-endian even where data is not. Zero outside the file. */
static guint32
peek_word (PsCursor code, gssize distance)
{
  code.swap = G_BYTE_ORDER != G_LITTLE_ENDIAN;
  ps_cursor_seek (&code, code.at + distance);
  return ps_cursor_u32 (&code);
}

static gboolean
x86_sets_fp (PsCursor code, const PsUnwindAbi *abi, gssize distance)
{
  if (abi->word_size == 8 && !HAS (code, distance++, "\x48"))
    return FALSE;
  return HAS (code, distance, "\x89\xe5") || HAS (code, distance, "\x8b\xec");
}

static PsCodeShape
x86_get_shape (PsCursor code, const PsUnwindAbi *abi)
{
  /* mov $15, %rax; syscall */
  if (abi->word_size == 8 && HAS (code, 0, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"))
    return PS_CODE_SIGNAL_RETURN;

  /* ret; rep ret; a jump through the global offset table, with or without bnd; endbr */
  if (HAS (code, 0, "\xc3") || HAS (code, 0, "\xf3\xc3") || HAS (code, 0, "\xff\x25") ||
      HAS (code, 0, "\xf2\xff\x25") || HAS (code, 0, "\xf3\x0f\x1e"))
    return PS_CODE_NO_FRAME;
  if (HAS (code, 0, "\x55") && x86_sets_fp (code, abi, 1))
    return PS_CODE_NO_FRAME;
  if (HAS (code, -1, "\x55") && x86_sets_fp (code, abi, 0))
    return PS_CODE_PUSHED_FP;
  return PS_CODE_PLAIN;
}

PsCodeShape
ps_unwind_code_get_shape (PsCursor code, const PsUnwindAbi *abi)
{
  if (abi->link == PS_UNWIND_NO_REGISTER)
    return x86_get_shape (code, abi);
  if (abi->arch != PS_ARCH_AARCH64)
    return PS_CODE_PLAIN;

  if (peek_word (code, 0) == A64_MOV_X8_SIGRETURN && peek_word (code, 4) == A64_SVC)
    return PS_CODE_SIGNAL_RETURN;
  return A64_IS_RET (peek_word (code, 0)) ? PS_CODE_NO_FRAME : PS_CODE_PLAIN;
}

gboolean
ps_unwind_code_follows_call (PsCursor code, const PsUnwindAbi *abi)
{
  PsInstruction call;

  return abi->arch == PS_ARCH_ARM || ps_instruction_decode_call_before (&call, code, abi, 0);
}

gboolean
ps_unwind_code_may_make_frame (PsCursor code, const PsUnwindAbi *abi, gsize length)
{
  gboolean is_a64 = abi->arch == PS_ARCH_AARCH64;

  for (gssize at = -(gssize) length; at < 0; at += is_a64 ? 4 : 1)
    {
      guint32 word = peek_word (code, at);

      if (is_a64 ? A64_IS_FP_FROM_SP (word) || A64_IS_SUB_SP (word) || A64_IS_PUSH_PAIR (word) ||
                       A64_IS_PUSH (word)
                 : x86_sets_fp (code, abi, at) || HAS (code, at, "\x83\xec")       /* sub $n, %sp */
                       || HAS (code, at, "\x81\xec") || HAS (code, at, "\x83\xe4") /* and $n, %sp */
                       || HAS (code, at, "\x81\xe4"))
        return TRUE;
    }
  return FALSE;
}

gboolean
ps_unwind_code_may_save_link (PsCursor code, gsize length)
{
  for (gssize at = -(gssize) length; at < 0; at += 4)
    {
      guint32 word = peek_word (code, at);

      if (((A64_STORES (word) || A64_STORES_PAIR (word)) && (word & 31) == A64_LINK) ||
          (A64_STORES_PAIR (word) && (word >> 10 & 31) == A64_LINK))
        return TRUE;
    }
  return FALSE;
}
