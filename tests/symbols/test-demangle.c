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
    { "main._omp_fn.0.cold", "main._omp_fn.0" },
    { "scale.arch_x86_64_v3", "scale" },
    { "scale.default.1", "scale" },
    { "_Z4waitPZ4waitiE14_Z4waiti.Frame.actor.cold", "wait.actor",
      "wait(wait(int)::_Z4waiti.Frame*).actor" },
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

static void
test_languages (void)
{
  static const struct
  {
    PsLanguage language;
    const char *symbol, *name, *signature;
  } cases[] = {
    { 0, "_D4shop4Cart5totalMxFdZv", "shop.Cart.total", "shop.Cart.total(double) const" },
    { 0, "_D4shop__T5twiceTiZQjFNbNiiAyaZi", "shop.twice!(int).twice",
      "shop.twice!(int).twice(int, immutable(char)[])" },
    { 0, "_Dmain", "D main" },
    { 0, "_QMshopFtotalPinside", "shop::total::inside" },
    { 0, "P$DEMO_$$_TWICE$LONGINT$$LONGINT", "DEMO.TWICE", "DEMO.TWICE(LONGINT): LONGINT" },
    { 0, "P$DEMO$_$TCART_$__$$_TOTAL$SHORTSTRING$DOUBLE", "DEMO.TCART.TOTAL",
      "DEMO.TCART.TOTAL(SHORTSTRING, DOUBLE)" },
    { 0, "P$DEMO$_$TCART_$_TOTAL$LONGINT_$$_NESTED", "DEMO.TCART.TOTAL.NESTED",
      "DEMO.TCART.TOTAL(LONGINT).NESTED" },
    { 0, "SYSTEM_$$_$assign$COMP$$OLEVARIANT", "SYSTEM.assign", "SYSTEM.assign(COMP): OLEVARIANT" },
    { PS_LANGUAGE_ADA, "shop__total__2", "shop.total", "shop.total#2" },
    { PS_LANGUAGE_ADA, "shop__total__nested.0", "shop.total.nested" },
    { PS_LANGUAGE_ADA, "shop__Oadd", "shop.\"+\"" },
    { PS_LANGUAGE_ADA, "_ada_demo", "demo" },
    { PS_LANGUAGE_ADA, "__gnat_malloc", "__gnat_malloc" },
    { PS_LANGUAGE_FORTRAN, "__shop_cart_MOD_total.constprop.0", "shop_cart::total" },
    { PS_LANGUAGE_FORTRAN, "dgemm_", "dgemm_" },
    { PS_LANGUAGE_GCCGO, "net_1url.Parse.part.0", "net/url.Parse" },
    { PS_LANGUAGE_GCCGO, "main.Cart.Total..func1", "main.Cart.Total.func1" },
    { PS_LANGUAGE_GCCGO, "main.gr_u00f6_u00dfe__x", "main.größe_x" },
    { PS_LANGUAGE_GCCGO, "main._omp_fn.0", "main._omp_fn.0" },
    { PS_LANGUAGE_GCCGO, "sha_1_block", "sha_1_block" },
    { PS_LANGUAGE_GO, "main.cold", "main.cold" },
    { PS_LANGUAGE_HASKELL, "Main_zdwtotalzq_info", "Main.$wtotal'" },
    { PS_LANGUAGE_HASKELL, "Main_sat_s2Fx_info", "Main.sat_s2Fx" },
    { PS_LANGUAGE_HASKELL, "base_GHCziWord_W16zh_con_info", "GHC.Word.W16#", "base:GHC.Word.W16#" },
    { PS_LANGUAGE_HASKELL, "ghczmprim_GHCziTuple_Z3T_con_info", "GHC.Tuple.(,,)",
      "ghc-prim:GHC.Tuple.(,,)" },
    { PS_LANGUAGE_HASKELL, "Main_z3bbU_info", "Main.λ" },
    { PS_LANGUAGE_HASKELL, "stg_ap_p_info", "stg_ap_p_info" },
    { PS_LANGUAGE_OCAML, "camlStdlib__List__map_236", "Stdlib.List.map", "Stdlib.List.map_236" },
    { PS_LANGUAGE_OCAML, "camlStdlib__List.my__map_236", "Stdlib.List.my__map",
      "Stdlib.List.my__map_236" },
    { PS_LANGUAGE_OCAML, "camlShop__$2b$21_86", "Shop.+!", "Shop.+!_86" },
    { PS_LANGUAGE_OCAML, "camlShop__fun_170", "Shop.fun_170" },
    { PS_LANGUAGE_OBJC, "_i_Cart__add_times_", "-[Cart add:times:]" },
    { PS_LANGUAGE_OBJC, "_c_Cart_Extra__new_one", "+[Cart(Extra) _new_one]" },
    { PS_LANGUAGE_OCAML, "caml_apply2", "caml_apply2" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *signature = NULL;
      g_autofree char *name = ps_demangle_as (cases[i].symbol, cases[i].language, &signature);

      g_assert_cmpstr (name, ==, cases[i].name);
      g_assert_cmpstr (signature, ==, cases[i].signature);
    }
}

static char *
demangle_among (const char *symbol, const char *const *others)
{
  PsLanguageEvidence evidence = { 0 };
  char *name;

  for (guint i = 0; others[i] != NULL; i++)
    ps_language_evidence_add_runtime (&evidence, others[i]);
  for (guint i = 0; others[i] != NULL; i++)
    ps_language_evidence_add_module (&evidence, others[i]);
  name = ps_demangle_as (symbol, ps_language_evidence_judge (&evidence, symbol), NULL);
  ps_language_evidence_clear (&evidence);
  return name;
}

static void
test_c_names_need_evidence (void)
{
  static const char *const c[] = { "main", "shop_E", "Main_main_closure", NULL };
  static const char *const mixed[] = {
    "__gnat_initialize", "shop_E",       "stg_upd_frame_info",
    "Main_main_closure", "caml_call_gc", "_gfortran_st_write",
    "__go_go",           NULL,
  };
  static const struct
  {
    const char *symbol, *in_mixed;
  } cases[] = {
    { "shop__total", "shop.total" },        { "Main_total_info", "Main.total" },
    { "camlShop__total_81", "Shop.total" }, { "__shop_MOD_total", "shop::total" },
    { "uv__io_poll", "uv__io_poll" },       { "Py_get_info", "Py_get_info" },
    { "_Data_free", "_Data_free" },         { "_D3D_init", "_D3D_init" },
    { "_QueuePush", "_QueuePush" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *plain = demangle_among (cases[i].symbol, c);
      g_autofree char *name = demangle_among (cases[i].symbol, mixed);

      g_assert_cmpstr (plain, ==, cases[i].symbol);
      g_assert_cmpstr (name, ==, cases[i].in_mixed);
    }
}

/* Each associative array has the one before it as both key and value. */
static void
test_endless_d_name_stays_mangled (void)
{
  g_autoptr (GString) symbol = g_string_new ("_D1fFHiiHQeQg");
  g_autofree char *name = NULL;

  for (guint i = 0; i < 60; i++)
    g_string_append (symbol, "HQgQi");
  g_string_append (symbol, "Zv");

  name = ps_demangle (symbol->str, NULL);
  g_assert_cmpstr (name, ==, symbol->str);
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
  g_test_add_func ("/demangle/languages", test_languages);
  g_test_add_func ("/demangle/evidence", test_c_names_need_evidence);
  g_test_add_func ("/demangle/endless-d", test_endless_d_name_stays_mangled);
  g_test_add_func ("/demangle/endless", test_endless_name_stays_mangled);
  g_test_add_func ("/demangle/long", test_long_name);
  return g_test_run ();
}
