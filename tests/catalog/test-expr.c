#include <math.h>

#include "ps-expr.h"

/* A name is worth its length, and a literal is not known. */
static double
get_value (const PsExprNode *leaf, gpointer data)
{
  return leaf->op == PS_EXPR_LITERAL ? NAN : (double) strlen (leaf->name);
}

static void
test_values (void)
{
  static const struct
  {
    const char *text;
    double value;
  } cases[] = {
    { "1 + 2 * 3", 7 },
    { "8 - 2 - 1", 5 },
    { "-2 * -(1 + .5e1)", 12 },
    { "7 % 4 / 2", 1.5 },
    { "1 + 1 > 1 & 0 < 1", 1 },
    { "1 | 1 ^ 1", 1 },
    { "1 if 0 else 2 if 0 else 3", 3 },
    { "1 if 1 else 2 if 0 else 3", 1 },
    { "1 + 1 if 2 > 1 else #smt_on", 2 },
    { "max(1, min(5, 2 if 1 else 9)) * 2", 4 },
    { "d_ratio(1, 0)", 0 },
    { "4k_walks + a\\-b", 11 },
    { "1 / 0", NAN },
    { "2 if 0 else NaN", NAN },
    { "2 if 1 else NaN", 2 },
    { "max(#slots, 1)", NAN },
    { "1 if #smt_on else 2", NAN },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (PsExpr) expr = ps_expr_parse (cases[i].text, NULL);
      double value = ps_expr_evaluate (expr, get_value, NULL);

      if (value != cases[i].value && !(isnan (value) && isnan (cases[i].value)))
        g_test_fail_printf ("%s is %g", cases[i].text, value);
    }
}

static void
test_errors (void)
{
  static const char *const texts[] = {
    "",     "1 +",    "(1",       "1)",       "a b",  "min(1)", "min(1, 2, 3)",
    "1, 2", "1 if 2", "1 else 2", "(1 if 2)", "f(1)", "#",      "has_event()",
  };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (ps_expr_parse (texts[i], &error));
      g_assert_error (error, PS_ERROR, PS_ERROR_CORRUPT);
    }
}

static void
test_needed (void)
{
  g_autoptr (PsExpr) expr =
      ps_expr_parse ("(cpu@x\\,cmask\\=1@ if #SMT_on else y:k) if 1 else z", NULL);
  g_autoptr (GPtrArray) leaves = ps_expr_list_needed (expr, get_value, NULL);

  g_assert_cmpuint (leaves->len, ==, 3);
  g_assert_cmpstr (((PsExprNode *) leaves->pdata[0])->name, ==, "cpu/x,cmask=1/");
  g_assert_cmpstr (((PsExprNode *) leaves->pdata[1])->name, ==, "smt_on");
  g_assert_cmpstr (((PsExprNode *) leaves->pdata[2])->name, ==, "y:k");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/expr/values", test_values);
  g_test_add_func ("/expr/errors", test_errors);
  g_test_add_func ("/expr/needed", test_needed);
  return g_test_run ();
}
