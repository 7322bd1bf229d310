#include "ps-origin.h"

static gboolean
starts_with_any (const char *text, const char *const *prefixes)
{
  for (; *prefixes != NULL; prefixes++)
    if (g_str_has_prefix (text, *prefixes))
      return TRUE;
  return FALSE;
}

/* A program is the user's subject wherever it is installed, and so is a library in a folder of its
 * own, such as a virtual machine's. The system's libraries are those that every program shares. */
static gboolean
is_system_library (const char *path)
{
  static const char *const folders[] = {
    "/lib", "/lib32", "/lib64", "/usr/lib", "/usr/lib32", "/usr/lib64", NULL,
  };
  static const char *const trees[] = { "/system/", "/apex/", "/vendor/", "/usr/lib/gcc/", NULL };
  static const char *const runtimes[] = {
    "libc.so",    "libc-2.",   "libm.so", "libm-2.",  "ld-linux", "ld-musl", "ld-2.",
    "libpthread", "libstdc++", "libc++",  "libgcc_s", "[vdso",    NULL,
  };
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);

  if (starts_with_any (name, runtimes))
    return TRUE;

  return strstr (name, ".so") != NULL &&
         (g_strv_contains (folders, folder) || starts_with_any (path, trees) ||
          ((g_str_has_prefix (path, "/usr/lib/") || g_str_has_prefix (path, "/lib/")) &&
           strstr (folder, "-linux-") != NULL));
}

PsOrigin
ps_origin_of_dso (PsDsoKind kind, const char *path)
{
  switch (kind)
    {
    case PS_DSO_KERNEL:
    case PS_DSO_MODULE:
    case PS_DSO_BPF:
      return PS_ORIGIN_KERNEL;

    case PS_DSO_JIT:
      return PS_ORIGIN_JIT;

    case PS_DSO_FILE:
      /* `perf inject --jit` writes a file for each generated function. */
      if (strstr (path, "/jitted-") != NULL)
        return PS_ORIGIN_JIT;
      return is_system_library (path) ? PS_ORIGIN_SYSTEM : PS_ORIGIN_OWN;

    default:
      return PS_ORIGIN_UNKNOWN;
    }
}

PsOrigin
ps_origin_of_function (PsOrigin dso_origin, const char *name, const char *file)
{
  static const char *const scopes[] = { "std::", "__gnu_cxx::", "__cxxabiv1::", NULL };
  static const char *const folders[] = { "/usr/include/", "/usr/lib/gcc/", "/rustc/", NULL };

  if (dso_origin != PS_ORIGIN_OWN)
    return dso_origin;

  if (starts_with_any (name, scopes) || g_str_has_suffix (name, "@plt") ||
      ps_is_start_up_function (name))
    return PS_ORIGIN_SYSTEM;

  if (file != NULL && (starts_with_any (file, folders) || strstr (file, "/include/c++/") != NULL ||
                       strstr (file, "/lib/clang/") != NULL))
    return PS_ORIGIN_SYSTEM;

  return PS_ORIGIN_OWN;
}

gboolean
ps_is_start_up_function (const char *name)
{
  static const char *const names[] = {
    "_start",
    "start_thread",
    "clone",
    "__clone",
    "clone3",
    "__clone3",
    "__start_thread",
    "_dl_start_user",
    "_dl_start",
    "runtime.goexit",
    "runtime.goexit.abi0",
    "execute_native_thread_routine",
    "__libc_init",
    NULL,
  };

  return g_str_has_prefix (name, "__libc_start_") || g_strv_contains (names, name);
}
