#include "config.h"

#include "ps-expr.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

#define NAME_CHARS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.:?"

enum
{
  BINDS_NOTHING, /* an open bracket */
  BINDS_SELECT,
  BINDS_OR,
  BINDS_XOR,
  BINDS_AND,
  BINDS_COMPARISON,
  BINDS_SUM,
  BINDS_PRODUCT,
  BINDS_UNARY,
};

/* An operator or bracket that waits for the rest of its operands. A bracket that belongs to no
 * function has PS_EXPR_NUMBER. */
typedef struct
{
  PsExprOp op;
  guint binds;
  gboolean incomplete; /* a function before its comma, or an "if" before its "else" */
} Pending;

typedef struct
{
  const char *at;
  PsExpr *expr;
  GArray *values; /* guint32: nodes that are no operator's operand yet */
  Pending pending[PS_EXPR_MAX_NESTING];
  guint depth;
  gboolean wants_operand;
  gboolean too_deep;
  GString *word;
} Parser;

typedef struct
{
  const char *text;
  PsExprOp op;
  guint binds;
} Spelling;

static const Spelling operators[] = {
  { "<=", PS_EXPR_LESS_EQUAL, BINDS_COMPARISON },
  { ">=", PS_EXPR_GREATER_EQUAL, BINDS_COMPARISON },
  { "< =", PS_EXPR_LESS_EQUAL, BINDS_COMPARISON },
  { "> =", PS_EXPR_GREATER_EQUAL, BINDS_COMPARISON },
  { "<", PS_EXPR_LESS, BINDS_COMPARISON },
  { ">", PS_EXPR_GREATER, BINDS_COMPARISON },
  { "&&", PS_EXPR_AND, BINDS_AND },
  { "&", PS_EXPR_AND, BINDS_AND },
  { "||", PS_EXPR_OR, BINDS_OR },
  { "|", PS_EXPR_OR, BINDS_OR },
  { "^", PS_EXPR_XOR, BINDS_XOR },
  { "+", PS_EXPR_ADD, BINDS_SUM },
  { "-", PS_EXPR_SUBTRACT, BINDS_SUM },
  { "*", PS_EXPR_MULTIPLY, BINDS_PRODUCT },
  { "/", PS_EXPR_DIVIDE, BINDS_PRODUCT },
  { "%", PS_EXPR_MODULO, BINDS_PRODUCT },
};

static const Spelling functions[] = {
  { "min", PS_EXPR_MIN },
  { "max", PS_EXPR_MAX },
  { "d_ratio", PS_EXPR_RATIO },
  { "has_event", PS_EXPR_HAS_EVENT },
  { "source_count", PS_EXPR_SOURCE_COUNT },
  { "aggr_nr", PS_EXPR_SOURCE_COUNT }, /* as little known to a recording */
  { "strcmp_cpuid_str", PS_EXPR_IS_CPU },
};

guint
ps_expr_op_get_arity (PsExprOp op)
{
  return op < PS_EXPR_NEGATE ? 0 : op < PS_EXPR_ADD ? 1 : op < PS_EXPR_SELECT ? 2 : 3;
}

void
ps_expr_free (PsExpr *self)
{
  g_array_unref (self->nodes);
  g_clear_pointer (&self->names, g_string_chunk_free);
  g_free (self);
}

static void
emit (Parser *self, PsExprNode node)
{
  guint arity = ps_expr_op_get_arity (node.op);
  guint32 index = self->expr->nodes->len;

  for (guint i = 0; i < arity; i++)
    node.operands[i] = g_array_index (self->values, guint32, self->values->len - arity + i);

  g_array_set_size (self->values, self->values->len - arity);
  g_array_append_val (self->values, index);
  g_array_append_val (self->expr->nodes, node);
  self->wants_operand = FALSE;
}

static void
emit_word (Parser *self, PsExprOp op)
{
  const char *name = g_string_chunk_insert_const (self->expr->names, self->word->str);

  emit (self, (PsExprNode){ .op = op, .name = name });
}

static gboolean
push (Parser *self, PsExprOp op, guint binds, gboolean incomplete)
{
  self->too_deep = self->depth == PS_EXPR_MAX_NESTING;
  if (self->too_deep)
    return FALSE;

  self->pending[self->depth++] = (Pending){ op, binds, incomplete };
  self->wants_operand = TRUE;
  return TRUE;
}

/* Applies the waiting operators that bind at least as tightly as @binds, and returns the next. */
static Pending *
reduce (Parser *self, guint binds)
{
  for (; self->depth > 0; self->depth--)
    {
      Pending *top = &self->pending[self->depth - 1];

      if (top->binds < binds || top->incomplete)
        return top;
      emit (self, (PsExprNode){ .op = top->op });
    }

  return NULL;
}

static void
skip_blanks (Parser *self)
{
  while (g_ascii_isspace (*self->at))
    self->at++;
}

static gboolean
accept (Parser *self, char c)
{
  skip_blanks (self);
  if (*self->at != c)
    return FALSE;
  self->at++;
  return TRUE;
}

/* Reads a name into `word`. @more has further characters that it may hold. */
static gboolean
read_word (Parser *self, const char *more)
{
  gboolean in_terms = FALSE;

  g_string_truncate (self->word, 0);
  skip_blanks (self);

  for (; *self->at != '\0'; self->at++)
    {
      char c = *self->at;

      if (c == '\\' && g_ascii_isgraph (self->at[1]))
        c = *++self->at;
      else if (c == '@')
        {
          in_terms = !in_terms;
          c = '/';
        }
      else if (strchr (NAME_CHARS, c) == NULL && strchr (in_terms ? "-,=" : more, c) == NULL)
        break;

      g_string_append_c (self->word, c);
    }

  return self->word->len > 0;
}

static gboolean
read_number (Parser *self)
{
  double number;
  char *end;

  if (!g_ascii_isdigit (self->at[*self->at == '.']))
    return FALSE;

  /* A name may start with digits. */
  number = g_ascii_strtod (self->at, &end);
  if (*end != '\0' && strchr (NAME_CHARS "@\\", *end) != NULL)
    return FALSE;

  self->at = end;
  emit (self, (PsExprNode){ .op = PS_EXPR_NUMBER, .number = number });
  return TRUE;
}

static gboolean
read_call (Parser *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (functions); i++)
    {
      PsExprOp op = functions[i].op;

      if (g_ascii_strcasecmp (self->word->str, functions[i].text) != 0)
        continue;
      if (ps_expr_op_get_arity (op) > 0)
        return push (self, op, BINDS_NOTHING, TRUE);
      if (!read_word (self, "-[]") || !accept (self, ')'))
        return FALSE;

      emit_word (self, op);
      return TRUE;
    }

  return FALSE;
}

static gboolean
read_operand (Parser *self)
{
  if (accept (self, '('))
    return push (self, PS_EXPR_NUMBER, BINDS_NOTHING, FALSE);
  if (accept (self, '-'))
    return push (self, PS_EXPR_NEGATE, BINDS_UNARY, FALSE);
  if (accept (self, '!'))
    return push (self, PS_EXPR_NOT, BINDS_UNARY, FALSE);
  if (read_number (self))
    return TRUE;

  if (accept (self, '#'))
    {
      if (!read_word (self, ""))
        return FALSE;
      g_string_ascii_down (self->word);
      emit_word (self, PS_EXPR_LITERAL);
      return TRUE;
    }

  if (!read_word (self, "") || g_str_equal (self->word->str, "if") ||
      g_str_equal (self->word->str, "else"))
    return FALSE;
  if (accept (self, '('))
    return read_call (self);

  if (g_str_equal (self->word->str, "NaN"))
    emit (self, (PsExprNode){ .op = PS_EXPR_NUMBER, .number = NAN });
  else
    emit_word (self, PS_EXPR_NAME);
  return TRUE;
}

/* A comma or an "else": the middle of what is waiting, which must bind as @binds. */
static gboolean
read_middle (Parser *self, guint binds)
{
  Pending *top = reduce (self, BINDS_SELECT);

  if (top == NULL || top->binds != binds || !top->incomplete)
    return FALSE;

  top->incomplete = FALSE;
  self->wants_operand = TRUE;
  return TRUE;
}

static gboolean
read_operator (Parser *self)
{
  if (accept (self, ','))
    return read_middle (self, BINDS_NOTHING);

  if (accept (self, ')'))
    {
      Pending *top = reduce (self, BINDS_SELECT);

      if (top == NULL || top->incomplete)
        return FALSE;
      if (top->op != PS_EXPR_NUMBER)
        emit (self, (PsExprNode){ .op = top->op });
      self->depth--;
      return TRUE;
    }

  for (guint i = 0; i < G_N_ELEMENTS (operators); i++)
    if (strncmp (self->at, operators[i].text, strlen (operators[i].text)) == 0)
      {
        self->at += strlen (operators[i].text);
        reduce (self, operators[i].binds);
        return push (self, operators[i].op, operators[i].binds, FALSE);
      }

  if (!read_word (self, ""))
    return FALSE;
  if (g_str_equal (self->word->str, "else"))
    return read_middle (self, BINDS_SELECT);

  /* "a if b else c if d else e" groups to the right, so an earlier "if" keeps waiting. */
  reduce (self, BINDS_OR);
  return g_str_equal (self->word->str, "if") && push (self, PS_EXPR_SELECT, BINDS_SELECT, TRUE);
}

PsExpr *
ps_expr_parse (const char *text, GError **error)
{
  g_autoptr (PsExpr) expr = g_new0 (PsExpr, 1);
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GString) word = g_string_new (NULL);
  Parser parser = { .at = text, .expr = expr, .values = values, .word = word };
  gboolean too_long = strlen (text) > PS_EXPR_MAX_LENGTH;
  gboolean ok = !too_long;
  const char *token = text;

  expr->nodes = g_array_new (FALSE, FALSE, sizeof (PsExprNode));
  expr->names = g_string_chunk_new (128);
  parser.wants_operand = TRUE;

  for (skip_blanks (&parser); ok && *parser.at != '\0'; skip_blanks (&parser))
    {
      token = parser.at;
      ok = parser.wants_operand ? read_operand (&parser) : read_operator (&parser);
    }

  if (too_long || parser.too_deep)
    g_set_error_literal (error, PS_ERROR, PS_ERROR_LIMIT,
                         _ ("The formula is too long or nested too deeply"));
  else if (!ok)
    g_set_error (error, PS_ERROR, PS_ERROR_CORRUPT,
                 _ ("The formula has a syntax error at character %u"), (guint) (token - text) + 1);
  else if (parser.wants_operand || reduce (&parser, BINDS_SELECT) != NULL)
    g_set_error_literal (error, PS_ERROR, PS_ERROR_CORRUPT, _ ("The formula ends too early"));
  else
    return g_steal_pointer (&expr);

  return NULL;
}

static double
apply (PsExprOp op, double a, double b, double c)
{
  if (op == PS_EXPR_SELECT)
    return isnan (b) ? NAN : b != 0 ? a : c;
  if (isnan (a) || isnan (b))
    return NAN;

  switch (op)
    {
    case PS_EXPR_NEGATE:
      return -a;
    case PS_EXPR_NOT:
      return a == 0;
    case PS_EXPR_ADD:
      return a + b;
    case PS_EXPR_SUBTRACT:
      return a - b;
    case PS_EXPR_MULTIPLY:
      return a * b;
    case PS_EXPR_DIVIDE:
      return b != 0 ? a / b : NAN;
    case PS_EXPR_MODULO:
      return fmod (trunc (a), trunc (b));
    case PS_EXPR_LESS:
      return a < b;
    case PS_EXPR_GREATER:
      return a > b;
    case PS_EXPR_LESS_EQUAL:
      return a <= b;
    case PS_EXPR_GREATER_EQUAL:
      return a >= b;
    case PS_EXPR_AND:
      return a != 0 && b != 0;
    case PS_EXPR_OR:
      return a != 0 || b != 0;
    case PS_EXPR_XOR:
      return (a != 0) != (b != 0);
    case PS_EXPR_MIN:
      return MIN (a, b);
    case PS_EXPR_MAX:
      return MAX (a, b);
    case PS_EXPR_RATIO:
      return b != 0 ? a / b : 0;
    default:
      g_return_val_if_reached (NAN);
    }
}

static double *
evaluate_nodes (const PsExpr *self, PsExprLeafFunc func, gpointer data)
{
  double *values = g_new0 (double, self->nodes->len);

  for (guint i = 0; i < self->nodes->len; i++)
    {
      const PsExprNode *node = ps_expr_node (self, i);
      guint arity = ps_expr_op_get_arity (node->op);

      if (arity == 0)
        values[i] = node->op == PS_EXPR_NUMBER ? node->number : func (node, data);
      else
        values[i] = apply (node->op, values[node->operands[0]],
                           arity > 1 ? values[node->operands[1]] : 0, values[node->operands[2]]);
    }

  return values;
}

double
ps_expr_evaluate (const PsExpr *self, PsExprLeafFunc func, gpointer data)
{
  g_autofree double *values = evaluate_nodes (self, func, data);

  return values[self->nodes->len - 1];
}

GPtrArray *
ps_expr_list_needed (const PsExpr *self, PsExprLeafFunc func, gpointer data)
{
  g_autofree double *values = evaluate_nodes (self, func, data);
  g_autofree guint8 *needed = g_new0 (guint8, self->nodes->len);
  GPtrArray *leaves = g_ptr_array_new ();

  needed[self->nodes->len - 1] = TRUE;

  for (guint i = self->nodes->len; i-- > 0;)
    {
      const PsExprNode *node = ps_expr_node (self, i);
      guint ruled_out = G_MAXUINT;

      if (node->op == PS_EXPR_SELECT && !isnan (values[node->operands[1]]))
        ruled_out = values[node->operands[1]] != 0 ? 2 : 0;

      for (guint j = 0; needed[i] && j < ps_expr_op_get_arity (node->op); j++)
        if (j != ruled_out)
          needed[node->operands[j]] = TRUE;
    }

  for (guint i = 0; i < self->nodes->len; i++)
    if (needed[i] && ps_expr_node (self, i)->name != NULL)
      g_ptr_array_add (leaves, ps_expr_node (self, i));
  return leaves;
}
