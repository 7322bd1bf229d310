#pragma once

#include "ps-error.h"

G_BEGIN_DECLS

/* A metric's formula. It is an array of nodes in which operands come before their operator and the
 * last node is the result, so every pass over it is a loop. */

#define PS_EXPR_MAX_LENGTH (256 << 10)
#define PS_EXPR_MAX_NESTING 256

typedef enum
{
  PS_EXPR_NUMBER,

  /* Leaves that have a name */
  PS_EXPR_NAME,    /* an event or a metric; "pmu@terms@" has become "pmu/terms/" */
  PS_EXPR_LITERAL, /* in lower case, without its "#" */
  PS_EXPR_HAS_EVENT,
  PS_EXPR_SOURCE_COUNT,
  PS_EXPR_IS_CPU,

  PS_EXPR_NEGATE,
  PS_EXPR_NOT,

  PS_EXPR_ADD,
  PS_EXPR_SUBTRACT,
  PS_EXPR_MULTIPLY,
  PS_EXPR_DIVIDE,
  PS_EXPR_MODULO,
  PS_EXPR_LESS,
  PS_EXPR_GREATER,
  PS_EXPR_LESS_EQUAL,
  PS_EXPR_GREATER_EQUAL,
  PS_EXPR_AND,
  PS_EXPR_OR,
  PS_EXPR_XOR,
  PS_EXPR_MIN,
  PS_EXPR_MAX,
  PS_EXPR_RATIO, /* zero when the divisor is */

  PS_EXPR_SELECT, /* operands[0] if operands[1] else operands[2] */
} PsExprOp;

typedef struct
{
  PsExprOp op;
  guint32 operands[3];
  double number;
  const char *name;
  gconstpointer target; /* what `name` stands for; for the owner to fill in */
} PsExprNode;

typedef struct
{
  GArray *nodes;       /* PsExprNode */
  GStringChunk *names; /* NULL when they are borrowed from other expressions */
} PsExpr;

/* Fails with PS_ERROR_CORRUPT or PS_ERROR_LIMIT. */
PsExpr *ps_expr_parse (const char *text, GError **error);
void ps_expr_free (PsExpr *self);

guint ps_expr_op_get_arity (PsExprOp op);

static inline PsExprNode *
ps_expr_node (const PsExpr *self, guint index)
{
  return &g_array_index (self->nodes, PsExprNode, index);
}

/* The value of a leaf that has a name, or NAN when it is not known. */
typedef double (*PsExprLeafFunc) (const PsExprNode *leaf, gpointer data);

/* NAN when it rests on an unknown value, or divides by zero. */
double ps_expr_evaluate (const PsExpr *self, PsExprLeafFunc func, gpointer data);

/* The leaves with names that the result rests on, as PsExprNode: those in a branch that the known
 * values rule out are left out. */
GPtrArray *ps_expr_list_needed (const PsExpr *self, PsExprLeafFunc func, gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsExpr, ps_expr_free)

G_END_DECLS
