/* The layout is that of union perf_mem_data_src, whose value is the same in either byte order. */

#include "config.h"

#include "ps-data-source.h"

#include <glib/gi18n.h>

#ifndef PERF_MEM_REGION_SHIFT
#define PERF_MEM_REGION_SHIFT 46
#endif

#define FIELD(data_src, name, width)                                                               \
  ((guint) ((data_src) >> PERF_MEM_##name##_SHIFT) & ((1u << (width)) - 1))

typedef struct
{
  const char *name, *label;
} Words;

static const Words levels[PS_N_MEMORY_LEVELS] = {
  { "unknown", N_ ("Unknown") },
  { "L0", N_ ("L0 cache") },
  { "L1", N_ ("L1 cache") },
  { "LFB", N_ ("Fill buffer") },
  { "L2", N_ ("L2 cache") },
  { "L3", N_ ("L3 cache") },
  { "L4", N_ ("L4 cache") },
  { "cache", N_ ("Some cache") },
  { "remote cache", N_ ("Remote cache") },
  { "RAM", N_ ("Local memory") },
  { "remote RAM", N_ ("Remote memory") },
  { "PMEM", N_ ("Persistent memory") },
  { "CXL", N_ ("CXL memory") },
  { "I/O", N_ ("I/O memory") },
  { "uncached", N_ ("Uncached memory") },
};

static const Words fields[PS_N_DATA_SOURCE_FIELDS] = {
  { "op", N_ ("Operation") },
  { "level", N_ ("Memory Level") },
  { "snoop", N_ ("Snoop") },
  { "tlb", N_ ("TLB") },
  { "lock", N_ ("Lock") },
  { "blocked", N_ ("Blocked By") },
  { "region", N_ ("Memory Region") },
  { "hops", N_ ("Distance") },
};

/* PERF_MEM_REGION_*. "Local" is the caching agent of the core that asked. */
static const char *const regions[1 << 5] = {
  [2] = "local shared cache",
  "local private cache",
  "other I/O agent",
  "other shared cache",
  "other private cache",
  "MMIO",
  "memory 0",
  "memory 1",
  "memory 2",
  "memory 3",
  "memory 4",
  "memory 5",
  "memory 6",
  "memory 7",
};

/* PERF_MEM_HOPS_*. */
static const char *const hops[1 << 3] = {
  [1] = "another core",
  "another node",
  "another socket",
  "another board",
};

/* PERF_BR_*, where the last value says that PERF_BR_NEW_* goes on. */
static const Words branch_types[] = {
  { NULL, NULL },
  { "COND", N_ ("Conditional jump") },
  { "UNCOND", N_ ("Jump") },
  { "IND", N_ ("Indirect jump") },
  { "CALL", N_ ("Function call") },
  { "IND_CALL", N_ ("Indirect call") },
  { "RET", N_ ("Function return") },
  { "SYSCALL", N_ ("System call") },
  { "SYSRET", N_ ("Return from system call") },
  { "COND_CALL", N_ ("Conditional call") },
  { "COND_RET", N_ ("Conditional return") },
  { "ERET", N_ ("Return from exception") },
  { "IRQ", N_ ("Interrupt") },
  { "SERROR", N_ ("System error") },
  { "NO_TX", N_ ("Not in a transaction") },
  { "FAULT_ALGN", N_ ("Alignment fault") },
  { "FAULT_DATA", N_ ("Data fault") },
  { "FAULT_INST", N_ ("Instruction fault") },
  { "ARCH_1", N_ ("Specific to the architecture") },
  { "ARCH_2", N_ ("Specific to the architecture") },
  { "ARCH_3", N_ ("Specific to the architecture") },
  { "ARCH_4", N_ ("Specific to the architecture") },
  { "ARCH_5", N_ ("Specific to the architecture") },
};

static const Words speculations[] = {
  { NULL, NULL },
  { "SPEC_WRONG_PATH", N_ ("Speculative, on the wrong path") },
  { "NON_SPEC_CORRECT_PATH", N_ ("Not speculative") },
  { "SPEC_CORRECT_PATH", N_ ("Speculative, on the right path") },
};

static PsMemoryLevel
level_from_number (guint number)
{
  /* 5 to 8 are newer than Debian 12: the L2 miss buffer, a memory-side cache, L0 and uncached. */
  static const PsMemoryLevel by_number[16] = {
    [PERF_MEM_LVLNUM_L1] = PS_MEMORY_LEVEL_L1,
    [PERF_MEM_LVLNUM_L2] = PS_MEMORY_LEVEL_L2,
    [PERF_MEM_LVLNUM_L3] = PS_MEMORY_LEVEL_L3,
    [PERF_MEM_LVLNUM_L4] = PS_MEMORY_LEVEL_L4,
    [5] = PS_MEMORY_LEVEL_FILL_BUFFER,
    [6] = PS_MEMORY_LEVEL_L4,
    [7] = PS_MEMORY_LEVEL_L0,
    [8] = PS_MEMORY_LEVEL_UNCACHED,
    [PERF_MEM_LVLNUM_CXL] = PS_MEMORY_LEVEL_CXL,
    [PERF_MEM_LVLNUM_IO] = PS_MEMORY_LEVEL_IO,
    [PERF_MEM_LVLNUM_ANY_CACHE] = PS_MEMORY_LEVEL_ANY_CACHE,
    [PERF_MEM_LVLNUM_LFB] = PS_MEMORY_LEVEL_FILL_BUFFER,
    [PERF_MEM_LVLNUM_RAM] = PS_MEMORY_LEVEL_RAM,
    [PERF_MEM_LVLNUM_PMEM] = PS_MEMORY_LEVEL_PERSISTENT,
  };

  return by_number[number];
}

/* The older bits. When several are set, the farthest is as far as the access is known to have gone.
 */
static PsMemoryLevel
level_from_bits (guint bits)
{
  static const PsMemoryLevel by_bit[] = {
    PS_MEMORY_LEVEL_L1,         PS_MEMORY_LEVEL_FILL_BUFFER,  PS_MEMORY_LEVEL_L2,
    PS_MEMORY_LEVEL_L3,         PS_MEMORY_LEVEL_RAM,          PS_MEMORY_LEVEL_REMOTE_RAM,
    PS_MEMORY_LEVEL_REMOTE_RAM, PS_MEMORY_LEVEL_REMOTE_CACHE, PS_MEMORY_LEVEL_REMOTE_CACHE,
    PS_MEMORY_LEVEL_IO,         PS_MEMORY_LEVEL_UNCACHED,
  };
  int bit = g_bit_nth_msf (bits / PERF_MEM_LVL_L1, G_N_ELEMENTS (by_bit));

  return bit >= 0 ? by_bit[bit] : PS_MEMORY_LEVEL_UNKNOWN;
}

PsMemoryLevel
ps_data_source_get_level (guint64 data_src)
{
  PsMemoryLevel level = level_from_number (FIELD (data_src, LVLNUM, 4));

  if (level == PS_MEMORY_LEVEL_UNKNOWN)
    level = level_from_bits (FIELD (data_src, LVL, 14));
  if (level == PS_MEMORY_LEVEL_UNKNOWN || !FIELD (data_src, REMOTE, 1))
    return level;
  if (level <= PS_MEMORY_LEVEL_ANY_CACHE)
    return PS_MEMORY_LEVEL_REMOTE_CACHE;
  return level == PS_MEMORY_LEVEL_RAM ? PS_MEMORY_LEVEL_REMOTE_RAM : level;
}

gboolean
ps_data_source_missed (guint64 data_src)
{
  return (FIELD (data_src, LVL, 14) & (PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS)) == PERF_MEM_LVL_MISS;
}

const char *
ps_memory_level_get_name (PsMemoryLevel level)
{
  g_return_val_if_fail (level < PS_N_MEMORY_LEVELS, NULL);

  return levels[level].name;
}

const char *
ps_memory_level_get_label (PsMemoryLevel level)
{
  g_return_val_if_fail (level < PS_N_MEMORY_LEVELS, NULL);

  return _ (levels[level].label);
}

const char *
ps_data_source_field_get_label (PsDataSourceField field)
{
  g_return_val_if_fail (field < PS_N_DATA_SOURCE_FIELDS, NULL);

  return _ (fields[field].label);
}

/* Appends the word of each set bit. @words ends with NULL. */
static void
append_bits (GString *text, guint bits, const char *const *words)
{
  for (guint i = 0; words[i] != NULL; i++)
    if (bits >> i & 1)
      g_string_append_printf (text, "%s%s", text->len > 0 ? " or " : "", words[i]);
}

#define APPEND_BITS(text, bits, ...)                                                               \
  append_bits (text, bits, (const char *const[]){ __VA_ARGS__, NULL })

static void
append_word (GString *text, const char *word)
{
  if (word != NULL)
    g_string_append (text, word);
}

static void
append_outcome (GString *text, gboolean hit, gboolean missed)
{
  if (hit || missed)
    g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "", hit ? "hit" : "miss");
}

char *
ps_data_source_describe (guint64 data_src, PsDataSourceField field)
{
  GString *text = g_string_new (NULL);
  PsMemoryLevel level = ps_data_source_get_level (data_src);
  guint tlb = FIELD (data_src, TLB, 7);

  /* The lowest bit of most fields says "not available". */
  switch (field)
    {
    case PS_DATA_SOURCE_OPERATION:
      APPEND_BITS (text, FIELD (data_src, OP, 5) >> 1, "load", "store", "prefetch", "execute");
      break;
    case PS_DATA_SOURCE_LEVEL:
      if (level != PS_MEMORY_LEVEL_UNKNOWN)
        g_string_append (text, levels[level].name);
      append_outcome (text, FIELD (data_src, LVL, 14) & PERF_MEM_LVL_HIT,
                      ps_data_source_missed (data_src));
      break;
    case PS_DATA_SOURCE_SNOOP:
      APPEND_BITS (text, FIELD (data_src, SNOOP, 5) >> 1, "none", "hit", "miss", "hit modified");
      APPEND_BITS (text, FIELD (data_src, SNOOPX, 2), "forwarded", "peer");
      break;
    case PS_DATA_SOURCE_TLB:
      APPEND_BITS (text, tlb / PERF_MEM_TLB_L1, "L1", "L2", "walker", "fault");
      append_outcome (text, tlb & PERF_MEM_TLB_HIT, tlb & PERF_MEM_TLB_MISS);
      break;
    case PS_DATA_SOURCE_LOCK:
      APPEND_BITS (text, FIELD (data_src, LOCK, 2) >> 1, "locked");
      break;
    case PS_DATA_SOURCE_BLOCKED:
      APPEND_BITS (text, FIELD (data_src, BLK, 3) >> 1, "data", "address");
      break;
    case PS_DATA_SOURCE_REGION:
      append_word (text, regions[FIELD (data_src, REGION, 5)]);
      break;
    case PS_DATA_SOURCE_HOPS:
      append_word (text, hops[FIELD (data_src, HOPS, 3)]);
      break;
    case PS_N_DATA_SOURCE_FIELDS:
    default:
      g_warn_if_reached ();
    }

  return g_string_free (text, text->len == 0);
}

char *
ps_data_source_to_string (guint64 data_src)
{
  GString *text = g_string_new (NULL);

  for (PsDataSourceField field = 0; field < PS_N_DATA_SOURCE_FIELDS; field++)
    {
      g_autofree char *value = ps_data_source_describe (data_src, field);

      if (value != NULL)
        g_string_append_printf (text, "%s%s %s", text->len > 0 ? ", " : "", fields[field].name,
                                value);
    }

  return g_string_free (text, FALSE);
}

static const Words *
find_branch_type (const PsRawBranch *branch)
{
  guint index = branch->type + (branch->type == PERF_BR_EXTEND_ABI ? branch->new_type : 0);

  return &branch_types[index < G_N_ELEMENTS (branch_types) ? index : 0];
}

static const char *
translate (const char *label)
{
  return label != NULL ? _ (label) : NULL;
}

const char *
ps_branch_get_type_name (const PsRawBranch *self)
{
  return find_branch_type (self)->name;
}

const char *
ps_branch_get_type_label (const PsRawBranch *self)
{
  return translate (find_branch_type (self)->label);
}

const char *
ps_branch_get_speculation_name (const PsRawBranch *self)
{
  return speculations[self->speculation].name;
}

const char *
ps_branch_get_speculation_label (const PsRawBranch *self)
{
  return translate (speculations[self->speculation].label);
}
