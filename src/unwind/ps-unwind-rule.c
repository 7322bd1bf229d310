#include "ps-unwind-rule.h"

#include <dwarf.h>

#include "ps-id-map.h"
#include "ps-unwind-expression.h"

#define MAX_OPS 192 /* for one row; a signal frame takes about 60 */

typedef struct
{
  Dwarf_Op ops[MAX_OPS];
  guint n_ops;
} OpPool;

static gboolean
fits_offset (Dwarf_Word number)
{
  return (gint64) number == (gint32) number;
}

static PsRecipe
expression_recipe (OpPool *pool, PsRecipeKind kind, const Dwarf_Op *ops, gsize n_ops)
{
  PsRecipe recipe = { .kind = kind, .n_ops = n_ops, .offset = pool->n_ops };

  if (n_ops == 0 || n_ops > MAX_OPS - pool->n_ops)
    return (PsRecipe){ PS_RECIPE_UNDEFINED };

  /* Member by member, so that the padding stays zero and rules can be compared as bytes. */
  for (gsize i = 0; i < n_ops; i++)
    {
      Dwarf_Op *op = &pool->ops[pool->n_ops++];

      memset (op, 0, sizeof *op);
      op->atom = ops[i].atom;
      op->number = ops[i].number;
      op->number2 = ops[i].number2;
      op->offset = ops[i].offset;
    }
  return recipe;
}

static PsRecipe
read_cfa_recipe (Dwarf_Frame *frame, OpPool *pool)
{
  Dwarf_Op *ops;
  size_t n_ops;

  if (dwarf_frame_cfa (frame, &ops, &n_ops) != 0)
    return (PsRecipe){ PS_RECIPE_UNDEFINED };

  if (n_ops == 1 && ops->atom == DW_OP_bregx && ops->number < PS_UNWIND_N_REGISTERS &&
      fits_offset (ops->number2))
    return (PsRecipe){ PS_RECIPE_REGISTER, .source = ops->number, .offset = ops->number2 };
  return expression_recipe (pool, PS_RECIPE_EXPRESSION, ops, n_ops);
}

/* libdw spells every kind of rule as an expression; this gets the simple ones back. */
static PsRecipe
read_register_recipe (Dwarf_Frame *frame, guint reg, OpPool *pool)
{
  Dwarf_Op storage[3];
  Dwarf_Op *ops;
  size_t n_ops;
  gboolean is_value;

  if (dwarf_frame_register (frame, reg, storage, &ops, &n_ops) != 0 || (n_ops == 0 && ops != NULL))
    return (PsRecipe){ PS_RECIPE_UNDEFINED };
  if (n_ops == 0)
    return (PsRecipe){ PS_RECIPE_REGISTER, .source = MIN (reg, PS_UNWIND_NO_REGISTER) };
  if (n_ops == 1 && ops->atom == DW_OP_regx)
    return (PsRecipe){ PS_RECIPE_REGISTER, .source = MIN (ops->number, PS_UNWIND_NO_REGISTER) };

  is_value = ops[n_ops - 1].atom == DW_OP_stack_value;
  if (ops->atom == DW_OP_call_frame_cfa)
    {
      PsRecipeKind kind = is_value ? PS_RECIPE_CFA : PS_RECIPE_AT_CFA;

      if (n_ops - is_value == 1)
        return (PsRecipe){ kind };
      if (n_ops - is_value == 2 && ops[1].atom == DW_OP_plus_uconst && fits_offset (ops[1].number))
        return (PsRecipe){ kind, .offset = ops[1].number };
    }
  return expression_recipe (pool, is_value ? PS_RECIPE_EXPRESSION : PS_RECIPE_AT_EXPRESSION, ops,
                            n_ops);
}

static void
note_if_simple (PsUnwindRule *self, const PsUnwindAbi *abi)
{
  if (!self->is_plain || self->is_signal_frame || abi->word_size != 8 ||
      self->cfa.kind != PS_RECIPE_REGISTER ||
      (self->cfa.source != abi->sp && self->cfa.source != abi->fp) ||
      self->return_address.kind != PS_RECIPE_AT_CFA)
    return;

  for (guint i = 0; i < self->n_saved; i++)
    {
      if (self->saved[i].target == abi->sp)
        return;
      if (self->saved[i].target == abi->fp)
        self->fp_offset = self->saved[i].offset;
    }

  self->is_simple = self->fp_offset != 0 || (self->unchanged & PS_UNWIND_BIT (abi->fp)) != 0;
}

PsUnwindRule *
ps_unwind_rule_new (Dwarf_Frame *frame, const PsUnwindAbi *abi)
{
  PsRecipe saved[PS_UNWIND_N_REGISTERS];
  PsRecipe cfa, return_address;
  PsUnwindRule *self;
  OpPool pool;
  guint64 unchanged = 0;
  guint n_saved = 0;
  gboolean is_plain = TRUE;
  bool is_signal_frame = false;
  int return_column = dwarf_frame_info (frame, NULL, NULL, &is_signal_frame);
  gsize size;

  pool.n_ops = 0;
  cfa = read_cfa_recipe (frame, &pool);
  if (return_column < 0 || cfa.kind == PS_RECIPE_UNDEFINED)
    return NULL;
  return_address = read_register_recipe (frame, return_column, &pool);

  for (guint reg = 0; reg < abi->n_registers; reg++)
    {
      PsRecipe recipe;

      /* A call overwrites the link register, so only an interrupted caller has one. */
      if (reg == abi->pc || (reg == abi->link && !is_signal_frame))
        continue;

      recipe = read_register_recipe (frame, reg, &pool);
      recipe.target = reg;

      /* libdw's defaults cannot be told from the table's own words, and on x86-64 they list rax
       * in place of rbx. So the convention decides what survives where nothing is saved. */
      if (recipe.kind == PS_RECIPE_UNDEFINED ||
          (recipe.kind == PS_RECIPE_REGISTER && recipe.source == reg))
        unchanged |= abi->preserved & PS_UNWIND_BIT (reg);
      else if (reg != abi->sp || recipe.kind != PS_RECIPE_CFA || recipe.offset != 0)
        {
          saved[n_saved++] = recipe;
          is_plain &= recipe.kind == PS_RECIPE_AT_CFA;
        }
    }

  size = sizeof *self + n_saved * sizeof (PsRecipe) + pool.n_ops * sizeof (Dwarf_Op);
  self = g_malloc0 (size);
  self->size = size;
  self->n_saved = n_saved;
  self->is_signal_frame = is_signal_frame;
  self->is_plain = is_plain;
  self->unchanged = unchanged;
  self->cfa = cfa;
  self->return_address = return_address;
  memcpy (self->saved, saved, n_saved * sizeof (PsRecipe));
  memcpy (self->saved + n_saved, pool.ops, pool.n_ops * sizeof (Dwarf_Op));
  note_if_simple (self, abi);
  return self;
}

PsUnwindRule *
ps_unwind_rule_new_for_go (const PsUnwindAbi *abi, guint32 frame_size, gboolean is_outermost)
{
  PsUnwindRule *self = g_new0 (PsUnwindRule, 1);
  gboolean has_link = abi->link != PS_UNWIND_NO_REGISTER;
  gint32 size = MIN (frame_size, PS_UNWIND_MAX_FRAME_SIZE) + (has_link ? 0 : abi->word_size);

  self->size = sizeof *self;
  self->is_plain = TRUE;
  self->unchanged = abi->preserved;
  self->cfa = (PsRecipe){ PS_RECIPE_REGISTER, .source = abi->sp, .offset = size };

  /* Go stores the link register at the bottom of a frame. */
  if (!is_outermost)
    self->return_address =
        size == 0 ? (PsRecipe){ PS_RECIPE_REGISTER, .source = abi->link }
                  : (PsRecipe){ PS_RECIPE_AT_CFA, .offset = has_link ? -size : -abi->word_size };
  note_if_simple (self, abi);
  return self;
}

guint
ps_unwind_rule_hash (gconstpointer self)
{
  PsCursor cursor = ps_cursor (self, ((const PsUnwindRule *) self)->size, FALSE);
  guint64 hash = 0;

  while (ps_cursor_left (&cursor) > 0)
    hash = ps_hash64 (hash ^ ps_cursor_u64 (&cursor));
  return hash;
}

gboolean
ps_unwind_rule_equal (gconstpointer a, gconstpointer b)
{
  guint32 size = ((const PsUnwindRule *) a)->size;

  return size == ((const PsUnwindRule *) b)->size && memcmp (a, b, size) == 0;
}

static inline gboolean
is_in_memory (const PsRecipe *recipe)
{
  return recipe->kind == PS_RECIPE_AT_CFA || recipe->kind == PS_RECIPE_AT_EXPRESSION;
}

/* The value, or its address when it is in memory. */
static inline PsUnwindResult
locate (const PsUnwindRule *self,
        const PsRecipe *recipe,
        const PsUnwindState *state,
        const guint64 *cfa,
        guint64 *value)
{
  PsUnwindResult result = PS_UNWIND_OK;

  *value = 0;
  if (recipe->kind == PS_RECIPE_REGISTER)
    result = ps_unwind_state_get (state, recipe->source, value);
  else if (cfa != NULL && (recipe->kind == PS_RECIPE_AT_CFA || recipe->kind == PS_RECIPE_CFA))
    *value = *cfa;
  else if (recipe->n_ops > 0)
    return ps_unwind_expression_run ((const Dwarf_Op *) (self->saved + self->n_saved) +
                                         recipe->offset,
                                     recipe->n_ops, state, cfa, value);
  else
    return PS_UNWIND_UNKNOWN;

  *value = ps_unwind_state_wrap (state, *value + (guint64) recipe->offset);
  return result;
}

/* In an epilogue, compilers go on naming the slot of a register that has been popped already. The
 * slot is then below the stack pointer, where the kernel copies nothing; or, when the slot is
 * found through the restored register itself, it seems to be in the caller's frame. */
static gboolean
is_popped (const PsRecipe *recipe, const PsUnwindState *state, guint64 cfa, guint64 slot)
{
  return slot < state->stack_start || (recipe->kind == PS_RECIPE_AT_EXPRESSION &&
                                       recipe->target == state->abi->fp && slot >= cfa);
}

G_NO_INLINE static void
restore_registers (const PsUnwindRule *self,
                   PsUnwindState *state,
                   guint64 cfa,
                   gboolean may_be_popped)
{
  /* Recipes read the callee's registers, so none may change before all have been run. */
  PsUnwindState callee = *state;

  state->known &= self->unchanged;
  state->uncopied &= self->unchanged;
  ps_unwind_state_set (state, state->abi->sp, cfa);

  for (guint i = 0; i < self->n_saved; i++)
    {
      const PsRecipe *recipe = &self->saved[i];
      guint64 value;
      PsUnwindResult result = locate (self, recipe, &callee, &cfa, &value);

      if (result == PS_UNWIND_OK && is_in_memory (recipe))
        result = may_be_popped && is_popped (recipe, &callee, cfa, value)
                     ? ps_unwind_state_get (&callee, recipe->target, &value)
                     : ps_unwind_state_read_word (&callee, value, &value);

      if (result == PS_UNWIND_OK)
        ps_unwind_state_set (state, recipe->target, value);
      else if (result == PS_UNWIND_UNCOPIED)
        state->uncopied |= PS_UNWIND_BIT (recipe->target);
    }
}

/* The same for nearly every frame: registers that were pushed, in a function that made a call. */
static inline void
restore_pushed_registers (const PsUnwindRule *self, PsUnwindState *state, guint64 cfa)
{
  guint64 known = (state->known & self->unchanged) | PS_UNWIND_BIT (state->abi->sp);
  guint64 uncopied = state->uncopied & self->unchanged;

  state->registers[state->abi->sp] = cfa;
  for (guint i = 0; i < self->n_saved; i++)
    {
      PsRecipe recipe = self->saved[i];
      PsUnwindResult result = ps_unwind_state_read_word (state, cfa + (guint64) recipe.offset,
                                                         &state->registers[recipe.target]);

      if (G_LIKELY (result == PS_UNWIND_OK))
        known |= PS_UNWIND_BIT (recipe.target);
      else if (result == PS_UNWIND_UNCOPIED)
        uncopied |= PS_UNWIND_BIT (recipe.target);
    }
  state->known = known;
  state->uncopied = uncopied;
}

PsUnwindResult
ps_unwind_rule_apply (const PsUnwindRule *self, PsUnwindState *state, gboolean interrupted)
{
  const PsRecipe *recipe = &self->return_address;
  guint64 cfa, return_address;
  PsUnwindResult result = locate (self, &self->cfa, state, NULL, &cfa);

  if (result == PS_UNWIND_OK)
    result = locate (self, recipe, state, &cfa, &return_address);
  if (result == PS_UNWIND_OK && is_in_memory (recipe))
    result = interrupted && return_address < state->stack_start
                 ? ps_unwind_state_get (state, state->abi->link, &return_address)
                 : ps_unwind_state_read_word (state, return_address, &return_address);
  if (result != PS_UNWIND_OK)
    return result;

  if (self->is_plain && !interrupted)
    restore_pushed_registers (self, state, cfa);
  else
    restore_registers (self, state, cfa, interrupted && !self->is_signal_frame);
  ps_unwind_state_set (state, state->abi->pc, return_address);
  return PS_UNWIND_OK;
}
