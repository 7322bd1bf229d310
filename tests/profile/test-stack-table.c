#include "ps-stack-table.h"

#define N_ITEMS 7
#define N_STACKS 20000
#define MAX_DEPTH 9

/* The digits of @number in base N_ITEMS + 1, up to the first zero, are the items of its stack. */
static guint32
push_number (PsStackTable *table, guint32 number)
{
  guint32 stack = PS_STACK_ROOT;

  for (guint i = 0; i < MAX_DEPTH && number % (N_ITEMS + 1) != 0; i++, number /= N_ITEMS + 1)
    stack = ps_stack_table_push (table, stack, number % (N_ITEMS + 1) - 1);
  return stack;
}

static guint32
nth_number (guint32 n)
{
  return (guint32) ps_hash64 (n);
}

static void
assert_same_tables (const PsStackTable *a, const PsStackTable *b)
{
  g_assert_cmpmem (a->nodes + 1, (a->n - 1) * sizeof *a->nodes, b->nodes + 1,
                   (b->n - 1) * sizeof *b->nodes);
}

static void
test_sorting_forgets_the_order_of_adding (void)
{
  g_auto (PsStackTable) rising = { 0 };
  g_auto (PsStackTable) falling = { 0 };
  g_autofree guint32 *stacks = g_new (guint32, N_STACKS);
  g_autofree guint32 *numbers = NULL;
  guint32 n;

  ps_stack_table_init (&rising);
  ps_stack_table_init (&falling);
  for (guint32 i = 0; i < N_STACKS; i++)
    {
      stacks[i] = push_number (&rising, nth_number (i));
      push_number (&falling, nth_number (N_STACKS - 1 - i));
    }

  n = rising.n;
  numbers = ps_stack_table_sort (&rising, N_ITEMS);
  g_free (ps_stack_table_sort (&falling, N_ITEMS));
  assert_same_tables (&rising, &falling);

  for (guint32 i = 0; i < N_STACKS; i++)
    g_assert_cmpuint (push_number (&rising, nth_number (i)), ==, numbers[stacks[i]]);
  g_assert_cmpuint (rising.n, ==, n);
}

/* Two items become one, so stacks that were distinct meet. */
static void
test_adding_a_table (void)
{
  static const guint32 items[N_ITEMS] = { 3, 1, 1, 0, 6, 5, 2 };
  g_auto (PsStackTable) other = { 0 };
  g_auto (PsStackTable) table = { 0 };
  g_auto (PsStackTable) expected = { 0 };
  g_autofree guint32 *added = NULL;
  g_autofree guint32 *pushed = NULL;
  g_autofree guint32 *numbers = NULL;
  g_autofree guint32 *expected_numbers = NULL;

  ps_stack_table_init (&other);
  ps_stack_table_init (&table);
  ps_stack_table_init (&expected);
  for (guint32 i = 0; i < N_STACKS; i++)
    {
      push_number (&other, nth_number (i));
      push_number (&table, nth_number (N_STACKS + i));
      push_number (&expected, nth_number (N_STACKS + i));
    }

  pushed = g_new0 (guint32, other.n);
  for (guint32 i = 1; i < other.n; i++)
    pushed[i] =
        ps_stack_table_push (&expected, pushed[other.nodes[i].parent], items[other.nodes[i].item]);
  added = ps_stack_table_add_table (&table, &other, items);

  numbers = ps_stack_table_sort (&table, N_ITEMS);
  expected_numbers = ps_stack_table_sort (&expected, N_ITEMS);
  assert_same_tables (&table, &expected);
  for (guint32 i = 0; i < other.n; i++)
    g_assert_cmpuint (numbers[added[i]], ==, expected_numbers[pushed[i]]);
}

/* The two share a third of their stacks. */
static void
test_merging (void)
{
  PsStackTable tables[2];
  g_auto (PsStackTable) merged = { 0 };
  g_auto (PsStackTable) expected = { 0 };
  guint32 *numbers[2];

  ps_stack_table_init (&expected);
  for (guint k = 0; k < 2; k++)
    {
      ps_stack_table_init (&tables[k]);
      for (guint32 i = 0; i < N_STACKS; i++)
        {
          push_number (&tables[k], nth_number (k * N_STACKS / 2 + i));
          push_number (&expected, nth_number (k * N_STACKS / 2 + i));
        }
      g_free (ps_stack_table_sort (&tables[k], N_ITEMS));
    }

  g_free (ps_stack_table_sort (&expected, N_ITEMS));
  ps_stack_table_merge (&merged, tables, numbers);
  assert_same_tables (&merged, &expected);

  for (guint k = 0; k < 2; k++)
    {
      for (guint32 i = 0; i < N_STACKS; i++)
        {
          guint32 number = nth_number (k * N_STACKS / 2 + i);

          g_assert_cmpuint (numbers[k][push_number (&tables[k], number)], ==,
                            push_number (&merged, number));
        }
      ps_stack_table_clear (&tables[k]);
      g_free (numbers[k]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/stack-table/sort", test_sorting_forgets_the_order_of_adding);
  g_test_add_func ("/stack-table/add-table", test_adding_a_table);
  g_test_add_func ("/stack-table/merge", test_merging);
  return g_test_run ();
}
