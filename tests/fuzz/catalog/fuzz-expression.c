/* Metric formulas, and the names of events in them. */

#include <math.h>
#include <string.h>

#include "ps-event-use.h"
#include "ps-fuzz.h"

static double
get_value (const PsExprNode *leaf, gpointer data)
{
  return leaf->op == PS_EXPR_LITERAL ? NAN : (double) (strlen (leaf->name) % 3);
}

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  static PsCatalog *catalog;
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  g_autoptr (PsExpr) expr = ps_expr_parse (text, NULL);
  g_autoptr (GPtrArray) leaves = NULL;

  if (expr == NULL)
    return;
  if (catalog == NULL)
    catalog = ps_catalog_load (
        &(PsCatalogOptions){ .cpu = "GenuineIntel-6-5E-3", .flags = PS_CATALOG_GENERIC }, NULL,
        NULL);

  for (guint i = 0; i < expr->nodes->len; i++)
    for (guint j = 0; j < ps_expr_op_get_arity (ps_expr_node (expr, i)->op); j++)
      g_assert_cmpuint (ps_expr_node (expr, i)->operands[j], <, i);

  ps_expr_evaluate (expr, get_value, NULL);
  leaves = ps_expr_list_needed (expr, get_value, NULL);
  for (guint i = 0; i < leaves->len; i++)
    ps_event_use_free (
        ps_event_use_parse (catalog, PS_CORE_PMU, ((PsExprNode *) leaves->pdata[i])->name));
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  static const char *const texts[] = {
    "100 * (A.B - cycles:k) / -1e3 % 7",
    "max(a, 0) if #SMT_on & !b < 2 else d_ratio(min(c, .5), topdown\\-retiring)",
    "cpu@X.Y\\,cmask\\=1@k + cpu@event\\=0x3c@ if has_event(el\\-start) else source_count(z)",
    "strcmp_cpuid_str(0x410fd493) | 0 ^ 1 >= 2",
  };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    g_ptr_array_add (seeds, g_bytes_new_static (texts[i], strlen (texts[i])));
}
