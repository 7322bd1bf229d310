#include "ps-instruction.h"

#define X86_MAX_SIZE 15
#define X86_MAX_CALL_SIZE 7 /* without prefixes */

/* What follows each opcode, sixteen to a row:
 *
 *   .  nothing     b  a byte        z  two or four bytes    v  two, four or eight
 *   m  an operand  B  both of them  Z  an operand and z     t  an operand, and more for `test`
 *   w  two bytes   e  three         d  four                 a  an address
 *   p  it is a prefix               x  it is invalid, or has been dealt with */
static const char one_byte_forms[] = "mmmmbzxxmmmmbzxx"
                                     "mmmmbzxxmmmmbzxx"
                                     "mmmmbzpxmmmmbzpx"
                                     "mmmmbzpxmmmmbzpx"
                                     "pppppppppppppppp"
                                     "................"
                                     "xxxmppppzZbB...."
                                     "bbbbbbbbbbbbbbbb"
                                     "BZxBmmmmmmmmmmmm"
                                     "..........x....."
                                     "aaaa....bz......"
                                     "bbbbbbbbvvvvvvvv"
                                     "BBw.xxBZe.w..bx."
                                     "mmmmxxx.mmmmmmmm"
                                     "bbbbbbbbddxb...."
                                     "p.pp..tt......mm";
static const char two_byte_forms[] = "mmmmx.....x.xm.B"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmxxxxmmmmmmmm"
                                     "......x.xxxxxxxx"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "BBBBmmm.mmmmmmmm"
                                     "dddddddddddddddd"
                                     "mmmmmmmmmmmmmmmm"
                                     "...mBmmm...mBmmm"
                                     "mmmmmmmmmmBmmmmm"
                                     "mmBmBBBm........"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm";

typedef struct
{
  guint map; /* 0 for one-byte opcodes, 1 for those after 0f, and so on */
  guint opcode, modrm;
  gboolean is_wide, has_short_operand, has_short_address;
  gint64 displacement, immediate;
} X86Fields;

/* Reads up to the opcode's last byte, and returns its form. */
static char
x86_read_opcode (PsCursor *code, X86Fields *fields)
{
  guint byte = ps_cursor_u8 (code);

  for (guint n = 0; one_byte_forms[byte] == 'p' && n < X86_MAX_SIZE; n++)
    {
      fields->is_wide = (byte & 0xf8) == 0x48;
      fields->has_short_operand |= byte == 0x66;
      fields->has_short_address |= byte == 0x67;
      byte = ps_cursor_u8 (code);
    }

  if (byte == 0x0f)
    {
      byte = ps_cursor_u8 (code);
      fields->map = byte == 0x38 ? 2 : byte == 0x3a ? 3 : 1;
      if (fields->map > 1)
        byte = ps_cursor_u8 (code);
    }
  else if (byte == 0xc5 || byte == 0xc4 || byte == 0x62) /* VEX and EVEX */
    {
      guint first = ps_cursor_u8 (code);

      fields->map = byte == 0xc5 ? 1 : first & 7;
      ps_cursor_take (code, byte == 0xc5 ? 0 : byte == 0xc4 ? 1 : 2);
      byte = ps_cursor_u8 (code);
      if (fields->map % 4 == 0 || fields->map == 7)
        return 'x';
    }

  fields->opcode = byte;
  return fields->map == 0   ? one_byte_forms[byte]
         : fields->map == 1 ? two_byte_forms[byte]
         : fields->map == 3 ? 'B'
                            : 'm';
}

static gint64
read_signed (PsCursor *code, guint size)
{
  if (size == 1)
    return (gint8) ps_cursor_u8 (code);
  if (size == 4)
    return (gint32) ps_cursor_u32 (code);
  ps_cursor_take (code, size);
  return 0;
}

static void
x86_read_operand (PsCursor *code, X86Fields *fields)
{
  guint modrm = fields->modrm = ps_cursor_u8 (code), mode = modrm >> 6;
  guint base = (mode != 3 && (modrm & 7) == 4 ? ps_cursor_u8 (code) : modrm) & 7;

  fields->displacement = read_signed (code, mode == 1                               ? 1
                                            : mode == 2 || (mode == 0 && base == 5) ? 4
                                                                                    : 0);
}

static guint
x86_get_immediate_size (char form, const X86Fields *fields)
{
  guint usual = fields->has_short_operand && !fields->is_wide ? 2 : 4;

  switch (form)
    {
    case 'b':
    case 'B':
      return 1;
    case 'w':
      return 2;
    case 'e':
      return 3;
    case 'd':
      return 4;
    case 'z':
    case 'Z':
      return usual;
    case 'v':
      return fields->is_wide ? 8 : usual;
    case 'a':
      return fields->has_short_address ? 4 : 8;
    case 't':
      return (fields->modrm >> 3 & 7) > 1 ? 0 : fields->opcode & 1 ? usual : 1;
    default:
      return 0;
    }
}

static void
x86_classify (PsInstruction *self, const X86Fields *fields, guint64 next)
{
  guint opcode = fields->map << 8 | fields->opcode, extension = fields->modrm >> 3 & 7;
  gboolean is_relative = (fields->modrm & 0xc7) == 0x05;

  if (opcode == 0xe8 || opcode == 0xe9 || opcode == 0xeb || opcode >> 4 == 0x7 ||
      opcode >> 4 == 0x18)
    {
      self->kind = opcode == 0xe8 ? PS_INSTRUCTION_CALL : PS_INSTRUCTION_JUMP;
      self->operand = PS_OPERAND_DIRECT;
      self->target = next + (guint64) fields->immediate;
    }
  else if (opcode == 0xff && (extension == 2 || extension == 4))
    {
      self->kind = extension == 2 ? PS_INSTRUCTION_CALL : PS_INSTRUCTION_JUMP;
      self->operand = is_relative ? PS_OPERAND_SLOT : PS_OPERAND_COMPUTED;
      self->target = next + (guint64) fields->displacement;
    }
  else if (opcode == 0xc3 || opcode == 0xc2)
    self->kind = PS_INSTRUCTION_RETURN;
  else if (opcode == 0x8d && is_relative)
    {
      self->kind = PS_INSTRUCTION_ADDRESS;
      self->operand = PS_OPERAND_DIRECT;
      self->target = next + (guint64) fields->displacement;
    }
}

static gboolean
x86_decode (PsInstruction *self, PsCursor code, guint64 address)
{
  gsize start = code.at;
  X86Fields fields = { 0 };
  char form = x86_read_opcode (&code, &fields);

  if (form == 'm' || form == 'B' || form == 'Z' || form == 't')
    x86_read_operand (&code, &fields);
  fields.immediate = read_signed (&code, x86_get_immediate_size (form, &fields));
  if (form == 'x' || code.overrun || code.at - start > X86_MAX_SIZE)
    return FALSE;

  *self = (PsInstruction){ .size = code.at - start };
  x86_classify (self, &fields, address + self->size);
  return TRUE;
}

static guint32
a64_get_word (PsCursor code, guint n_back)
{
  ps_cursor_seek (&code, code.at - 4 * (gsize) n_back);
  return ps_cursor_u32 (&code);
}

/* The signed field of @n_bits from bit @lowest. */
static guint64
a64_get_field (guint32 word, guint lowest, guint n_bits)
{
  guint64 sign = G_GUINT64_CONSTANT (1) << (n_bits - 1);

  return ((word >> lowest & (2 * sign - 1)) ^ sign) - sign;
}

/* Looks for `adrp; ldr` or `adrp; add` that ends @n_back instructions ago and sets @reg. */
static gboolean
a64_find_pair (PsInstruction *self, PsCursor code, guint64 address, guint n_back, guint reg)
{
  guint32 low = a64_get_word (code, n_back), high = a64_get_word (code, n_back + 1);
  gboolean loads = (low & 0xffc00000) == 0xf9400000, adds = (low & 0xffc00000) == 0x91000000;
  guint64 page = (address - 4 * (guint64) (n_back + 1)) >> 12;

  if (!(loads || adds) || (low & 31) != reg ||
      (high & 0x9f00001f) != (0x90000000 | (low >> 5 & 31)))
    return FALSE;

  page += a64_get_field (high, 5, 19) << 2 | (high >> 29 & 3);
  self->target = (page << 12) + (guint64) (low >> 10 & 0xfff) * (loads ? 8 : 1);
  self->operand = loads ? PS_OPERAND_SLOT : PS_OPERAND_DIRECT;
  self->is_assumed = TRUE;
  return TRUE;
}

static void
a64_find_register (PsInstruction *self, PsCursor code, guint64 address, guint reg)
{
  /* A PLT stub also leaves the slot's address in x16, and may authenticate what it loaded. */
  guint n_back = a64_get_word (code, 1) == 0xd503219f ? 2 : 1;

  if (reg == 17 && (a64_get_word (code, n_back) & 0xffc003ff) == 0x91000210)
    n_back++;
  a64_find_pair (self, code, address, n_back, reg);
}

static gboolean
a64_decode (PsInstruction *self, PsCursor code, guint64 address)
{
  guint32 word = a64_get_word (code, 0);
  guint n_bits = (word & 0x7c000000) == 0x14000000   ? 26 /* b, bl */
                 : (word & 0xff000000) == 0x54000000 ? 19 /* b.cond */
                 : (word & 0x7e000000) == 0x34000000 ? 19 /* cbz, cbnz */
                 : (word & 0x7e000000) == 0x36000000 ? 14 /* tbz, tbnz */
                                                     : 0;

  *self = (PsInstruction){ .size = 4 };
  if (n_bits > 0)
    {
      self->kind = word >> 26 == 0x25 ? PS_INSTRUCTION_CALL : PS_INSTRUCTION_JUMP;
      self->operand = PS_OPERAND_DIRECT;
      self->target = address + 4 * a64_get_field (word, n_bits == 26 ? 0 : 5, n_bits);
    }
  else if ((word & 0xfedff000) == 0xd61f0000) /* br and blr, with or without a key */
    {
      self->kind = word & 0x200000 ? PS_INSTRUCTION_CALL : PS_INSTRUCTION_JUMP;
      a64_find_register (self, code, address, word >> 5 & 31);
    }
  else if ((word & 0xfffff000) == 0xd65f0000)
    self->kind = PS_INSTRUCTION_RETURN;
  else if ((word & 0xffc00000) == 0x91000000 && a64_find_pair (self, code, address, 0, word & 31))
    self->kind = PS_INSTRUCTION_ADDRESS;
  return ps_cursor_left (&code) >= 4;
}

gboolean
ps_instruction_decode (PsInstruction *self, PsCursor code, const PsUnwindAbi *abi, guint64 address)
{
  /* Instructions are little-endian even where data is not. */
  code.swap = G_BYTE_ORDER != G_LITTLE_ENDIAN;
  return abi->arch == PS_ARCH_AARCH64 ? a64_decode (self, code, address)
                                      : x86_decode (self, code, address);
}

gboolean
ps_instruction_decode_call_before (PsInstruction *self,
                                   PsCursor code,
                                   const PsUnwindAbi *abi,
                                   guint64 address)
{
  gboolean is_a64 = abi->arch == PS_ARCH_AARCH64, found = FALSE;

  for (guint size = is_a64 ? 4 : 2; size <= MIN (is_a64 ? 4 : X86_MAX_CALL_SIZE, code.at); size++)
    {
      PsCursor start = code;
      PsInstruction call;

      start.at -= size;
      if ((is_a64 || start.data[start.at] == 0xe8 || start.data[start.at] == 0xff) &&
          ps_instruction_decode (&call, start, abi, address - size) && call.size == size &&
          call.kind == PS_INSTRUCTION_CALL)
        {
          *self = call;
          if (found)
            self->operand = PS_OPERAND_COMPUTED;
          found = TRUE;
        }
    }
  return found;
}
