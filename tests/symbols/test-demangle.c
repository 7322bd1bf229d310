#include "ps-demangle.h"

static void
test_names (void)
{
  static const struct
  {
    const char *symbol, *name, *signature;
  } cases[] = {
    { "", "" },
    { "main", "main" },
    { "memcpy@@GLIBC_2.14", "memcpy" },
    { "parse.part.0.constprop.3.cold", "parse" },
    { "parse.llvm.1234567", "parse" },
    { "main._omp_fn.0", "main._omp_fn.0" },
    { "bytes.clone", "bytes.clone" },
    { "runtime.main.func1.2", "runtime.main.func1.2" },
    { "_Zebra", "_Zebra" },
    { "_ZNK4shop4Cart5totalEl", "shop::Cart::total", "shop::Cart::total(long) const" },
    { "_ZN4shop4Cart5totalEl.isra.0.cold", "shop::Cart::total", "shop::Cart::total(long)" },
    { "_Z4workv._omp_fn.1", "work._omp_fn.1", "work()._omp_fn.1" },
    { "_Z3maxIiET_S0_S0_", "max<int>", "max<int>(int, int)" },
    { "_ZN1FIFbcEE4callEPFivE", "F<bool (char)>::call", "F<bool (char)>::call(int (*)())" },
    { "_Z4nameB5cxx11v", "name", "name[abi:cxx11]()" },
    { "_ZN1AclEi", "A::operator()", "A::operator()(int)" },
    { "_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()",
      "main::{lambda(int)#1}::operator()(int) const" },
    { "_ZThn8_N1A1fEi", "non-virtual thunk to A::f", "non-virtual thunk to A::f(int)" },
    { "_ZN4core3fmt5write17h0123456789abcdefE.llvm.99", "core::fmt::write" },
    { "_ZN40_$LT$a..B$u20$as$u20$core..ops..Drop$GT$4drop17h0123456789abcdefE",
      "<a::B as core::ops::Drop>::drop" },
    { "_RNvNtCs1234_5store4shop5total", "store::shop::total" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *signature = NULL;
      g_autofree char *name = ps_demangle (cases[i].symbol, &signature);

      g_assert_cmpstr (name, ==, cases[i].name);
      g_assert_cmpstr (signature, ==, cases[i].signature);
    }
}

/* Each argument names the one before it twice, so the whole would have 2^35 parts. */
static void
test_endless_name_stays_mangled (void)
{
  static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  g_autoptr (GString) symbol = g_string_new ("_Z1fI1AIiiE");
  g_autofree char *name = NULL;

  for (guint i = 1; i < 36; i++)
    g_string_append_printf (symbol, "S0_IS%c_S%c_E", digits[i], digits[i]);
  g_string_append (symbol, "Evv");

  name = ps_demangle (symbol->str, NULL);
  g_assert_cmpstr (name, ==, symbol->str);
}

static void
test_long_name (void)
{
  g_autofree char *word = g_strnfill (3000, 'a');
  g_autofree char *symbol = g_strdup_printf ("_Z3000%sv", word);
  g_autofree char *name = ps_demangle (symbol, NULL);

  g_assert_cmpstr (name, ==, word);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/demangle/names", test_names);
  g_test_add_func ("/demangle/endless", test_endless_name_stays_mangled);
  g_test_add_func ("/demangle/long", test_long_name);
  return g_test_run ();
}
